/* Harnesses for the readers of the workloads: nets, weights, arrays and images. */
#include <caffe/caffe.h>
#include <caffe/npy.h>
#include <stdlib.h>
#include <string.h>

#include "../../programs/training/images.h"
#include "fuzz.h"

#define SMALL_NET 20000

/* The net that the seeds' weights belong to. */
static const char net_text[] = "input: 'x' input_shape { dim: 1 dim: 1 dim: 2 dim: 2 }\n"
                               "layer { name: 'c' type: 'Convolution' bottom: 'x' top: 'c'\n"
                               "        convolution_param { num_output: 2 kernel_size: 1 } }\n"
                               "layer { name: 'n' type: 'BatchNorm' bottom: 'c' top: 'c' }\n";

static bool check_status(bool succeeded, const CaffeError *error)
{
    if (succeeded != (error->status == CAFFE_OK) || (!succeeded && !*error->message))
        finding("the result and the error disagree: %s", error->message);
    return succeeded;
}

/* A net that was accepted must also run within its arrays. */
static void try_running(CaffeNet *net)
{
    CaffeError error = {0};

    if (caffe_net_data_bytes(net) > SMALL_NET || caffe_net_parameter_count(net) > SMALL_NET)
        return;
    check_status(caffe_net_open_backend(net, &(CaffeBackendOptions){CAFFE_NATIVE}, &error) &&
                     caffe_net_seed_weights(net, 1, &error) && caffe_net_prepare(net, &error) &&
                     caffe_net_forward(net, &error),
                 &error);
}

static void try_net(CaffeInputSize size, const char *weights)
{
    CaffeError error = {0};
    CaffeModel *model = caffe_model_read("net", CAFFE_TEST, &error);

    if (!check_status(model, &error))
        return;

    CaffeNet *net = caffe_net_new(model, size, &error);
    if (check_status(net, &error)) {
        if (weights)
            check_status(caffe_net_load_weights(net, weights, &error), &error);
        else
            try_running(net);
        caffe_net_free(net);
    }
    caffe_model_free(model);
}

void fuzz_prototxt(const char *data, size_t size)
{
    sandbox_write("net", data, size);
    try_net((CaffeInputSize){size % 3 ? 0 : 2, NULL}, NULL);
}

void fuzz_caffemodel(const char *data, size_t size)
{
    sandbox_write("net", net_text, strlen(net_text));
    sandbox_write("weights", data, size);
    try_net((CaffeInputSize){0, NULL}, "weights");
}

void fuzz_npy(const char *data, size_t size)
{
    CaffeError error = {0};
    CaffeShape shape;

    sandbox_write("array", data, size);

    float *values = caffe_npy_read("array", &shape, &error);
    /* Writing them out reads every value that the shape promises. */
    if (check_status(values, &error) && !caffe_npy_write("copy", &shape, values, &error))
        finding("%s", error.message);
    free(values);
}

/* The labels' length in a byte, the labels, and the images. */
void fuzz_idx(const char *data, size_t size)
{
    size_t labels = (guint8)*data;
    CaffeError error = {0};
    Images images;

    if (size <= labels)
        return;
    sandbox_write("a-labels-idx1-ubyte", data + 1, labels);
    sandbox_write("a-images-idx3-ubyte", data + 1 + labels, size - 1 - labels);
    if (check_status(images_read(&images, ".", "a", 3, &error), &error))
        sandbox_write("copy", (const char *)images.pixels,
                      (size_t)images.count * images.height * images.width);
    images_clear(&images);
}
