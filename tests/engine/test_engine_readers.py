"""The prototxt, caffemodel and npy readers on unusual, wrong and damaged files."""

import io
import json
import random
import re

import numpy as np
import pytest
from caffe_workload import blob_shape, caffemodel
from wire_format import field, varint

NET = """name: "tiny"  # a comment
input: "x"
input_shape { dim: 2 dim: 3 }
layer { name: "fc" type: "InnerProduct" bottom: "x" top: "y" inner_product_param { num_output: 2 } }
"""
X = np.float32([[1, 2, 3], [-1, 0.5, 4]])
W, B = np.float32([[1, -2, 3], [0.25, 5, -6]]), np.float32([7, 8])
WEIGHTS = caffemodel({"fc": [W, B]})
IMAGE = 'input: "x" input_dim: [1, 4, 6, 6]\n'


def layer(kind, fields="", links='bottom: "x" top: "y"'):
    return f'{IMAGE}layer {{ name: "odd" type: "{kind}" {links} {fields} }}'


def convolution(fields):
    return layer("Convolution", f"convolution_param {{ num_output: 2 {fields} }}")


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def npy_header(text):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode()


def check_result(caffe, **files):
    settings = {"model": NET, "weights": WEIGHTS, "input": X, **files}
    np.testing.assert_array_equal(caffe.forward("openblas", ["y"], **settings)["y"], X @ W.T + B)


def cases(**named):
    return [pytest.param(value, id=name) for name, value in named.items()]


@pytest.mark.parametrize(
    "model",
    cases(
        bom=NET.encode("utf-8-sig"),
        crlf=NET.replace("\n", "\r\n").encode(),
        cr=NET.replace("\n", "\r").encode(),
        no_break_spaces=NET.replace(" ", "\u00a0"),
        latin1_comment=NET.replace("comment", "café").encode("latin-1"),
        single_quotes=NET.replace('"', "'"),
        angles=NET.replace(" {", ": <").replace("}", ">;"),
        joined_strings=NET.replace('"fc"', r'"\x66" "\143",'),
        lists=NET.replace("dim: 2 dim: 3", "dim: [2, 0x3]"),
        v1=NET.replace("layer", "layers").replace('"InnerProduct"', "INNER_PRODUCT blobs_lr: 1"),
    ),
)
def test_prototxt_forms(caffe, model):
    check_result(caffe, model=model)


def test_rules_by_level_and_stage(caffe):
    rules = {
        "a": 'include { stage: "deploy" }',
        "b": 'include { stage: ["deploy", "other"] }',
        "c": 'exclude { not_stage: "other" phase: TRAIN }',
        "d": "include { min_level: 3 } include { max_level: 2 phase: 0 }",
    }
    model = 'state { level: 2 stage: "deploy" }' + "".join(
        f'layer {{ name: "{name}" type: "Any" {rule} }}' for name, rule in rules.items()
    )
    found = json.loads(caffe.ok("layers", model=model))
    names = {phase: [entry["name"] for entry in layers] for phase, layers in found.items()}
    assert names == {"TRAIN": ["a", "d"], "TEST": ["a", "c"]}


BAD_LAYERS = [
    (layer("Warp"), "unknown layer type 'Warp'"),
    (layer("ReLU", "relu_parm {}"), "unknown field 'relu_parm'"),
    (layer("ReLU", "relu_param { negative_slope: nan }"), "must be a finite number"),
    (layer("ReLU", links='bottom: "z" top: "y"'), "no earlier layer has the top 'z'"),
    (layer("ReLU", links='bottom: "x"'), "0 top blobs"),
    (layer("LRN", links='bottom: "x" top: "x"'), "cannot work in place"),
    (layer("LRN", "lrn_param { local_size: 4 }"), "must be odd"),
    (layer("Softmax", "softmax_param { axis: 4 }"), "no axis 4"),
    (layer("Pooling", "pooling_param { kernel_size: 2 pad: 2 }"), "smaller than its kernel"),
    (layer("Pooling", "pooling_param { kernel_size: 2 pool: MIN }"), "one of MAX AVE"),
    (layer("Eltwise"), "at least 2"),
    (layer("BatchNorm", "batch_norm_param { use_global_stats: false }"), "not supported"),
    (layer("InnerProduct", "inner_product_param { num_output: 200000000 }"), "outside the limit"),
    (convolution(""), "needs a kernel_size"),
    (convolution("kernel_size: 7"), "7x7 kernel does not fit its bottom, of shape 1x4x6x6"),
    (convolution("kernel_size: 3 strid: 2"), "unknown field 'strid'"),
    (convolution("kernel_size: 3 stride: 0"), "'stride' must be a whole number from 1"),
    (convolution("kernel_size: 3 group: 3"), "group 3 must divide"),
    (convolution("kernel_size: 3 num_output: 4"), "'num_output' is given twice"),
    (convolution("kernel_size: 3 pad: 32768"), "outside the limit"),
    (convolution("kernel_size: 32768 dilation: 32768"), "does not fit"),
    (convolution("kernel_h: 3"), "go together"),
]


@pytest.mark.parametrize("model, words", BAD_LAYERS, ids=range(len(BAD_LAYERS)))
def test_a_bad_layer_is_named(caffe, model, words):
    message = caffe.error("describe", model=model)
    assert "model.file: layer 'odd' at line 2: " in message and words in message


@pytest.mark.parametrize(
    "case",
    cases(
        empty=("", "it has 0 layers"),
        unclosed=(NET[:-3], "line 4: 'layer' has no closing '}'"),
        quote=(NET.replace('"x"', '"x', 1), "line 2: a string has no closing quote"),
        crlf_lines=(NET.replace("\n", "\r\n").encode() + b"}", "line 5: expected a field name"),
        decimal_comma=(layer("ReLU", "relu_param { negative_slope: 0,5 }"), "line 2: expected"),
        binary=(WEIGHTS, "not UTF-8 text"),
        utf16=(NET.encode("utf-16"), "line 1 is not UTF-8 text"),
        solver=('net: "train.prototxt"', "unknown field 'net'"),
        dims=(NET.replace("input_shape { dim: 2 dim: 3 }", "input_dim: 2"), "four input_dim"),
        axes=(NET.replace("dim: 2", "dim: 1 " * 8), "9 axes, outside the limit"),
        deep=("a {" * 100_000, "nested deeper than the limit of 32"),
        long=(f'name: "{"x" * 1025}"', "limit of 1024 bytes"),
        many=(f"a: [{'1,' * 500_000} 1]", "limit of 500000 fields"),
        large=(b" " * (2**24 + 1), "limit of 16 MiB"),
    ),
)
def test_bad_prototxt(caffe, case):
    assert case[1] in caffe.error("describe", model=case[0])


def test_a_net_too_large_for_memory_is_refused(caffe):
    model = 'input: "0" input_shape { dim: 268435456 }' + "".join(
        f'layer {{ type: "TanH" bottom: "{i}" top: "{i + 1}" }}' for i in range(19_999)
    )
    assert "but this machine has" in caffe.error("time cpu", model=model)


def weights_with(first_blob):
    """The name comes last, as protobuf allows."""
    bias = field(7, blob_shape([2]) + field(5, B.tobytes()))
    return field(100, field(7, first_blob) + bias + field(1, b"fc"))


@pytest.mark.parametrize(
    "weights",
    cases(
        doubles=weights_with(field(8, W.astype("<f8").tobytes()) + blob_shape([2, 3])),
        pieces=weights_with(blob_shape([2, 3]) + b"".join(field(5, row.tobytes()) for row in W)),
        unpacked=weights_with(
            field(7, b"\x08\2\x08\3") + b"".join(b"\x2d" + w.tobytes() for w in W.flat)
        ),
        four_axes=weights_with(b"\x08\1\x10\1\x18\2\x20\3" + field(5, W.tobytes())),
        extras=field(1, b"net") + caffemodel({"other": [np.zeros(999)], "fc": [W, B], "z": []}),
    ),
)
def test_caffemodel_forms(caffe, weights):
    check_result(caffe, weights=weights)


@pytest.mark.parametrize(
    "case",
    cases(
        shape=(caffemodel({"fc": [W.T, B]}), "'fc': blob 0 has shape 3x2, but the net needs 2x3"),
        too_few=(caffemodel({"fc": [W]}), "'fc': the file has 1 blobs, but the net needs 2"),
        too_many=(caffemodel({"fc": [W, B, B]}), "'fc': the file has 3 blobs"),
        absent=(caffemodel({"other": [W, B]}), "no weights for layer 'fc'"),
        empty=(b"", "no weights for layer 'fc'"),
        overfull=(weights_with(blob_shape([2, 3]) + field(5, bytes(28))), "but holds 7 values"),
        wrapping_dim=(weights_with(blob_shape([2 + 2**32, 3])), "'fc': blob 0 has shape"),
        wrapping_length=(
            WEIGHTS + b"\x0a" + varint(2**64 - 1),
            "after layer 'fc': the file is dam",
        ),
        text=(NET.encode(), "not a .caffemodel"),
    ),
)
def test_bad_caffemodel(caffe, case):
    message = caffe.error("time cpu", model=NET, weights=case[0])
    assert "weights.file: " in message and case[1] in message


def test_weights_cut_anywhere_name_the_layer(caffe):
    for size in range(WEIGHTS.index(b"fc") + 2, len(WEIGHTS)):
        message = caffe.error("time cpu", model=NET, weights=WEIGHTS[:size])
        assert f"layer 'fc': the file is cut off at byte {size}" in message


@pytest.mark.parametrize("name", ["lenet_mnist", "lenet_mnist_v1"])
def test_real_weights_cut_off(caffe, caffe_data, name):
    weights = (caffe_data / f"models/{name}.caffemodel").read_bytes()[:1_000_000]
    model = caffe_data / "models/lenet_mnist.prototxt"
    assert "layer 'ip1': the file is cut off" in caffe.error(
        "time cpu", model=model, weights=weights
    )


@pytest.mark.parametrize(
    "array",
    cases(
        doubles=npy(X.astype("<f8")),
        fortran=npy(np.asfortranarray(X)),
        version2=npy(X, (2, 0)),
        python2=npy_header("{'descr':'<f4','fortran_order':False,'shape':(2L, 3L)}") + X.tobytes(),
    ),
)
def test_npy_forms(caffe, array):
    check_result(caffe, input=array)


@pytest.mark.parametrize(
    "case",
    cases(
        text=(b"1,2,3\n4,5,6\n", "not a .npy file"),
        integers=(X.astype("<i4"), "the element type is '<i4'"),
        cut_header=(npy(X)[:40], "cut off in its header"),
        cut_data=(npy(X)[:-1], "needs 24 bytes of data, but the file holds 23"),
        empty=(X[:0], "shape 0x3, outside the limit"),
        wrapping=(npy(X).replace(b"(2, 3)", b"(4294967298, 3)"), "outside the limit"),
        rank=(X[0], "layer 'input' at line 2: the input array has shape 3, but needs 2 axes"),
        width=(X[:, :2], "layer 'fc': blob 0 has shape 2x3, but the net needs 2x2"),
    ),
)
def test_bad_npy(caffe, case):
    assert case[1] in caffe.error("forward cpu", model=NET, weights=WEIGHTS, input=case[0])


def mutate_bytes(rng, original):
    data = bytearray(original)
    at = rng.randrange(len(data))
    data[at : at + rng.choice([0, 1, 1, 1, 5])] = rng.choice(
        [b"", b"\0", b"\xff" * 9, b"9" * 12, rng.randbytes(1), rng.randbytes(1)]
    )
    return bytes(data)


def mutate_number(rng, original):
    number = rng.choice(list(re.finditer(rb"(?<=: )[\d.]+", original)))
    value = rng.choice([-1, 0, 1, 2, 3, 4, 7, 29, 2**31 - 1, 2**31, 2**64])
    return original[: number.start()] + str(value).encode() + original[number.end() :]


@pytest.mark.parametrize(
    "target, mutate",
    [
        ("model", mutate_bytes),
        ("model", mutate_number),
        ("weights", mutate_bytes),
        ("input", mutate_bytes),
    ],
)
def test_mutated_files_run_or_are_refused(caffe, caffe_data, target, mutate):
    files = {"model": NET, "weights": WEIGHTS, "input": npy(X)}
    if target == "model":
        files = {"model": (caffe_data / "models/fashion_mix.prototxt").read_bytes()}
    rng, statuses = random.Random(5), set()
    for _ in range(60):
        done = caffe.run("forward cpu", **{**files, target: mutate(rng, files[target])})
        assert re.fullmatch(r"caffe: [^\n]+\n" if done.returncode else "", done.stderr)
        statuses.add(done.returncode)
    assert statuses == {0, 1}
