"""Threads take over each other's work, and the results do not show it."""

import pathlib

import caffe_workload
import numpy as np

HERE = pathlib.Path(__file__).parent

# Winograd's and Strassen's methods keep a block from piece to piece; here the cuts fall in one.
LAYERS = {
    "winograd": ("Convolution", "convolution_param { num_output: 1100 kernel_size: 3 }"),
    "direct": ("Convolution", "convolution_param { num_output: 200 kernel_size: 2 }"),
    "strassen": ("Convolution", "convolution_param { num_output: 1024 kernel_size: 1 }"),
    "dense": ("InnerProduct", "inner_product_param { num_output: 3100 axis: 2 }"),
    "tall": ("InnerProduct", "inner_product_param { num_output: 50 axis: 3 }"),
    "lrn": ("LRN", ""),
}
NET = 'input: "x" input_shape { dim: [3, 128, 14, 14] }' + "".join(
    f'layer {{ name: "{name}" type: "{kind}" bottom: "x" top: "{name}" {fields} }}'
    for name, (kind, fields) in LAYERS.items()
)


def relink(caffe, cflags, *sources):
    flags = [f"-I{caffe_workload.PACKAGE}", "-O0", *cflags]
    caffe.program = caffe_workload.link(caffe.program.parent, caffe.folder / "new", sources, flags)


def test_a_thread_that_is_held_up_holds_back_one_piece(caffe, cflags):
    relink(caffe, cflags, HERE / "team_check.c")
    assert caffe.ok("") == "300\n"


def test_results_do_not_depend_on_who_takes_a_piece(caffe, cflags, source):
    alone, together = (caffe.forward("native", LAYERS, model=NET, threads=n) for n in (1, 3))
    for name in LAYERS:
        np.testing.assert_allclose(together[name], alone[name], atol=1e-5, err_msg=name)

    relink(caffe, cflags, HERE / "scripted_team.c", *(source / "programs/caffe").glob("*.c"))
    for deal in "owners", "backwards":
        dealt = caffe.forward("native", LAYERS, model=NET, threads=3, DEAL=deal)
        for name in LAYERS:
            np.testing.assert_array_equal(dealt[name], together[name], err_msg=name)
