/* ReLU, PReLU, Sigmoid, TanH and Eltwise. */
#include "layers/layer.h"

#define ACTIVATION .min_bottoms = 1, .max_bottoms = 1, .in_place = true, .lower = layer_lower_single

static void set_up_relu(Layer *layer, const Field *param, CaffeError *err)
{
    layer_describe(layer, OP_RELU)->negative_slope = get_float(param, "negative_slope", 0, err);
}

const LayerType relu_layer = {.name = "ReLU",
                              .param = "relu_param",
                              .fields = "negative_slope engine",
                              .set_up = set_up_relu,
                              ACTIVATION};

static void set_up_prelu(Layer *layer, const Field *param, CaffeError *err)
{
    int axis = layer_axis(layer, NULL, "axis", 1, err);
    bool shared = get_bool(param, "channel_shared", false, err);
    Op *op = layer_describe(layer, OP_PRELU);

    op->axes = layer_axes(layer, axis, shared ? axis : axis + 1);
    op->operand =
        layer_add_weight(layer, (CaffeShape){1, {op->axes.channels}}, (Seeding){0.25F, 0.1F}, err);
}

const LayerType prelu_layer = {.name = "PReLU",
                               .param = "prelu_param",
                               .fields = "channel_shared filler",
                               .set_up = set_up_prelu,
                               ACTIVATION};

static void set_up_squash(Layer *layer, const Field *param, CaffeError *err)
{
    (void)param, (void)err;
    layer_describe(layer, layer->type == &tanh_layer ? OP_TANH : OP_SIGMOID);
}

const LayerType sigmoid_layer = {.name = "Sigmoid",
                                 .param = "sigmoid_param",
                                 .fields = "engine",
                                 .set_up = set_up_squash,
                                 ACTIVATION};

const LayerType tanh_layer = {
    .name = "TanH", .param = "tanh_param", .fields = "engine", .set_up = set_up_squash, ACTIVATION};

static void set_up_eltwise(Layer *layer, const Field *param, CaffeError *err)
{
    CombineKind kind = (CombineKind)get_enum(param, "operation", "PROD SUM MAX", COMBINE_SUM, err);
    const Field *coeff = field_first(param, "coeff");
    if (coeff && (kind != COMBINE_SUM || field_count(param, "coeff") != layer->bottom_count))
        caffe_fail(err, "line %d: coeff needs operation SUM and one value for each bottom",
                   coeff->line);

    float *factors = arena_alloc(&layer->graph->arena, (size_t)layer->bottom_count, sizeof(float));
    for (int i = 0; i < layer->bottom_count; i++, coeff = field_next(coeff)) {
        factors[i] = as_float(coeff, 1, err);
        if (!shape_equal(&layer->bottoms[i]->shape, &layer->top_shapes[0]))
            caffe_fail(err, "its bottoms have different shapes, %s and %s",
                       shape_text(&layer->top_shapes[0]).text,
                       shape_text(&layer->bottoms[i]->shape).text);
    }
    layer->state = factors;
    layer_describe(layer, OP_COMBINE)->combine.kind = kind;
}

/* The first two bottoms make the top, and each later one is combined with the top. */
static void lower_eltwise(Layer *layer, CaffeError *err)
{
    (void)err;
    const float *factors = layer->state;
    for (int i = 1; i < layer->bottom_count; i++) {
        Op *op = layer_emit(layer, i == 1 ? layer->bottoms[0] : layer->tops[0], layer->tops[0]);
        op->operand = layer->bottoms[i];
        op->combine.in_factor = i == 1 ? factors[0] : 1;
        op->combine.operand_factor = factors[i];
    }
}

const LayerType eltwise_layer = {
    .name = "Eltwise",
    .param = "eltwise_param",
    .fields = "operation coeff stable_prod_grad",
    .min_bottoms = 2,
    .max_bottoms = MAX_LINKS,
    .set_up = set_up_eltwise,
    .lower = lower_eltwise,
};
