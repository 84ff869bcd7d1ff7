/* The table of layer types, and the helpers they share. */
#include "layers/layer.h"

#include "base/util.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const LayerType *const types[] = {
    &batch_norm_layer, &concat_layer,        &convolution_layer, &dropout_layer, &eltwise_layer,
    &flatten_layer,    &inner_product_layer, &input_layer,       &lrn_layer,     &pooling_layer,
    &prelu_layer,      &relu_layer,          &scale_layer,       &sigmoid_layer, &softmax_layer,
    &split_layer,      &tanh_layer,
};

/* After the first six come fields that only training uses. */
static const char common_fields[] =
    "name type bottom top include exclude phase param loss_weight propagate_down blobs_lr "
    "weight_decay blob_share_mode transform_param loss_param";

const LayerType *layer_type_find(const LayerDefinition *definition, CaffeError *err)
{
    for (int i = 0; i < COUNT_OF(types); i++)
        if (!strcmp(types[i]->name, definition->type))
            return types[i];

    char known[512];
    size_t used = 0;
    for (int i = 0; i < COUNT_OF(types) && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, " %s", types[i]->name);
    caffe_fail(err, "unknown layer type '%s' (known:%s)", definition->type, known);
    return NULL;
}

static bool is_layer_field(const char *name)
{
    for (int i = 0; i < COUNT_OF(types); i++)
        if (types[i]->param && !strcmp(types[i]->param, name))
            return true;
    return word_index(common_fields, name) >= 0;
}

const Field *layer_param(const LayerType *type, const Field *message, CaffeError *err)
{
    for (const Field *field = message->children; field; field = field->next)
        if (!is_layer_field(field->name))
            caffe_fail(err, "line %d: unknown field '%s'", field->line, field->name);

    const Field *param = type->param ? get_message(message, type->param, err) : NULL;
    fields_check(param, type->fields, err);
    return param;
}

Op *layer_describe(Layer *layer, OpKind kind)
{
    layer->op =
        (Op){.kind = kind, .layer = layer->index, .layer_name = layer->name, .negative_slope = 1};
    return &layer->op;
}

Op *layer_emit(Layer *layer, const Tensor *in, Tensor *out)
{
    Op *op = graph_add_op(layer->graph, &layer->op);
    op->in = in;
    op->out = out;
    return op;
}

void layer_lower_single(Layer *layer, CaffeError *err)
{
    (void)err;
    layer_emit(layer, layer->bottoms[0], layer->tops[0]);
}

Tensor *layer_add_weight(Layer *layer, CaffeShape shape, Seeding seeding, CaffeError *err)
{
    if (!shape_check(&shape, "a weight blob", err))
        return NULL;
    Tensor *tensor = graph_add_tensor(layer->graph, &shape, true);
    layer->weights[layer->weight_count++] = (Weight){tensor, seeding};
    return tensor;
}

void layer_add_filters(Layer *layer, const Field *param, CaffeShape shape, int fan_in,
                       CaffeError *err)
{
    /* A variance of 2 / fan_in keeps the signal's size through any number of ReLU layers. */
    layer->op.operand = layer_add_weight(layer, shape, (Seeding){0, sqrtf(6.0F / fan_in)}, err);
    if (get_bool(param, "bias_term", true, err))
        layer->op.bias =
            layer_add_weight(layer, (CaffeShape){1, {shape.dim[0]}}, (Seeding){0, 0.1F}, err);
}

int layer_num_output(const Field *param, CaffeError *err)
{
    if (!field_first(param, "num_output"))
        caffe_fail(err, "it needs a num_output");
    return get_int(param, "num_output", 1, 1, CAFFE_MAX_ELEMENTS, err);
}

int layer_axis(const Layer *layer, const Field *param, const char *name, int fallback,
               CaffeError *err)
{
    const CaffeShape *shape = &layer->bottoms[0]->shape;
    int axis = get_int(param, name, fallback, -CAFFE_MAX_AXES, CAFFE_MAX_AXES, err);
    if (axis >= -shape->rank && axis < shape->rank)
        return axis < 0 ? axis + shape->rank : axis;
    caffe_fail(err, "its bottom has shape %s, with no axis %d", shape_text(shape).text, axis);
    return 0;
}

Axes layer_axes(const Layer *layer, int first, int end)
{
    const CaffeShape *shape = &layer->bottoms[0]->shape;
    return (Axes){shape_span(shape, 0, first), shape_span(shape, first, end),
                  shape_span(shape, end, shape->rank)};
}

bool layer_needs_images(const Layer *layer, CaffeError *err)
{
    const CaffeShape *shape = &layer->bottoms[0]->shape;
    return shape->rank == 4 || caffe_fail(err, "its bottom has shape %s, but %s needs 4 axes",
                                          shape_text(shape).text, layer->type->name);
}

static const Field *one_axis(const Field *param, const char *prefix, char axis, CaffeError *err)
{
    char name[32];
    snprintf(name, sizeof name, "%s_%c", prefix, axis);
    return field_only(param, name, err);
}

Extent layer_extent(const Field *param, const char *name, const char *prefix, int fallback,
                    CaffeError *err)
{
    const Field *h = one_axis(param, prefix, 'h', err), *w = one_axis(param, prefix, 'w', err);
    const Field *both = field_first(param, name), *second = field_next(both);
    int low = !strcmp(name, "pad") ? 0 : 1;

    if (both && (h || w))
        caffe_fail(err, "line %d: give %s, or %s_h and %s_w, but not both", both->line, name,
                   prefix, prefix);
    else if (low && !h != !w)
        caffe_fail(err, "%s_h and %s_w go together", prefix, prefix);
    else if (second && field_next(second))
        caffe_fail(err, "line %d: %s has more than two values", second->line, name);
    else if (!both && !h && fallback < low)
        caffe_fail(err, "it needs a %s", name);

    if (both) {
        h = both;
        w = second ? second : both;
    }
    fallback = max_int(fallback, low);
    Extent extent = {.h = as_int(h, fallback, low, MAX_WINDOW, err)};
    extent.w = as_int(w, fallback, low, MAX_WINDOW, err);
    return extent;
}
