"""Results to report on, for the tests of the files and those in a browser."""

import csv
import random

HOSTILE = [
    "<script>document.title='run'</script>",
    '"><img src=missing.png onerror="document.title=1">',
    "</text></title></svg><h1>x &amp; y ]]>",
    "[a](b.html) ![c](d.png) *e* _f_ `g` | ~~h~~ \\",
    "# www.example.org a@example.org :smile: $x$ %s%n",
    "日本語の名前 ÅÉÎ WWWWMMMM",
]


def import_rows(ckx, name, header, rows, *options):
    with open(ckx.cwd / f"{name}.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    ckx("import", f"{name}.csv", f"--record_uoa={name}", *options)
    return f"experiment:{name}"


def noisy(mean, seed, count=6):
    generator = random.Random(seed)
    return [mean * generator.uniform(0.98, 1.02) for _ in range(count)]


def import_hostile(ckx):
    """Markup as the names of levels, of a factor and of a metric, in a log with steps."""
    rows = [
        [epoch, name, seconds, 1 / (1 + epoch + i)]
        for i, name in enumerate(HOSTILE)
        for epoch, seconds in enumerate(noisy(2 - i / 5, i))
    ]
    return import_rows(
        ckx, "hostile", ["epoch", "<b>kind", "time", "<i>loss"], rows, "--by=<b>kind"
    )


def import_keras(ckx, data):
    logs = sorted((data / "keras-cntk").glob("*.csv"))
    ckx("import", *logs, "--name={workload}_{backend}.csv", "--record_uoa=keras")
    return "experiment:keras"


def import_archive(ckx, data, name):
    ckx("add", f"repo:{name}", f"--zip={data / 'ck' / 'experiments' / name}.zip")
    return f"{name}:experiment:*"
