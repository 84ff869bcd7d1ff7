"""Small valid inputs from which each harness starts."""

import gzip
import io
import json
import pathlib
import struct
import zipfile

import chrome_samples
import harness_samples
import seed_records
from wire_format import field, varint

TOP = pathlib.Path(__file__).resolve().parent.parent.parent
UID = "0123456789abcdef"
PLANS = [
    json.loads(path.read_text())["plan"] for path in sorted(TOP.glob("experiments/*/.cm/meta.json"))
]
REPO = {
    ".ckr.json": {"data_uid": UID, "data_alias": "r", "dict": {"repo_deps": [{"repo_uoa": "x"}]}},
    ".cm/alias-a-program": "b0ac08fe1d3c2615\n",
    ".cm/alias-u-b0ac08fe1d3c2615": "program\n",
    "experiment/.cm/alias-a-e": f"{UID}\n",
    f"experiment/.cm/alias-u-{UID}": "e\n",
    "experiment/e/.cm/meta.json": {"tags": ["a"], "ckx_format": 1},
    "experiment/e/.cm/info.json": {"data_name": "e", "control": {"version": ["1"]}},
}
PROGRAMS = {
    "program/.cm/alias-a-p": f"{UID}\n",
    f"program/.cm/alias-u-{UID}": "p\n",
    "program/p/.cm/meta.json": {"_base_entry": "base", "tags": "a,b"},
    "program/p/.cm/info.json": {"data_name": "p", "backup_data_uid": UID, "control": {}},
    "program/base/.cm/data.json": {"run_cmds": {"default": {}}},
    f"env/{UID}/.cm/meta.json": {
        "tags": ["a"],
        "env": {"A": "b"},
        "customize": {"version": "1.2", "full_path": "lib"},
    },
}
PROGRAM = {
    "source_files": ["a.c", "$#ck_take_from_{script:s}#$b.c"],
    "include_dirs": ["$<<DIR>>$"],
    "target_file": "t",
    "compile_cmds": {"default": {"cmd": "make $#src_path#$"}},
    "compile_deps": {"cc": {"tags": "compiler", "only_for_cmd": ["a"]}},
    "run_deps": {"l": {"tags": "lib", "update_tags_by_platform": {"linux": "x"}}},
    "run_cmds": {
        "a": {
            "update_deps": {"l": {"tags": "y"}},
            "run_time": {
                "run_cmd_main": "$#BIN_FILE#$ '$#dataset_path#$' $#ck_take_from_{script:s}#$x",
                "run_cmd_out1": "out",
                "run_output_files": ["o"],
                "post_process_cmds": ["c"],
                "pre_process_via_ck": {"module_uoa": "script", "script_name": "p"},
            },
        }
    },
}
SPACE = {
    "search": ["-f{,no-}a", "'-m -t={8..64..x2}'", ["-O{2,s}", "-g"], "own", "ck"],
    "own": ["-u"],
    "ck": {
        "##base_opt": {"choice": ["-O1", "-O2"], "sort": 1},
        "##p": {"can_omit": "yes", "explore_prefix": "-p=", "explore_start": 0, "sort": 2}
        | {"explore_stop": 100, "explore_step": 1},
    },
}
LOGS = [
    ("", "epoch,elapsed,loss\n0,3.4,0.9\n1,2.8,0.5\n2,2.7,0.3\n"),
    ("--by=name", 'name;Time (ms);ok\na;1,5;yes\n"b;c";1.234,5;no\na;2;yes\nMean;3;\n'),
    ("--by=n --scaling=n", "# title\n\nn\ttime\tunit\n1\t5\tms\n1\t6\tms\n2\t1\ts\n4\tOOM\t\n"),
    ("--unit=rss=MiB", "| wall | rss | hit |\n|---|---|---|\n| 0m1.5s | 1 GiB | 75% |\n"),
    ("--columns=a,b --missing=x", "1 2\n3 x\n0:01.5 9E+02\n"),
    (
        "--ok=good --header=2",
        "sep=,\nstatus,exit_code,error,t,date\ngood,0,,1,45000.5\nbad,1,e,2,\n",
    ),
    ("--decimal=comma", '"time" "warmup"\n"1" 1,5 1\n"2" 2,5 0\n"3" 2,25 0\n'),
    ("", "batch,32\n\nrun,time_s,time_s_unit\n-,s,\n1,2,ms\nrun,time_s,time_s_unit\nTotal,2,\n"),
    ("--by=name", "name,time,size\nsum,1,2\nmean,2,3\n\nname,loss\nsum,0.5\n"),
]
HYPERFINE = {
    "results": [
        {"command": f"{name} {n}", "times": [n, 1.5], "exit_codes": [0, 0], "parameters": {"n": n}}
        for name in "ab"
        for n in (1, 2)
    ]
}
GBENCH = {
    "context": {"host_name": "h", "num_cpus": 2, "mhz_per_cpu": 1, "cpu_scaling_enabled": True},
    "benchmarks": [
        {"name": "A/1/repeats:2", "run_type": "iteration", "real_time": 2, "cpu_time": 1, "c": 3},
        {"name": "A/1/repeats:2", "real_time": 3, "time_unit": "ms", "label": "x"},
        {"name": "B_mean", "run_name": "B", "run_type": "aggregate", "aggregate_name": "mean"}
        | {"real_time": 1},
        {"name": "C", "error_occurred": True, "error_message": "no"},
        {"name": "D", "skipped": True},
    ],
}
LAYERS = """
name: "n" state { stage: "s" level: 1 }
input: "x" input_dim: 1 input_dim: 4 input_dim: 6 input_dim: 6
layer { name: "c" type: "Convolution" bottom: "x" top: "c" include { stage: "s" min_level: 0 }
  convolution_param { num_output: 4 kernel_h: 3 kernel_w: 1 pad: [1, 0] group: 2 dilation: 1 } }
layer { name: "b" type: "BatchNorm" bottom: "c" top: "c" batch_norm_param { eps: 1e-5 } }
layer { name: "s" type: "Scale" bottom: "c" top: "c" scale_param { bias_term: true axis: 1 } }
layer { name: "r" type: "PReLU" bottom: "c" top: "r" prelu_param { channel_shared: false } }
layer { name: "l" type: "LRN" bottom: "r" top: "l" lrn_param { local_size: 3 beta: 0.75f } }
layer { name: "e" type: "Eltwise" bottom: "l" bottom: "x" top: "e"
  eltwise_param { operation: SUM coeff: 1 coeff: -1 } }
layer { name: "k" type: "Concat" bottom: "e" bottom: "x" top: "k" concat_param { axis: 1 } }
layer { name: "p" type: "Pooling" bottom: "k" top: "p"
  pooling_param { pool: AVE kernel_size: 3 stride: 2 pad: 1 } }
layer { name: "f" type: "Flatten" bottom: "p" top: "f" flatten_param { end_axis: -1 } }
layer { name: "i" type: "InnerProduct" bottom: "f" top: "i" inner_product_param { num_output: 3 } }
layer { name: "m" type: "Softmax" bottom: "i" top: "m" exclude { not_stage: "s" phase: TRAIN } }
"""
OLD_LAYERS = """# V1
input: 'x' input_shape < dim: [1, 0x2, 04, 4] >
layers { name: 'a\\x41\\101\\n' "b" type: SPLIT bottom: 'x' top: 'y'; top: 'z' }
layers: { name: 'd' type: DROPOUT bottom: 'y' top: 'y' dropout_param { dropout_ratio: 0.5 } }
layers { name: 't' type: 23 bottom: 'z' top: 't' }
layers { name: 'u' type: RELU bottom: 't' top: 't' relu_param { negative_slope: 0.1 } }
layers { name: 'c' type: CONVOLUTION bottom: 't' top: 'c'
  convolution_param { num_output: 16 kernel_size: 3 pad: 1 stride: 1 } }
layers { name: 'g' type: POOLING bottom: 'c' top: 'g' pooling_param { global_pooling: true } }
"""


def encoded(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def bundle(flags, files):
    parts = (f"\n==> {name} <==\n".encode() + encoded(body) for name, body in files.items())
    return flags.encode() + b"".join(parts)


def zipped(files, method, prefix=""):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, body in files.items():
            archive.writestr(zipfile.ZipInfo(prefix + name), encoded(body), method)
    return buffer.getvalue()


def cltrace():
    """Two streams, the first in two blocks, with a field of each type."""
    names = b"prog\0clEnqueueNDRangeKernel\0clBuildProgram\0clEnqueueReadBuffer\0"
    names += (
        b"sname\0tprofiling\0ubytes\0pqueue\0Ugws\0Pdevice_list\0Ssource\0xarg_value\0ublocking\0"
    )
    times = b"\2" + struct.pack("<4QB", 5, 6, 7, 90, 1)
    launch = varint(1, 2000, 10, 0, 1, 1) + b"k" + times + varint(4, 16, 5, 2, 8, 1, 0)
    build = varint(2, 5, 900, 3, 6, 1, 32, 7, 1, 2) + b"ab" + varint(8, 1, 7, 0)
    read = varint(3, 2100, 50, 0, 3, 4096, 4, 16, 9, 1) + times + b"\0"
    one, two, three = varint(0, 5) + launch + build[:4], varint(0, 6) + read, build[4:] + launch
    first = 56 + len(names)
    second = first + 24 + len(one)
    third = second + 24 + len(two)
    blocks = b"".join(
        struct.pack("<QQII", stream, following, len(body) + spare, len(body)) + body + bytes(spare)
        for stream, following, body, spare in (
            (first, third, one, 0),
            (second, 0, two, 0),
            (first, 0, three, 8),
        )
    )
    fields = (1, 0, first + len(blocks), 17 * 10**17, 1000, first, 77, 8, 3, 9)
    return b"CKXCLTR\n" + struct.pack("<IIQQQIIIHH", *fields) + names + blocks


def cltrace_without_calls():
    return b"CKXCLTR\n" + struct.pack("<IIQQQIIIHH", 1, 0, 58, 0, 0, 58, 77, 8, 0, 0) + b"p\0"


def caffemodel(layer, name, blobs, legacy):
    def blob(*shape):
        count = 2 if 2 in shape else 1
        if legacy:
            padded = (1, 1, 1, *shape)[-4:]
            dims = b"".join(varint(axis + 1 << 3, dim) for axis, dim in enumerate(padded))
            return field(blobs, dims + field(8, bytes(8 * count)))
        return field(blobs, field(7, field(1, varint(*shape))) + field(5, bytes(4 * count)))

    convolution = field(name, b"c") + blob(2, 1, 1, 1) + blob(2)
    norm = field(name, b"n") + blob(2) + blob(2) + blob(1)
    return field(1, b"net") + field(layer, convolution) + field(layer, norm)


def npy(version, kind, fortran, shape, size):
    header = f"{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + bytes(size)


def idx(pack):
    labels = pack(struct.pack(">II", 0x801, 2) + bytes(2))
    return bytes([len(labels)]) + labels + pack(struct.pack(">IIII", 0x803, 2, 2, 2) + bytes(8))


def imports():
    pair = {"a_x.csv": LOGS[0][1], "a_y.csv": LOGS[0][1].replace(".", "1.")}
    return [
        *(bundle(flags, {"log": text}) for flags, text in LOGS),
        bundle("--name={net}_{backend}.csv --interval=bca", pair),
        bundle("--fit=n", {"h.json": HYPERFINE}),
        bundle("", {"g.json": GBENCH}),
        bundle("", {"g.gz": gzip.compress(harness_samples.GO.encode(), mtime=0)}),
        bundle("", dict.fromkeys("ab", harness_samples.SAMPLES["jmh json"][0])),
        bundle("--baseline=h", {"g.json": GBENCH, "h.json": HYPERFINE, "i.csv": LOGS[0][1]}),
    ]


def records():
    traced = {
        f"ckp-{point:016x}.traces/{n}/1.cltrace": cltrace() for point in (0, 1) for n in (0, 1)
    }
    return [
        *(bundle(flags, files) for flags, files in seed_records.all_kinds()),
        bundle("", {**seed_records.traced(), **traced}),
    ]


SECRET_PLAN = {
    "cmd": ["a --password={p} --token"],
    "args": "b",
    "env": {"A_TOKEN": 1234567, "URL": "c://d:e@f"},
    "vary": {"p": "g,h\\,i", "q": [{"name": "j", "set": {"env.B_SECRET": "k"}}]},
    "baseline": "g",
}


def installed_packages():
    """The harness puts its own folder in place of @."""
    yield {
        "dpkg/status": "Package: dpkg\nArchitecture: amd64\nVersion: 1\n\nPackage: a\n"
        f"Architecture: i386\nVersion: 1:2-3\nConffiles:\n @/etc/a {'0' * 32} obsolete\n",
        "dpkg/diversions": "@/bin/a\n@/bin/a.real\nb\n",
        "dpkg/info/a.list": "/.\n@/bin/a\n@/etc/a\n",
        "dpkg/info/a.md5sums": f"{'0' * 32}  bin/a\n",
        "bin/a.real": "",
        "etc/a": "",
    }
    site = "lib/python3.11/site-packages"
    wheel = {
        f"{site}/a-1.dist-info/METADATA": "Name: a\r\nVersion: 1\r\n\r\nName: b",
        f"{site}/a-1.dist-info/RECORD": f'a.py,sha256={"A" * 43},0\r\n"b,""c",,\n../../../bin/a,,',
        f"{site}/a-1.dist-info/direct_url.json": {"url": "a.whl", "dir_info": {"editable": True}},
        f"{site}/a.py": "",
        "bin/a": "",
    }
    yield {"pyvenv.cfg": "home = /usr/bin\nversion_info = 3.11.2.final.0\n", **wheel}
    yield {
        "conda-meta/b-1-0.json": {
            "name": "b",
            "version": "1",
            "build": "0",
            "channel": "https://mirror.example/t/token/main/label/rc/linux-64",
            "url": "https://mirror.example/main/linux-64/b-1-0.conda?a",
            "subdir": "linux-64",
            "fn": "b-1-0.conda",
            "sha256": "0" * 64,
            "files": ["bin/a", "bin/b"],
            "paths_data": {"paths": [{"_path": "bin/b", "sha256_in_prefix": "0" * 64}]},
        },
        "bin/b": "",
        **wheel,
    }


def pinned_object():
    """An ELF object with one function, 16 bytes into a section that is aligned to 64."""
    header = struct.pack(
        "<4s3B9xHHI3QI6H", b"\x7fELF", 2, 1, 1, 1, 62, 1, 0, 0, 88, 0, 64, 0, 0, 64, 2, 0
    )
    symbol = struct.pack("<IBBHQQ", 0, 2, 0, 0, 16, 1)
    code, symbols = ((1, 6, 0, 0, 64, 0, 0, 64, 0), (2, 0, 0, 64, 24, 0, 0, 8, 24))
    return header + symbol + b"".join(struct.pack("<4xI4Q2I2Q", *one) for one in (code, symbols))


SEEDS = {
    "caffemodel": lambda: [caffemodel(100, 1, 7, False), caffemodel(2, 4, 6, True)],
    "channel": lambda: ['{"kind": "file", "bytes": 3}\nabc{"kind": "line"}\n'],
    "cltrace": lambda: [cltrace(), cltrace_without_calls()],
    "conceal": lambda: [
        "a --password='b c' -H \"Authorization: Bearer d1\" e://f:g@h?token=i2345j&k=l",
        "a --secret m\\ n",
        "a:b@tcp(c) oracle:thin:d/e@f proxy=g:h@i --user j:k12345 --pwd=${l:-m} --pwd=$'n'",
        "curl -su a:b -b c=d12345; ab -A e:f; mongosh -p g -H 'Authorization: H i12345'",
        'env \'A_TOKEN=b c\' curl -u d:e; mysql -pf "$(g --pass="h\'1234")" <<E\nPWD=i\nE\n',
        "Cookie: a=b; c\n{\\\"api_key\\\": \\\"d\\\"} ['--token', 'e']",
        '"made-up-7-not-real" up-7-not-real',
        " ".join(
            [
                "gh" + "p_" + "a1" * 10,
                "ey" + "J" + ".".join(["abcdefgh"] * 3),
                "AK" + "IA" + "B" * 16,
            ]
        ),
        "-----{0} {2}-----\n{3}\n-----{1} {2}-----".format("BEGIN", "END", "PRIVATE KEY", "a" * 20),
        {"plan": SECRET_PLAN, "variants": [{"argv": ["a", "--token", "b"], "command": "a"}]},
        SECRET_PLAN | {"##choices#env#A_TOKEN#min": "b", "timer": {"api_key": "c"}, "reason": "d"},
        cltrace().replace(b"prog", b"pw=1"),
    ],
    "chrome": lambda: [
        *chrome_samples.SAMPLES.values(),
        json.dumps(chrome_samples.HALVES)[:-1] + ",\n",
        gzip.compress(json.dumps(chrome_samples.SAMPLES["pytorch"]).encode(), mtime=0),
    ],
    "perfmap": lambda: ["10 20 py::f:/a/b.py\n0x30 0x8 JS:*g /c/d.js:1:2\n0 ff int A.b(int)\n"],
    "profile": lambda: [
        "\f".join(
            f"# ckx profile 1, sampled by perf\n{stacks}[callers unknown];k 5\n# end\n"
            for stacks in ("m;g 20\nm;g;f 80\nm;g;f;k 9\n", "m;g 90\nm;g;e_[i] 10\nm;g;k 9\n")
        )
    ],
    "events": lambda: [
        "CKXEVENTS 1\nF a.json\nT thread 1/1\nN 0 outer\n0 0 0 9000\nN 1 cudaDeviceSynchronize\n"
        "0 1 1000 2000\nT stream 0/7\nN 2 kernel\n1 2 5 100\n"
        "F b.json\nT thread 2/2\n0 0 0 1\nZ 4 1 1\n"
    ],
    "csv": lambda: [
        *(f"{flags}\n{text}" for flags, text in LOGS),
        b"--encoding=UTF-16\n" + LOGS[0][1].encode("utf-16"),
        b"--encoding=LATIN1\nt \xb5s\r\n1\r\n",
        "--by=op --skip=Mean\nop,time\na,1\nMean,1\nMax,1\n",
        "\n" + json.dumps(HYPERFINE),
        "\n" + json.dumps(GBENCH),
    ],
    "dvdt": lambda: [seed_records.CALLS, f"hello\n[dv/dt] << {json.dumps(seed_records.CALLS)}\n"],
    "harness": lambda: [text for text, _ in harness_samples.SAMPLES.values()],
    "idx": lambda: [idx(bytes), idx(lambda data: gzip.compress(data, mtime=0))],
    "import": imports,
    "json": lambda: [
        '{"a": [1, -2.5e-3, 3.10, 12345678901234567890, NaN, true, null], "a": {}}',
        '["\\u0000\\ud800\\ud83d\\ude00\\n\\"", "é", -Infinity, 0.000000001]',
        '\ufeff{"é": 1}'.encode("utf-16-le"),
        '{"b": [{}, "\\u0041"], "\\u0061": {"c": [-1.5e+3, true, false, null]}}',
        {str(key): key for key in range(30)},
    ],
    "members": lambda: [
        bundle("", REPO),
        bundle("", {f"top/{name}": body for name, body in {**REPO, **PROGRAMS}.items()}),
        bundle("", {**REPO, "experiment/e/recordings/r/recording.json": {}}),
        bundle("", seed_records.with_checksums({name: encoded(REPO[name]) for name in REPO})),
    ],
    "npy": lambda: [npy(1, "<f4", False, (2, 3), 24), npy(2, "<f8", True, (2, 1, 2), 32)],
    "options": lambda: [
        "benchmark\nprogram:p\n--vary=n=1..8\n--env.A=b\n--gate=5%\nout=json\n--\necho\nit's",
        'run\nlocal:experiment:e*\n@@@{"cmd": ["a"], "vary": {"n": [1]}, "tags": "a", "warmup": 1}',
        'add\ndataset:d\n--dict.a.b=c\n--tags=a,b\n@@@{"x": 1}\n-h',
        'benchmark\n--cmd=a\n--exclude=[{"n": 1}]\n--counters=no\n--interval=BCA\n--repetitons=2',
    ],
    "link": lambda: [
        b"ld\n-o\napp\n-L\ndir\n-lx\n--Map=m\n-rpath\n$ORIGIN\n-Tx.ld\n--version-script=v\n",
        b"crt1.o\nmain.o\n(./libx.a)f.o\nliby.a(g.o)\nlibc.so.6\nld: warning\n",
        pinned_object(),
        b"!<arch>\n" + b"a.o/".ljust(48) + b"%-10d`\n" % len(pinned_object()) + pinned_object(),
    ],
    "plan": lambda: [
        *({"plan": plan} for plan in PLANS),
        {"plan": {"cmd": ["a", "b"], "claim": ["ratio<0.5", "peak_rss>=2"], "confirm": True}},
        {"plan": {"program": "p", "search": ["gcc"], "samples": 3, "claims": []}},
        {"plan": PLANS[0], "flags": {"vary": {"engine": "plain", "block": "1..8..x2"}}},
        {
            "plan": {"cmd": ["a {n} '{m}'", 'b "$(c {m*})" {seed}'], "name": ["a", "b"]}
            | {"vary": {"n": "1..5..2,x\\,y", "m": ["a b"], "env.B": [1]}, "exclude": [{"n": 3}]}
            | {"cpus": "0,2-3", "extract": {"t": "(\\d+)"}, "env.A": 1, "timeout": "2"},
            "flags": {"env": {"B": 2}, "cpu_freq": "max"},
        },
    ],
    "program": lambda: [PROGRAM],
    "prototxt": lambda: [LAYERS, OLD_LAYERS, OLD_LAYERS.encode("utf-16")],
    "record": records,
    "names": lambda: [
        {
            "directory": "/home",
            "plan": {"cmd": ["sh /home/someone/someone.sh"], "target": "ssh://bob@box"},
            "bundle": {"files": {"included": {"someone/someone.sh": "1"}}},
            "##features#platform#host#min": "mine",
            "differences": [{"key": "host", "baseline": "a", "candidate": "b"}],
        },
        {
            "plan": SECRET_PLAN,
            "variants": [{"identity": UID, "choices": {"cmd": "A_TOKEN=b1234 c"}}],
        },
        {
            "plan": {"include": ["{a,b}.env", "c"]},
            "sources": {"program:p": {".cm/meta.json": "1", "id_rsa": "1"}},
            "bundle": {"files": {"included": {"a.env": "1", "c/.env": "1"}}},
            "sha256": {"sources/1": "1", "recordings/r/recording.json": "2"},
        },
        {"host": "mine.example", "machine": {"id": UID}, "directory": "/home/someone/x"},
        b"\0/Users/someone/a\0/root/b C:\\Users\\someone\\c",
    ],
    "observe": lambda: [
        pathlib.Path("/bin/true").read_bytes()[:4096],
        b"#! /usr/bin/env python3\n",
        b"rgzip\0/a\0opython3.11\0/b\0\0\0pmain\0lib.so\0Csh\0/c\0sccache\0/bin/sh\0",
    ],
    "owners": lambda: [bundle("", files) for files in installed_packages()],
    "pipes": lambda: [
        b"for i in a; do { a \"$(b | c)\" ${d#|}; } 2>&1 | e; done | f <<'E' # |\n|\nE\n",
        b"case a in b|c) [[ d ]] |& (e);; esac | f() { `g` $((1|2)) @(h|i); }",
    ],
    "arrays": lambda: [
        npy(1, "<f2", False, (2, 3), 12),
        npy(2, ">f8", True, (2, 1, 2), 32),
        npy(3, "<i8", True, (1,), 8),
        npy(1, "|b1", False, (), 1),
    ],
    "printed": lambda: [b"t -1,234.5e-3 MiB/s 1h2m3.5s 2:03 nan", b"1 h 2 min 3 s, 1.2k ops/s"],
    "space": lambda: [SPACE],
    "store": lambda: [bundle("", {**REPO, **PROGRAMS})],
    "zip": lambda: [zipped(REPO, zipfile.ZIP_STORED), zipped(REPO, zipfile.ZIP_DEFLATED, "é/")],
}
HARNESSES = sorted(SEEDS)


def of(harness):
    return [encoded(seed) for seed in SEEDS[harness]()]
