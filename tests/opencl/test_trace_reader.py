"""Reading traces, and writing them as dvdt-prof's JSON and as a timeline."""

import collections
import datetime
import json
import os
import random
import struct
import subprocess

import pytest
from wire_format import varint

START_NS = 1_700_000_000 * 10**9
LAUNCH = {
    "call": "clEnqueueNDRangeKernel",
    "errcode": 0,
    "timestamp": {"start": "2018-02-09T23:59:59.999999", "end": "2018-02-10T00:00:01"},
    "name": 'k"{[é',
    "queue": "0x10",
    "gws": [8, 1, 1],
    "profiling": {"queued": 2**63, "submit": 2**63, "start": 2**63 + 1, "end": 2**63 + 4},
}
LIST = json.dumps([LAUNCH, LAUNCH], indent=1, ensure_ascii=False)


def trace_file(*streams, version=1):
    """A 32-bit program's file, made from docs/reference/traces.md alone."""
    names = b"prog\xff\0clEnqueueTask\0clFuture\0sname\0tprofiling\0ubytes\0"
    first = 56 + len(names)
    blocks = b""
    for stream in streams:
        blocks += struct.pack("<QQII", first + len(blocks), 0, len(stream), len(stream)) + stream
    fields = (version, 0, first + len(blocks), START_NS, 1000, first, 77, 4, 2, 3)
    return b"CKXCLTR\n" + struct.pack("<IIQQQIIIHH", *fields) + names + blocks


def task(delay, name, start, end):
    times = struct.pack("<4QB", 0, 0, start, end, 1)
    return varint(1, delay, 10, 0, 1, len(name)) + name + b"\2" + times + b"\0"


@pytest.fixture
def write(tmp_path):
    def write(content, name="1-0.cltrace"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def test_documented_format_is_read(reader, write):
    first = varint(0, 5) + varint(2, 1100, 50, 59, 3, 2**40, 0) + varint(2, 100)
    second = varint(0, 6) + task(1120, b'a"\\\x01\xff', 7, 9)
    path = write(trace_file(first, second))
    calls = reader.calls(path)
    assert [(c["call"], c["thread"], c["start"] - START_NS, c["finished"]) for c in calls] == [
        ("clFuture", 5, 100, 1),
        ("clEnqueueTask", 6, 120, 1),
        ("clFuture", 5, 250, 0),
    ]
    assert (calls[0]["result"], calls[0]["bytes"], calls[0]["process"]) == (-30, 2**40, 77)
    assert reader.totals(path).kernels['a"\\\x01\ufffd']["device_ns"] == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (trace_file(version=2), "format version 2, but this ckx reads version 1"),
        (b"x" * 100, "not an OpenCL trace"),
        (trace_file(task(1, b"k", 1, 2))[:-3], "cut short"),
        (trace_file(varint(9, 1)), "call is not named"),
        (trace_file(varint(1, 1, 1, 0, 9)), "field is not named"),
        (trace_file(varint(1, 1, 1, 0, 1, 2**60)), "more than 2^27 items"),
        (trace_file(varint(1, 1, 1, 0) + varint(3, 1) * 65), "more than 64 fields"),
        (trace_file(varint(1, 1, 2**64 - 1)), "time is out of range"),
        (trace_file(b"\x80" * 11), "number is too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(reader, write, content, cause):
    path = write(content)
    message = reader.error(path)
    assert f"{path}: byte " in message and cause in message


@pytest.mark.parametrize(
    ("step", "cause"), [(1, "leads backwards"), (24 + 4 + 1, "is missing"), (24 + 4, "no stream")]
)
def test_false_link_between_blocks(reader, write, step, cause):
    content = bytearray(trace_file(varint(0, 5, 2, 1), varint(0, 6, 2, 1)))
    (first,) = struct.unpack_from("<I", content, 40)
    struct.pack_into("<Q", content, first + 8, first + step)
    assert cause in reader.error(write(bytes(content)))


def test_pipe_in_a_trace_directory_is_refused(reader, tmp_path):
    os.mkfifo(tmp_path / "1-0.cltrace")
    assert "not a regular file" in reader.error(tmp_path)


@pytest.mark.parametrize("kind", ["tracer", "dvdt-prof"])
def test_random_damage_gives_an_error_or_valid_json(play, simulator, reader, folder, write, kind):
    play(simulator, "plain")
    reader.text("trim", folder)
    (file,) = folder.iterdir()
    whole = file.read_bytes() if kind == "tracer" else reader.text("dvdt", folder).encode()
    chance = random.Random(4)
    statuses = collections.Counter()
    for attempt in range(150):
        damaged = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(-1200, 56)] = chance.choice([0, 255, chance.randrange(256)])
        path = write(bytes(damaged), "1-0.cltrace" if kind == "tracer" else "prof.json")
        action = ("timeline", "dvdt")[attempt % 2]
        done = subprocess.run([reader.program, action, path], capture_output=True, timeout=20)
        statuses[done.returncode] += 1
        if done.returncode == 0:
            json.loads(done.stdout.decode())
        else:
            assert str(path).encode() in done.stderr
    assert statuses.keys() == {0, 3}


def test_real_dvdt_prof_traces(reader, data):
    traces = json.loads((data / "ck" / "expected.json").read_text())["traces"]
    assert traces
    for name, expected in traces.items():
        totals = reader.totals(data / "ck" / "traces" / name)
        assert totals.summary["calls"] == expected["records"]
        assert expected["calls"] == {
            call: {
                "count": row["count"],
                "total_us": row["time_ns"] / 1000,
                "max_us": row["longest_ns"] / 1000,
            }
            for call, row in totals.calls.items()
        }
        assert expected["kernels"] == {
            kernel: {"count": row["count"], "device_ns": row["device_ns"]}
            for kernel, row in totals.kernels.items()
        }


def test_real_dvdt_prof_trace_is_written_back_unchanged(reader, data):
    path = data / "ck" / "traces" / "dvdt-prof-armcl.json"
    assert json.loads(reader.text("dvdt", path)) == json.loads(path.read_text())


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        "\ufeff" + LIST.replace("\n", "\r\n") + "\r\n",
        f"[INFO] starting\n[[dv/dt] <<\n{LIST}\n[dv/dt] >>\nbye",
        f"[dv/dt] <<\n{LIST}\n[dv/dt] >>\n",
        f"out [dv/dt] <<[{json.dumps(LAUNCH)}]\n[dv/dt] >>\n" * 2,
    ],
    ids=["bare", "bom-crlf", "output-around", "markers", "two-processes"],
)
def test_dvdt_prof_files_as_people_save_them(reader, write, text):
    totals = reader.totals(write(text, "prof.json"))
    assert totals.calls["clEnqueueNDRangeKernel"]["time_ns"] == 2 * 1_000_001_000
    assert totals.kernels[LAUNCH["name"]]["device_ns"] == 2 * 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", ":1: not a dvdt-prof trace"),
        (LIST[:-20], "ends inside the list"),
        (LIST + LIST, "text follows"),
        (LIST.encode("utf-16"), "UTF-16"),
        ('[\n\n{"call": }]', ":3: this call is not valid JSON"),
        ('[{"a": ' + "[" * 10**6, "nested more than 32"),
        ('[{"a": "' + "x" * (17 << 20) + '"}]', "larger than 16 MiB"),
        (json.dumps([{**LAUNCH, "timestamp": {"start": "noon"}}]), '"timestamp"'),
        (json.dumps([{**LAUNCH, "gws": [-1]}]), '"gws"'),
        (json.dumps([{**LAUNCH, "profiling": {"start": 1}}]), '"profiling"'),
        (json.dumps([{**LAUNCH, "errcode": 2**40}]), '"errcode"'),
    ],
    ids=range(11),
)
def test_bad_dvdt_prof_files(reader, write, text, cause):
    path = write(text, "prof.json")
    message = reader.error(path)
    assert str(path) in message and cause in message


def test_whole_numbers_may_be_written_as_reals(reader, write):
    text = json.dumps([{**LAUNCH, "errcode": -30.0, "gws": [3e16, 1.0, 1]}])
    (call,) = reader.calls(write(text, "prof.json"))
    assert (call["result"], call["gws"]) == (-30, [3 * 10**16, 1, 1])


def test_own_trace_in_dvdt_prof_form(play, pocl, reader, folder, write, data):
    play(pocl, "plain")
    text = reader.text("dvdt", folder)
    ours = {call["call"]: call for call in reversed(json.loads(text))}
    real = json.loads((data / "ck" / "traces" / "dvdt-prof-armcl.json").read_text())
    for call in real:
        assert {key: type(value) for key, value in call.items()} == {
            key: type(value) for key, value in ours[call["call"]].items()
        }
    assert "clFinish" not in ours
    launch = ours["clEnqueueNDRangeKernel"]
    assert (launch["gwo"], launch["gws"], launch["lws"]) == ([0, 0, 0], [64, 1, 1], [16, 1, 1])
    read = ours["clEnqueueReadBuffer"]
    assert (read["blocking"], read["offset"], read["size"]) == (1, 0, 256)

    start_ns = reader.calls(folder, "clEnqueueReadBuffer")[0]["start"]
    start = datetime.datetime(1970, 1, 1) + datetime.timedelta(microseconds=start_ns // 1000)
    assert datetime.datetime.fromisoformat(read["timestamp"]["start"]) == start
    again, original = reader.totals(write(text, "prof.json")), reader.totals(folder)
    assert again.kernels == original.kernels
    for name, row in again.calls.items():
        for key in ("count", "errors", "bytes"):
            assert row[key] == original.calls[name][key]


def slices_by_track(reader, path):
    tracks = collections.defaultdict(list)
    for event in json.loads(reader.text("timeline", path))["traceEvents"]:
        if event["ph"] == "X":
            tracks[event["cat"] == "device", event["tid"]].append(event)
    return tracks


def test_timeline(play, pocl, reader, folder):
    play(pocl, "plain")
    tracks = slices_by_track(reader, folder)
    host, device = (tracks[key] for key in sorted(tracks))
    assert [event["name"] for event in host] == [call["call"] for call in reader.calls(folder)]
    names = [event["name"] for event in device]
    assert names == ["clEnqueueWriteBuffer", *["add"] * 5, "clEnqueueReadBuffer"]
    for track in (host, device):
        for one, following in zip(track, track[1:]):
            assert round(one["ts"] + one["dur"], 3) <= following["ts"]
    launches = [event for event in host if event["name"] == "clEnqueueNDRangeKernel"]
    assert all(call["ts"] <= work["ts"] for call, work in zip(launches, device[1:6]))
    device_us = sum(event["dur"] for event in device[1:6])
    assert device_us * 1000 == pytest.approx(reader.totals(folder).kernels["add"]["device_ns"])


def test_overlapping_commands_take_separate_tracks(reader, write):
    stream = task(1000, b"a", 100, 900) + task(0, b"b", 500, 600) + task(0, b"c", 900, 950)
    tracks = slices_by_track(reader, write(trace_file(stream)))
    lanes = [[event["name"] for event in track] for (device, _), track in tracks.items() if device]
    assert lanes == [["a", "c"], ["b"]]


@pytest.mark.parametrize("action", ["dvdt", "timeline"])
def test_failed_write_is_an_error(reader, write, action):
    with open("/dev/full", "w") as full:
        command = [reader.program, action, write(LIST, "prof.json")]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 3 and "No space left" in done.stderr
