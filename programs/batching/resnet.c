/*
 * A pre-activation ResNet, after He et al., "Identity Mappings in Deep Residual Networks", with
 * filters 16, 16, 32, 64 and five units a stage.
 */
#include "resnet.h"

#include <caffe/draft.h>

#include <stdio.h>

enum { STAGES = 3, UNITS = 5, FIRST_FILTERS = 16 };

typedef struct {
    FILE *out;
    int layers;
} Writer;

/* Blobs are numbered after the layer that makes them. */
static int convolve(Writer *w, int bottom, int filters, int kernel, int stride)
{
    int top = ++w->layers;
    fprintf(w->out,
            "layer { name: 'conv%d' type: 'Convolution' bottom: 'x%d' top: 'x%d' convolution_param "
            "{ num_output: %d kernel_size: %d pad: %d stride: %d bias_term: false } }\n",
            top, bottom, top, filters, kernel, kernel / 2, stride);
    return top;
}

static int activate(Writer *w, int bottom, bool in_place)
{
    int n = ++w->layers, top = in_place ? bottom : n;
    fprintf(w->out, "layer { name: 'bn%d' type: 'BatchNorm' bottom: 'x%d' top: 'x%d' }\n", n,
            bottom, top);
    fprintf(w->out,
            "layer { name: 'scale%d' type: 'Scale' bottom: 'x%d' top: 'x%d' "
            "scale_param { bias_term: true } }\n",
            n, top, top);
    fprintf(w->out,
            "layer { name: 'relu%d' type: 'ReLU' bottom: 'x%d' top: 'x%d' "
            "relu_param { negative_slope: 0.1 } }\n",
            n, top, top);
    return top;
}

static int residual_unit(Writer *w, int in, int filters, int stride)
{
    int x = convolve(w, activate(w, in, false), filters, 3, stride);
    x = convolve(w, activate(w, x, true), filters, 3, 1);

    int shortcut = stride == 1 ? in : convolve(w, in, filters, 1, stride), top = ++w->layers;
    fprintf(w->out,
            "layer { name: 'sum%d' type: 'Eltwise' bottom: 'x%d' bottom: 'x%d' top: 'x%d' }\n", top,
            x, shortcut, top);
    return top;
}

bool resnet_write(const char *path, int side, CaffeError *err)
{
    CaffeDraft draft;
    if (!caffe_draft_open(&draft, path, err))
        return false;

    Writer w = {draft.stream, 0};
    fprintf(w.out, "name: 'ResNet' input: 'x0' input_shape { dim: [1, 1, %d, %d] }\n", side, side);
    int x = convolve(&w, 0, FIRST_FILTERS, 3, 1);
    for (int stage = 0; stage < STAGES; stage++)
        for (int unit = 0; unit < UNITS; unit++)
            x = residual_unit(&w, x, FIRST_FILTERS << stage, stage > 0 && unit == 0 ? 2 : 1);
    x = activate(&w, x, true);
    fprintf(w.out,
            "layer { name: 'pool' type: 'Pooling' bottom: 'x%d' top: 'pool' "
            "pooling_param { pool: AVE global_pooling: true } }\n"
            "layer { name: 'fc' type: 'InnerProduct' bottom: 'pool' top: 'scores' "
            "inner_product_param { num_output: %d } }\n",
            x, CLASSES);
    return caffe_draft_publish(&draft, err);
}
