/* LRN, Softmax, BatchNorm and Scale. */
#include "layers/layer.h"

#include <math.h>
#include <string.h>

enum { ACROSS_CHANNELS, WITHIN_CHANNEL };
enum { MEAN, VARIANCE, SUM_FACTOR };

static void set_up_lrn(Layer *layer, const Field *param, CaffeError *err)
{
    const int *dim = layer->bottoms[0]->shape.dim;
    int size = get_int(param, "local_size", 5, 1, MAX_WINDOW, err);
    if (size % 2 == 0)
        caffe_fail(err, "local_size must be odd, not %d", size);
    if (!layer_needs_images(layer, err))
        return;

    Lrn *lrn = &layer_describe(layer, OP_LRN)->lrn;
    *lrn = (Lrn){.batch = dim[0], .channels = dim[1], .k = get_float(param, "k", 1, err)};
    lrn->beta = get_float(param, "beta", 0.75F, err);
    lrn->scale = get_float(param, "alpha", 1, err) / (float)size;
    if (get_enum(param, "norm_region", "ACROSS_CHANNELS WITHIN_CHANNEL", ACROSS_CHANNELS, err) ==
        ACROSS_CHANNELS) {
        lrn->plane = (Extent){1, dim[2] * dim[3]}; /* one long row vectorises best */
        lrn->channel_radius = size / 2;
    } else {
        lrn->plane = (Extent){dim[2], dim[3]};
        lrn->plane_radius = size / 2;
        lrn->scale /= (float)size;
        lrn->k = 1; /* Caffe ignores k here */
    }
}

const LayerType lrn_layer = {
    .name = "LRN",
    .param = "lrn_param",
    .fields = "local_size alpha beta k norm_region engine",
    .min_bottoms = 1,
    .max_bottoms = 1,
    .set_up = set_up_lrn,
    .lower = layer_lower_single,
};

static void set_up_softmax(Layer *layer, const Field *param, CaffeError *err)
{
    int axis = layer_axis(layer, param, "axis", 1, err);
    layer_describe(layer, OP_SOFTMAX)->axes = layer_axes(layer, axis, axis + 1);
}

const LayerType softmax_layer = {
    .name = "Softmax",
    .param = "softmax_param",
    .fields = "axis engine",
    .min_bottoms = 1,
    .max_bottoms = 1,
    .in_place = true,
    .set_up = set_up_softmax,
    .lower = layer_lower_single,
};

static void set_up_batch_norm(Layer *layer, const Field *param, CaffeError *err)
{
    if (!get_bool(param, "use_global_stats", true, err))
        caffe_fail(err, "use_global_stats: false is not supported");

    float *epsilon = arena_alloc(&layer->graph->arena, 1, sizeof *epsilon);
    *epsilon = get_float(param, "eps", 1e-5F, err);
    layer->state = epsilon;

    Axes axes = layer_axes(layer, 1, layer->bottoms[0]->shape.rank > 1 ? 2 : 1);
    CaffeShape per_channel = {1, {axes.channels}};
    layer_describe(layer, OP_AFFINE)->axes = axes;
    layer_add_weight(layer, per_channel, (Seeding){0, 0.1F}, err);
    layer_add_weight(layer, per_channel, (Seeding){1.1F, 0.1F}, err);
    layer_add_weight(layer, (CaffeShape){1, {1}}, (Seeding){1, 0}, err);
}

static Tensor *add_derived_weight(Layer *layer, CaffeError *err)
{
    Tensor *tensor = graph_add_tensor(layer->graph, &layer->weights[MEAN].tensor->shape, true);
    tensor->host = arena_floats(&layer->graph->arena, tensor->count, err);
    return tensor;
}

/* The stored statistics are constant, so they become one gain and one offset for each channel. */
static void lower_batch_norm(Layer *layer, CaffeError *err)
{
    Tensor *gain = add_derived_weight(layer, err), *offset = add_derived_weight(layer, err);
    if (err->status)
        return;

    const float *mean = layer->weights[MEAN].tensor->host;
    const float *variance = layer->weights[VARIANCE].tensor->host;
    float sum_factor = layer->weights[SUM_FACTOR].tensor->host[0];
    float factor = sum_factor == 0 ? 0 : 1 / sum_factor, epsilon = *(const float *)layer->state;
    for (size_t c = 0; c < gain->count; c++) {
        gain->host[c] = 1 / sqrtf(variance[c] * factor + epsilon);
        offset->host[c] = -mean[c] * factor * gain->host[c];
    }
    layer->op.operand = gain;
    layer->op.bias = offset;
    layer_lower_single(layer, err);
}

const LayerType batch_norm_layer = {
    .name = "BatchNorm",
    .param = "batch_norm_param",
    .fields = "use_global_stats eps moving_average_fraction",
    .min_bottoms = 1,
    .max_bottoms = 1,
    .in_place = true,
    .set_up = set_up_batch_norm,
    .lower = lower_batch_norm,
};

/* The gain spans some axes of the first bottom. It is a weight, or else the second bottom. */
static void set_up_scale(Layer *layer, const Field *param, CaffeError *err)
{
    const CaffeShape *in = &layer->bottoms[0]->shape;
    const Tensor *given = layer->bottom_count > 1 ? layer->bottoms[1] : NULL;
    int axis = layer_axis(layer, param, "axis", 1, err);
    int rank = given ? given->shape.rank : get_int(param, "num_axes", 1, -1, CAFFE_MAX_AXES, err);

    CaffeShape shape = {.rank = rank < 0 ? in->rank - axis : rank};
    if (axis + shape.rank > in->rank) {
        caffe_fail(err, "%d axes from axis %d do not fit its bottom, of shape %s", shape.rank, axis,
                   shape_text(in).text);
        return;
    }
    memcpy(shape.dim, in->dim + axis, (size_t)shape.rank * sizeof shape.dim[0]);
    if (given && !shape_equal(&given->shape, &shape))
        caffe_fail(err, "its second bottom has shape %s, but needs %s",
                   shape_text(&given->shape).text, shape_text(&shape).text);

    Op *op = layer_describe(layer, OP_AFFINE);
    op->axes = layer_axes(layer, axis, axis + shape.rank);
    op->operand = given ? given : layer_add_weight(layer, shape, (Seeding){0.9F, 0.1F}, err);
    if (get_bool(param, "bias_term", false, err))
        op->bias = layer_add_weight(layer, shape, (Seeding){0, 0.1F}, err);
}

const LayerType scale_layer = {
    .name = "Scale",
    .param = "scale_param",
    .fields = "axis num_axes bias_term filler bias_filler",
    .min_bottoms = 1,
    .max_bottoms = 2,
    .in_place = true,
    .set_up = set_up_scale,
    .lower = layer_lower_single,
};
