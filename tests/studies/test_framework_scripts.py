"""The parts of the framework studies that need only NumPy."""

import gzip
import importlib
import json
import os
import random
import subprocess

import numpy as np
import pytest


@pytest.fixture
def load(source, monkeypatch):
    def module(folder, name):
        monkeypatch.syspath_prepend(source / folder)
        return importlib.import_module(name)

    return module


@pytest.fixture
def fromcaffe(load):
    return load("packages/lib-fromcaffe", "fromcaffe")


def mutations(data, count):
    rng = random.Random(1)
    for _ in range(count):
        at, other = rng.randrange(len(data)), rng.randrange(len(data))
        put = rng.choice([b"", b"0", b"-1", b"{", b'"', rng.randbytes(1), data[other : other + 30]])
        yield data[:at] + put + data[at + rng.choice([0, 1, 2, 20, len(data)]) :]


@pytest.mark.parametrize(
    "ours, real",
    [("squeezenet", "squeezenet_v1.1"), ("mobilenet", "mobilenet_v1"), ("resnet50", "resnet50")],
)
def test_our_nets_do_the_work_of_the_published_ones(fromcaffe, source, data, tmp_path, ours, real):
    script = source / "packages/caffemodel-convnets/install.sh"
    subprocess.run([script], env={**os.environ, "NET": ours, "INSTALL_DIR": tmp_path}, check=True)

    def work(path):
        net = fromcaffe.load(path, batch=1)
        return [(op.kind, op.shape, op.window, op.groups, np.shape(op.weight)) for op in net.ops]

    assert work(tmp_path / "deploy.prototxt") == work(data / f"caffe/nets/{real}.prototxt")


@pytest.mark.parametrize(
    "old, new, words",
    [
        ('"LRN"', '"Odd"', r"net: layer 'norm1' at line \d+: unknown layer type 'Odd'"),
        ('bottom: "conv1"', 'bottom: "x"', "no earlier layer has the top 'x'"),
        ("k: 2", "k: two", "'k' must be a number"),
        ("k: 2", "k: 2 }}}", r"net: line \d+: expected a field's name, not '}'"),
    ],
)
def test_a_bad_net_is_refused_with_its_place(fromcaffe, data, tmp_path, old, new, words):
    net = (data / "caffe/models/fashion_mix.prototxt").read_text()
    (tmp_path / "net").write_text(net.replace(old, new))
    with pytest.raises(fromcaffe.NetError, match=words):
        fromcaffe.load(tmp_path / "net")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a damaged variance may be negative
@pytest.mark.parametrize("damaged", ["prototxt", "caffemodel"])
def test_damaged_nets_and_weights_give_no_other_error(fromcaffe, data, tmp_path, damaged):
    files = {end: data / f"caffe/models/fashion_mix.{end}" for end in ("prototxt", "caffemodel")}
    sound, files[damaged] = files[damaged].read_bytes(), tmp_path / "damaged"
    refused = 0
    for changed in mutations(sound, int(os.environ.get("CKX_TEST_MUTATIONS", 300))):
        files[damaged].write_bytes(changed)
        try:
            fromcaffe.load(*files.values())
        except fromcaffe.NetError:
            refused += 1
    assert refused


@pytest.fixture
def inference(load, fromcaffe, monkeypatch, tmp_path):
    (tmp_path / "model").touch()
    for name, value in ("MODEL", tmp_path / "model"), ("MILLISECONDS", 0), ("OPERATORS", 0):
        monkeypatch.setenv(f"CK_INFERENCE_{name}", str(value))
    monkeypatch.chdir(tmp_path)
    load("packages/lib-inference", "inference.timing")
    return importlib.import_module("inference")


def test_each_pass_gets_the_input_as_it_was_given(inference):
    class Doubler:
        inputs = {"gain": np.ones(1), "x": np.ones((8, 4))}
        set_up = str

        def make_inputs(self):
            return self.inputs

        def run(self):
            return [np.multiply(self.inputs["x"], 2, out=self.inputs["x"])]

    inference.timing.measure(Doubler(), inference.settings.Settings(False), 0)
    assert (np.load("output-0.npy") == 2).all()
    with open("tmp-ck-timer.json") as file:
        timer = json.load(file)
    assert timer["images_per_second"] * timer["execution_time"] == pytest.approx(8)


def test_an_input_keeps_its_values_and_only_open_axes_get_the_batch(inference, monkeypatch):
    settings = inference.settings
    monkeypatch.setenv("CK_INFERENCE_BATCH_SIZE", "4")
    ports = [settings.Port("x", (None, 3)), settings.Port("gain", (1,))]
    assert [x.shape for x in settings.Settings(False).inputs(ports).values()] == [(4, 3), (1,)]

    np.save("ids.npy", np.array([2**40 + 1, 300]))
    monkeypatch.delenv("CK_INFERENCE_BATCH_SIZE")
    monkeypatch.setenv("CK_INFERENCE_INPUT", "ids.npy")
    given = settings.Settings(False)
    assert given.inputs([settings.Port("x", dtype=None)])["x"].tolist() == [2**40 + 1, 300]
    with pytest.raises(settings.Failure, match="cannot hold"):
        given.inputs([settings.Port("x", dtype=np.uint8)])


def test_idx_files_are_read_or_refused(load):
    idx = load("programs/keras", "idx")
    plain = bytes([0, 0, 8, 3, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 3, *range(6)])
    for sound in plain, gzip.compress(plain, mtime=0):
        assert idx.parse(sound, 3).tolist() == [[[0, 1, 2]], [[3, 4, 5]]]
        for changed in mutations(sound, 500):
            try:
                assert idx.parse(changed, 3).ndim == 3
            except idx.BadData:
                pass


def onednn_log(isa, *kernels):
    lines = [f"info,cpu,isa:{isa}", "primitive,exec,cpu,reorder,jit:uni,undef"]
    lines += [f"primitive,exec,cpu,convolution,{kernel},forward_training" for kernel in kernels]
    return "".join(f"onednn_verbose,v1,{line}\n" for line in lines)


@pytest.mark.parametrize(
    "log, asked, outcome",
    [
        (onednn_log("Intel SSE4.1", "jit:sse41", "gemm:jit"), "SSE41", 128),
        (onednn_log("Intel AVX2", "jit:avx2", "jit_1x1:avx2"), "", 256),
        (onednn_log("Intel AVX-512 with AVX512BW", *["jit:avx512_core"] * 2), "AVX512_CORE", 512),
        (onednn_log("Intel AVX2", "jit:avx2", "jit:avx2"), "SSE41", (1, "had no effect")),
        (onednn_log("Intel SSE4.1", "jit:sse41", "jit:avx2"), "SSE41", (1, "had no effect")),
        (onednn_log("Intel AVX2", "jit:avx2", "jit:avx2"), "AVX512_CORE", (77, "CPU lacks")),
        (onednn_log("Intel AVX2", "jit:avx2", "jit:avx2"), "SSE9", (1, "not a known")),
        (onednn_log("Intel AVX2", "jit:avx2"), "AVX2", (1, "ran 1 of the net's 2")),
        ("", "AVX2", (1, "ran 0 of")),
    ],
)
def test_an_instruction_set_must_have_taken_effect(load, log, asked, outcome):
    reader = load("programs/batching", "onednn_log")
    if isinstance(outcome, int):
        assert reader.check(log, asked, 2).vector_bits == outcome
        return
    with pytest.raises(reader.NotInEffect, match=outcome[1]) as raised:
        reader.check(log, asked, 2)
    assert raised.value.status == outcome[0]
