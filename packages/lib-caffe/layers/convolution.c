#include "layers/layer.h"

/* Rounds down. */
static int output_size(int padded, int kernel, int stride, int dilation)
{
    int reach = dilation * (kernel - 1) + 1;
    return padded < reach ? 0 : (padded - reach) / stride + 1;
}

static bool read_window(const CaffeShape *in, const Field *param, Window *w, CaffeError *err)
{
    w->in = (Extent){in->dim[2], in->dim[3]};
    w->kernel = layer_extent(param, "kernel_size", "kernel", 0, err);
    w->stride = layer_extent(param, "stride", "stride", 1, err);
    w->pad = layer_extent(param, "pad", "pad", 0, err);
    w->dilation = layer_extent(param, "dilation", "dilation", 1, err);

    CaffeShape padded = *in;
    padded.dim[2] += 2 * w->pad.h;
    padded.dim[3] += 2 * w->pad.w;
    if (err->status || !shape_check(&padded, "its padded bottom", err))
        return false;

    w->out.h = output_size(padded.dim[2], w->kernel.h, w->stride.h, w->dilation.h);
    w->out.w = output_size(padded.dim[3], w->kernel.w, w->stride.w, w->dilation.w);
    return (w->out.h && w->out.w) ||
           caffe_fail(err, "its %dx%d kernel does not fit its bottom, of shape %s", w->kernel.h,
                      w->kernel.w, shape_text(in).text);
}

static void set_up(Layer *layer, const Field *param, CaffeError *err)
{
    const CaffeShape *in = &layer->bottoms[0]->shape;
    Convolution *conv = &layer_describe(layer, OP_CONVOLUTION)->convolution;
    const Window *w = &conv->window;
    if (!layer_needs_images(layer, err) || !read_window(in, param, &conv->window, err))
        return;
    if (layer_axis(layer, param, "axis", 1, err) != 1)
        caffe_fail(err, "only axis 1 is supported");

    int outputs = layer_num_output(param, err);
    conv->groups = get_int(param, "group", 1, 1, CAFFE_MAX_ELEMENTS, err);
    if (in->dim[1] % conv->groups || outputs % conv->groups)
        caffe_fail(err, "group %d must divide its %d input and %d output channels", conv->groups,
                   in->dim[1], outputs);
    if (err->status)
        return;

    conv->batch = in->dim[0];
    conv->inputs = in->dim[1] / conv->groups;
    conv->outputs = outputs / conv->groups;
    layer->top_shapes[0] = (CaffeShape){4, {conv->batch, outputs, w->out.h, w->out.w}};
    layer_add_filters(layer, param,
                      (CaffeShape){4, {outputs, conv->inputs, w->kernel.h, w->kernel.w}},
                      conv->inputs * w->kernel.h * w->kernel.w, err);
}

const LayerType convolution_layer = {
    .name = "Convolution",
    .param = "convolution_param",
    .fields = "num_output bias_term pad pad_h pad_w kernel_size kernel_h kernel_w stride stride_h "
              "stride_w dilation group axis weight_filler bias_filler engine force_nd_im2col",
    .min_bottoms = 1,
    .max_bottoms = 1,
    .set_up = set_up,
    .lower = layer_lower_single,
};
