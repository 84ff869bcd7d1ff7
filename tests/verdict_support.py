"""Comparisons whose figures the test chooses."""

import numpy as np
from scipy import linalg, optimize, stats

DECIDED = {"better", "worse", "higher", "lower", "equivalent"}


def printing(ckx, first, second, *flags, status=0):
    """Compares two commands that print these texts."""
    ckx.write("a", first + "\n")
    ckx.write("b", second + "\n")
    arguments = ["--cmd=cat {v}", "--vary=v=a,b", "--repetitions=2"]
    return ckx.json("benchmark", *arguments, *flags, status=status)


def logs(ckx, header, first, second, *flags, status=0):
    """Imports two files with these rows."""
    for name, rows in (("a.csv", first), ("b.csv", second)):
        ckx.write(name, "\n".join([header, *rows]) + "\n")
    return ckx.json("import", "a.csv", "b.csv", *flags, status=status)


def only(result):
    (comparison,) = result["comparisons"]
    return comparison


def withheld(result):
    """The reason, once it is sure that there is no ratio."""
    comparison = only(result)
    assert (comparison["verdict"], comparison["ratio"]) == ("failed", None)
    return comparison["reason"]


MEMORIES = {0.3: 18, 0.5: 18, 0.7: 9, 0.8: 9, 0.9: 9, 0.95: 9, 0.98: 9, 0.99: 9, 0.997: 10}
SHARES = {1: 0.7, 0.8: 0.15, 0.4: 0.15}


def wandering_variance(values):
    """Of the mean of up to 256 steps: from whole covariance matrices, where ckx has a filter."""
    n = len(values)
    models = [(0, 0, 0.88)] + [
        (memory, share, 0.0012 * weight * part)
        for memory, weight in MEMORIES.items()
        for share, part in SHARES.items()
    ]
    weights, variances = [], []
    for memory, share, prior in models:
        covariance = share * linalg.toeplitz(memory ** np.arange(n)) + (1 - share) * np.eye(n)
        inverse = linalg.inv(covariance)
        residuals = values - (inverse @ values).sum() / inverse.sum()
        scale = residuals @ inverse @ residuals / (n - 1)
        deviance = (
            np.linalg.slogdet(covariance)[1] + np.log(inverse.sum()) + (n - 1) * np.log(scale)
        )
        weights.append(np.log(prior) - deviance / 2)
        variances.append(scale * covariance.mean())
    weights, errors = np.exp(weights - np.max(weights)), np.sqrt(variances)
    half = optimize.brentq(
        lambda h: np.average(2 * stats.norm.sf(h / errors), weights=weights) - 0.05,
        0,
        10 * errors.max(),
    )
    scatter = np.var(values, ddof=1)
    return np.clip((half / stats.norm.ppf(0.975)) ** 2, scatter / n, 2.8**2 * scatter)


def recording_variance(values):
    """Of the mean of up to 20 runs that do not drift."""
    n, scatter = len(values), np.var(values, ddof=1)
    level = max(0.8**2 * scatter, wandering_variance(values) - scatter / n)
    return scatter / n + min(level, (0.15 * np.mean(values)) ** 2)


def unpaired_interval(a, b, variance_of_mean):
    va, vb = (variance_of_mean(x) / x.mean() ** 2 for x in (a, b))
    degrees = (va + vb) ** 2 / (va**2 / (len(a) - 1) + vb**2 / (len(b) - 1))
    half = stats.t.ppf(0.975, degrees) * np.sqrt(va + vb)
    return b.mean() / a.mean() * np.exp([-half, half])


def keras_times(data, workload, backend):
    log = data / "keras-cntk" / f"{workload}_{backend}.csv"
    return np.genfromtxt(log, delimiter=",", names=True)["elapsed"]


def keras_interval(data, workload):
    sides = (keras_times(data, workload, backend) for backend in ("cntk", "tensorflow"))
    return unpaired_interval(*sides, wandering_variance)
