"""Comparisons whose figures the test chooses."""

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
