"""--trace=chrome, and `trace` and `import` on Chrome traces."""

import collections
import gzip
import json
import random
import shutil
import subprocess
import zipfile

import pytest
from chrome_samples import HALVES, SAMPLES, TOTALS, event, half
from driver import skip_unless_ci

COPY = '--cmd=cp -R traces/. "$CKX_TRACE_DIR"'


def save(ckx, name, trace):
    text = trace if isinstance(trace, bytes) else json.dumps(trace, indent=1).encode()
    path = ckx.write(name, "")
    path.write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    return path


def record(ckx, command=COPY, *flags, **options):
    once = ["--repetitions=1", "--warmup=0", "--record_uoa=t"]
    return ckx.json("benchmark", command, "--trace=chrome", *once, *flags, **options)


def traced(row):
    return {key: value for key, value in row.items() if key.startswith("trace.")}


def metrics_of(totals):
    metrics = {"trace.events": sum(count for count, _ in totals.values())}
    for name, (count, time) in totals.items():
        metrics |= {f"trace.{name}.count": count, f"trace.{name}.time": time / 1e6}
    return pytest.approx(metrics, rel=1e-12, abs=0)


def totals_of(ckx, operand):
    (variant,) = ckx.json("trace", operand)["variants"]
    return {
        name: (total["count"], total["self_ns"] / 1000)
        for kind in ("operators", "gpu_calls", "kernels", "transfers")
        for name, total in variant[kind].items()
    }


@pytest.mark.parametrize("writer", SAMPLES)
def test_each_writer_gives_self_times(ckx, writer):
    save(ckx, "traces/a.json", SAMPLES[writer])
    record(ckx)
    assert traced(ckx.rows("experiment:t")[0]) == metrics_of(TOTALS[writer])


def test_files_are_found_at_any_depth_and_nest_only_within_themselves(ckx):
    for name in ("host.trace.json.gz", "perfetto_trace.json.gz"):
        save(ckx, f"traces/plugins/profile/day/{name}", SAMPLES["jax"])
    save(ckx, "traces/plugins/profile/day/host.xplane.pb", b"\0\1")
    save(ckx, "traces/a file with no ending", [event("dot.1", 0, 100, tid=2)])
    ckx.write("traces/notes.txt", "kept")
    record(ckx)
    assert traced(ckx.rows("experiment:t")[0]) == metrics_of({"dot.1": (2, 160.25)})
    kept = ckx.path("experiment:t").glob("*.traces/*/*")
    assert sorted(path.name for path in kept) == ["000001.ckxevents", "notes.txt"]
    assert totals_of(ckx, "traces") == totals_of(ckx, "experiment:t") == {"dot.1": (2, 160.25)}


def test_what_a_link_leads_to_is_read_and_left(ckx):
    path = save(ckx, "traces/a.json", HALVES)
    record(ckx, '--cmd=ln -s "$PWD/traces" "$CKX_TRACE_DIR/link"')
    assert traced(ckx.rows("experiment:t")[0]) == metrics_of(TOTALS["halves"])
    assert path.exists()


def self_times_by_counting(events):
    """Gives each microsecond of a thread to the shortest event that covers it."""
    owners = {}
    for one in sorted(events, key=lambda one: -one["dur"]):
        for moment in range(one["ts"], one["ts"] + one["dur"]):
            owners[one["tid"], moment] = one["name"]
    times = collections.Counter(owners.values())
    counts = collections.Counter(one["name"] for one in events)
    return {name: (count, times[name]) for name, count in counts.items()}


def test_a_shuffled_tree_of_whole_and_halved_events(ckx):
    chance, events = random.Random(1), []

    def grow(start, end, tid, depth):
        events.append(event(f"{depth}{chance.choice('abc')}", start, end - start, tid=tid))
        if end - start > 8:
            cuts = sorted(chance.sample(range(start, end), 4))
            for left, right in ((cuts[0], cuts[1]), (cuts[1], cuts[3])):
                grow(left, right, tid, depth + 1)

    for number in range(30):
        grow(number // 3 * 2000, number // 3 * 2000 + 2000, number % 3, 0)
    written = events[::2]
    for one in events[1::2]:
        ends = ("B", one["ts"]), ("E", one["ts"] + one["dur"])
        written += [half(phase, time, one["name"], one["tid"]) for phase, time in ends]
    chance.shuffle(written)
    assert totals_of(ckx, save(ckx, "a.json.gz", written)) == self_times_by_counting(events)


def test_more_events_than_are_sorted_in_memory(ckx):
    count = 101_000
    line = '{"ph":"X","name":"%s","ts":%d,"dur":%d}'
    inner = [line % ("inner", 10 * i + 1, 2 + i % 2) for i in range(count)]
    outer = [line % ("outer", 10 * i, 9) for i in reversed(range(count))]
    ckx.write("a.json", f"[{','.join([*inner, *outer, line % ('rare', -7, 1)])}]")
    found = ckx.json("import", "a.json", "--no_record", "--metric=self_time")
    figures = {v["name"]: v["metrics"] for v in found["variants"]}
    for name, self_time, events in ("outer", 6.5, count), ("inner", 2.5, count), ("rare", 1, 1):
        assert figures[name]["self_time"]["mean"] == pytest.approx(self_time / 1e6, rel=0.01)
        rows = figures[name]["events"]
        assert rows["mean"] * rows["n"] == pytest.approx(events, rel=1e-9)
    assert "a row is the mean of several" in json.dumps(found["warnings"])


def test_real_traces_account_for_each_moment_once(ckx, data):
    path = data / "harnesses/pytorch-trace/alexnet-a100.json.gz"
    events = json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]
    (variant,) = ckx.json("trace", path)["variants"]
    kernels = collections.Counter()
    for one in events:
        kernels[one["name"]] += one["dur"] * 1000 if one.get("cat") == "kernel" else 0
    assert {name: total["self_ns"] for name, total in variant["kernels"].items()} == +kernels

    host = [one for one in events if one.get("cat") in ("cpu_op", "cuda_runtime")]
    assert len({one["tid"] for one in host}) == 1
    busy = reached = 0
    for start, end in sorted((one["ts"], one["ts"] + one["dur"]) for one in host):
        busy += max(end - max(start, reached), 0)
        reached = max(reached, end)
    totals = [*variant["operators"].values(), *variant["gpu_calls"].values()]
    assert sum(total["self_ns"] for total in totals) == busy * 1000


def test_clang_agrees_with_its_own_total(ckx):
    if not shutil.which("clang"):
        skip_unless_ci("clang is not installed")
    ckx.write("a.c", "#include <stdio.h>\nint main(void) { return puts(0); }")
    flags = ["-ftime-trace", "-ftime-trace-granularity=0"]
    subprocess.run(["clang", *flags, "-c", "a.c"], cwd=ckx.cwd, check=True)
    events = json.loads((ckx.cwd / "a.json").read_text())["traceEvents"]
    (whole,) = [one["dur"] for one in events if one["name"] == "Total ExecuteCompiler"]
    # It rounds each of its figures to a microsecond.
    assert sum(time for _, time in totals_of(ckx, "a.json").values()) == pytest.approx(whole, abs=3)


@pytest.mark.parametrize("ending", ["", ",\n"])
def test_a_list_need_not_be_closed_but_that_is_said(ckx, ending):
    text = json.dumps([*HALVES, half("B", 50, "unended"), half("E", 1)])[:-1] + ending
    path = ckx.write("traces/a.json", text)
    assert totals_of(ckx, path) == TOTALS["halves"]
    for said in (
        ckx("trace", path).stdout,
        ckx("import", path, "--no_record").stdout,
        ckx("benchmark", COPY, "--trace=chrome", "--repetitions=1").stderr,
    ):
        assert "no closing bracket" in " ".join(said.split())
        assert "2 events have only a beginning or an end" in " ".join(said.split())


GOOD = b'{"ph": "X", "name": "a", "ts": 1, "dur": 2}'
BAD = {
    "line 2, byte 55: it is cut short, in the middle of an event": b'[%s,\n{"ph": "X' % GOOD,
    "it is cut short": b'{"traceEvents": [%s,' % GOOD,
    "line 3, byte 48: it is not valid JSON": b"[%s,\n\n, {}]" % GOOD,
    "trailing garbage": b"[%s][%s]" % (GOOD, GOOD),
    "there is text after its end": b'[%s] "a' % GOOD,
    "damaged or cut short": gzip.compress(b"[%s]" % GOOD)[:-4],
    "an event is not an object": b"[%s, 3]" % GOOD,
    '"dur" is negative': b"[%s]" % GOOD.replace(b"2", b"-2"),
    '"dur" is missing or is not a number': b"[%s]" % GOOD.replace(b"2", b"null"),
    '"ts" is missing or is not a number': b"[%s]" % GOOD.replace(b"1", b'"soon"'),
    '"ts" is beyond 4e+15 microseconds': b"[%s]" % GOOD.replace(b"1", b"1e30"),
    "nests more than 200 deep": b'[%s, {"args": %s' % (GOOD, b"[" * 300),
    '"name" is longer than 65536 bytes': b'[%s, {"name": "%s"}]' % (GOOD, b"a" * 70000),
    "longer than 16 MiB": gzip.compress(b'[%s, {"args": "%s' % (GOOD, b"a" * (17 << 20)), 1),
    "more than 100000 names": b"[%s]"
    % b",".join(GOOD.replace(b'"a"', b'"%d"' % i) for i in range(100_001)),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_refused_with_its_place_and_cause(ckx, cause):
    save(ckx, "a.json", BAD[cause])
    error = ckx.error("import", "a.json")
    assert "a.json: line " in error
    assert cause in error


@pytest.mark.parametrize(("text", "cause"), [(b"", "it is empty"), (b"{}", "it is no Chrome")])
def test_a_bad_file_fails_its_run(ckx, text, cause):
    save(ckx, "traces/a.json", HALVES)
    save(ckx, "traces/deep/b.json", text)
    record(ckx, status=1)
    (row,) = ckx.rows("experiment:t")
    assert (row["status"], traced(row)) == ("failed", {})
    assert f"deep/b.json: line 1, byte {len(text)}: {cause}" in row["reason"]


def test_a_run_without_a_trace_is_warned_of(ckx):
    assert "$CKX_TRACE_DIR" in json.dumps(record(ckx, "--cmd=true")["warnings"])


def test_kept_events_that_are_damaged_give_no_total(ckx):
    save(ckx, "traces/a.json", HALVES)
    record(ckx)
    (path,) = ckx.path("experiment:t").glob("*.traces/*/*")
    lines = path.read_text().splitlines(keepends=True)
    copy = ckx.write(f"copy/{path.name}", "".join(lines[:-2] + lines[-1:]))
    assert "is damaged at line" in ckx.error("trace", "copy")
    copy.write_text("".join(lines[:-1]))
    assert "000002.ckxevents" in ckx.error("trace", "copy")


def test_names_beyond_the_thousand_slowest_are_summed_and_never_zero(ckx):
    many = [event(f"op{i}", 10_000 * i, 2000 - i) for i in range(1002)]
    save(ckx, "many.json", many)
    save(ckx, "few.json", [event("op1001", 0, 5), event("fake_quantize_per_tensor", 9, 1)])
    found = record(ckx, '--cmd=cp {f}.json "$CKX_TRACE_DIR"', "--vary=f=many,few")
    many, few = sorted(ckx.rows("experiment:t"), key=lambda row: -row["trace.events"])
    assert many["trace.(others).time"] == pytest.approx(1999e-6)
    assert (many["trace.op1001.time"], few["trace.op0.time"]) == (None, 0)
    assert found["metric_info"]["trace.fake_quantize_per_tensor.time"]["unit"] == "s"


def test_long_names_are_cut_and_stay_apart(ckx):
    names = [f"void kernel<{'float, ' * 99}{last}>" for last in "ab"]
    save(ckx, "traces/a.json", [event(name, 0, 1, "kernel") for name in names])
    record(ckx)
    times = [key for key in ckx.rows("experiment:t")[0] if key.startswith("trace.void kernel<")]
    assert len(times) == 4
    assert max(map(len, times)) <= len("trace..count") + 100
    assert set(totals_of(ckx, "experiment:t")) == set(names)


def test_a_secret_in_a_gzipped_trace_is_not_kept(ckx):
    secret = "hunter2-Xq81zzT0"
    names = [f"GET {secret}", f"{'padding ' * 10}{secret}, which is cut"]
    save(ckx, "traces/a.json.gz", [event(name, 0, 5, url=secret) for name in names])
    record(ckx, env={"API_TOKEN": secret})
    assert ckx.rows("experiment:t")[0]["trace.events"] == 2
    assert len(totals_of(ckx, "experiment:t")) == 2
    for path in ckx.home.rglob("*"):
        assert path.is_dir() or secret[:10].encode() not in path.read_bytes(), path
    ckx("zip", "experiment:t")
    assert any(".ckxevents" in name for name in zipfile.ZipFile(ckx.cwd / "ckr.zip").namelist())


def test_the_timeline_is_a_trace_with_the_same_totals(ckx):
    save(ckx, "traces/a.json", SAMPLES["pytorch"])
    save(ckx, "traces/b.json", SAMPLES["clang"])
    record(ckx)
    ckx("trace", "experiment:t", "--timeline=run.json")
    events = json.loads((ckx.cwd / "run.json").read_text())["traceEvents"]
    (kernel,) = [one for one in events if one["name"] == "sgemm"]
    (track,) = [o for o in events if o["name"] == "thread_name" and o["tid"] == kernel["tid"]]
    assert (kernel["ts"], kernel["dur"], track["args"]["name"]) == (80, 600, "stream 0/7")
    assert totals_of(ckx, "run.json") == totals_of(ckx, "experiment:t")


def compare(ckx, baseline, candidate):
    """Each is a list of runs, as (seconds in all, {operator: seconds})."""
    for name, runs in ("a", baseline), ("b", candidate):
        for number, (whole, times) in enumerate(runs):
            events = [event(op, 0, time * 1e6, "cpu_op", tid=op) for op, time in times.items()]
            save(ckx, f"{name}/{number}.json", events)
            ckx.write(f"{name}/{number}.txt", f"took {whole}")
    ckx.write(
        "run",
        '#!/bin/sh\nfor next in "$1"/*.json; do break; done\n'
        'mv "$next" "$CKX_TRACE_DIR" && cat "${next%.json}.txt"',
        executable=True,
    )
    return ckx(
        "benchmark",
        "--cmd=./run {v}",
        "--vary=v=a,b",
        "--trace=chrome",
        "--extract=execution_time=took (.*)",
        "--warmup=0",
        f"--repetitions={len(baseline)}",
        "--record_uoa=t",
    ).stdout


STEADY = [(10 + i / 100, {"conv": 4, "pool": 3, "relu": 1}) for i in range(6)]


def test_a_difference_is_explained_by_the_operator_that_changed(ckx):
    noisy = [0, 9, 0, 10, 0, 5]
    slower = [(14, {"conv": 7 + i / 50, "pool": noisy[i], "relu": 1}) for i in range(6)]
    said = compare(ckx, STEADY, slower)
    assert "Most of the difference: conv +3.05 s (77%)." in said
    ckx("report", "experiment:t", "--output=r.html")
    page = (ckx.cwd / "r.html").read_text()
    assert page.count("Table of time by operator or kernel") == 1
    assert "self time on the host" in page


def test_an_operator_that_only_one_variant_has_can_be_the_cause(ckx):
    slower = [(14, {**times, "copy": 3.9}) for _, times in STEADY]
    assert "Most of the difference: copy +3.90 s (98%)." in compare(ckx, STEADY, slower)


@pytest.mark.parametrize("conv", [[4, 4, 4, 28, 4, 4], [4.3] * 6])
def test_neither_noise_nor_a_small_part_is_named_as_the_cause(ckx, conv):
    said = compare(ckx, STEADY, [(14, {"conv": time, "pool": 3, "relu": 1}) for time in conv])
    assert "slower" in said
    assert "of the difference" not in said
