#include "layers/layer.h"

#include <math.h>

enum { POOL_MAX, POOL_AVE, POOL_STOCHASTIC };
enum { ROUND_CEIL, ROUND_FLOOR };

static int output_size(int in, int kernel, int stride, int pad, bool round_up)
{
    double steps = (double)(in + 2 * pad - kernel) / stride;
    return (int)(round_up ? ceil(steps) : floor(steps)) + 1;
}

static void size_output(Window *w, bool round_up)
{
    w->out.h = output_size(w->in.h, w->kernel.h, w->stride.h, w->pad.h, round_up);
    w->out.w = output_size(w->in.w, w->kernel.w, w->stride.w, w->pad.w, round_up);

    /* With padding on either axis, Caffe drops a last window that starts past the image. */
    if (w->pad.h || w->pad.w) {
        w->out.h -= (w->out.h - 1) * w->stride.h >= w->in.h + w->pad.h;
        w->out.w -= (w->out.w - 1) * w->stride.w >= w->in.w + w->pad.w;
    }
}

static void read_window(const Field *param, Window *w, CaffeError *err)
{
    w->stride = layer_extent(param, "stride", "stride", 1, err);
    w->pad = layer_extent(param, "pad", "pad", 0, err);
    w->dilation = (Extent){1, 1};

    if (get_bool(param, "global_pooling", false, err)) {
        w->kernel = w->in;
        if (field_first(param, "kernel_size") || field_first(param, "kernel_h") ||
            field_first(param, "kernel_w") || w->pad.h || w->pad.w)
            caffe_fail(err, "global_pooling takes no kernel size or padding");
    } else {
        w->kernel = layer_extent(param, "kernel_size", "kernel", 0, err);
        if (w->pad.h >= w->kernel.h || w->pad.w >= w->kernel.w)
            caffe_fail(err, "its padding must be smaller than its kernel");
    }
}

static void set_up(Layer *layer, const Field *param, CaffeError *err)
{
    const CaffeShape *in = &layer->bottoms[0]->shape;
    if (!layer_needs_images(layer, err))
        return;
    int method = get_enum(param, "pool", "MAX AVE STOCHASTIC", POOL_MAX, err);
    if (method == POOL_STOCHASTIC)
        caffe_fail(err, "pool: STOCHASTIC is not supported");

    Window w = {.in = {in->dim[2], in->dim[3]}};
    read_window(param, &w, err);
    size_output(&w, get_enum(param, "round_mode", "CEIL FLOOR", ROUND_CEIL, err) == ROUND_CEIL);
    if (w.out.h < 1 || w.out.w < 1)
        caffe_fail(err, "its %dx%d kernel does not fit its bottom, of shape %s", w.kernel.h,
                   w.kernel.w, shape_text(in).text);

    layer_describe(layer, OP_POOLING)->pooling =
        (Pooling){w, in->dim[0] * in->dim[1], method == POOL_AVE};
    layer->top_shapes[0].dim[2] = w.out.h;
    layer->top_shapes[0].dim[3] = w.out.w;
}

const LayerType pooling_layer = {
    .name = "Pooling",
    .param = "pooling_param",
    .fields = "pool pad pad_h pad_w kernel_size kernel_h kernel_w stride stride_h stride_w "
              "global_pooling round_mode engine",
    .min_bottoms = 1,
    .max_bottoms = 1,
    .set_up = set_up,
    .lower = layer_lower_single,
};
