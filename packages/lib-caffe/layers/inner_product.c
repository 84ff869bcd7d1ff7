#include "layers/layer.h"

static void set_up(Layer *layer, const Field *param, CaffeError *err)
{
    int axis = layer_axis(layer, param, "axis", 1, err);
    int outputs = layer_num_output(param, err);
    if (get_bool(param, "transpose", false, err))
        caffe_fail(err, "transpose: true is not supported");

    Axes in = layer_axes(layer, axis, layer->bottoms[0]->shape.rank);
    layer_describe(layer, OP_DENSE)->dense = (Dense){in.outer, in.channels, outputs};
    layer->top_shapes[0].rank = axis + 1;
    layer->top_shapes[0].dim[axis] = outputs;
    layer_add_filters(layer, param, (CaffeShape){2, {outputs, in.channels}}, in.channels, err);
}

const LayerType inner_product_layer = {
    .name = "InnerProduct",
    .param = "inner_product_param",
    .fields = "num_output bias_term axis transpose weight_filler bias_filler",
    .min_bottoms = 1,
    .max_bottoms = 1,
    .set_up = set_up,
    .lower = layer_lower_single,
};
