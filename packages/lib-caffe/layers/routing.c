/* The layers that only move data: Input, Concat, Flatten, Split and, at test time, Dropout. */
#include "layers/layer.h"

static void read_shape(const Field *message, CaffeShape *shape, CaffeError *err)
{
    int rank = field_count(message, "dim");
    fields_check(message, "dim", err);
    if (rank < 1 || rank > CAFFE_MAX_AXES) {
        caffe_fail(err, "a shape has %d axes, outside the limit of 1 to %d", rank, CAFFE_MAX_AXES);
        return;
    }
    for (const Field *dim = field_first(message, "dim"); dim; dim = field_next(dim))
        shape->dim[shape->rank++] = as_int(dim, 1, 1, CAFFE_MAX_ELEMENTS, err);
}

static void set_up_input(Layer *layer, const Field *param, CaffeError *err)
{
    int shapes = field_count(param, "shape");
    if (shapes != 1 && shapes != layer->top_count)
        caffe_fail(err, "its input_param needs one shape, or one for each top");

    const Field *shape = field_first(param, "shape");
    for (int i = 0; i < layer->top_count && !err->status; i++) {
        if (i >= shapes)
            layer->top_shapes[i] = layer->top_shapes[0];
        else
            read_shape(as_message(shape, err), &layer->top_shapes[i], err);
        shape = field_next(shape);
    }
}

const LayerType input_layer = {
    .name = "Input",
    .param = "input_param",
    .fields = "shape",
    .many_tops = true,
    .set_up = set_up_input,
};

static void set_up_concat(Layer *layer, const Field *param, CaffeError *err)
{
    const char *name = field_first(param, "concat_dim") ? "concat_dim" : "axis";
    int axis = layer_axis(layer, param, name, 1, err);
    CaffeShape *out = &layer->top_shapes[0];

    for (int i = 1; i < layer->bottom_count && shape_check(out, "its top", err); i++) {
        const CaffeShape *next = &layer->bottoms[i]->shape;
        CaffeShape resized = *next;
        resized.dim[axis] = out->dim[axis];
        if (!shape_equal(&resized, out))
            caffe_fail(err, "its bottoms, of shapes %s and %s, may differ only on axis %d",
                       shape_text(&layer->bottoms[0]->shape).text, shape_text(next).text, axis);
        else if (next->dim[axis] > CAFFE_MAX_ELEMENTS - out->dim[axis])
            caffe_fail(err, "its top is past the limit of %d elements", CAFFE_MAX_ELEMENTS);
        else
            out->dim[axis] += next->dim[axis];
    }
    layer_describe(layer, OP_COPY)->copy.rows = layer_axes(layer, axis, axis).outer;
}

static void lower_concat(Layer *layer, CaffeError *err)
{
    (void)err;
    Copy *copy = &layer->op.copy;
    copy->out_stride = (int)layer->tops[0]->count / copy->rows;
    for (int i = 0; i < layer->bottom_count; i++) {
        copy->length = (int)layer->bottoms[i]->count / copy->rows;
        layer_emit(layer, layer->bottoms[i], layer->tops[0]);
        copy->offset += copy->length;
    }
}

const LayerType concat_layer = {
    .name = "Concat",
    .param = "concat_param",
    .fields = "axis concat_dim",
    .min_bottoms = 1,
    .max_bottoms = MAX_LINKS,
    .set_up = set_up_concat,
    .lower = lower_concat,
};

static void set_up_copy(Layer *layer, const Field *param, CaffeError *err)
{
    (void)param, (void)err;
    layer_describe(layer, OP_COPY)->copy =
        (Copy){.rows = 1, .length = (int)layer->bottoms[0]->count};
}

static void lower_copy(Layer *layer, CaffeError *err)
{
    (void)err;
    for (int i = 0; i < layer->top_count; i++)
        if (layer->tops[i] != layer->bottoms[0])
            layer_emit(layer, layer->bottoms[0], layer->tops[i]);
}

#define COPIES .min_bottoms = 1, .max_bottoms = 1, .lower = lower_copy

const LayerType split_layer = {.name = "Split", .many_tops = true, .set_up = set_up_copy, COPIES};

const LayerType dropout_layer = {.name = "Dropout",
                                 .param = "dropout_param",
                                 .fields = "dropout_ratio",
                                 .in_place = true,
                                 .set_up = set_up_copy,
                                 COPIES};

static void set_up_flatten(Layer *layer, const Field *param, CaffeError *err)
{
    const CaffeShape *in = &layer->bottoms[0]->shape;
    int first = layer_axis(layer, param, "axis", 1, err);
    int last = layer_axis(layer, param, "end_axis", -1, err);
    if (last < first) {
        caffe_fail(err, "end_axis comes before axis");
        return;
    }

    CaffeShape *out = &layer->top_shapes[0];
    out->rank = first;
    out->dim[out->rank++] = shape_span(in, first, last + 1);
    for (int axis = last + 1; axis < in->rank; axis++)
        out->dim[out->rank++] = in->dim[axis];
    set_up_copy(layer, param, err);
}

const LayerType flatten_layer = {.name = "Flatten",
                                 .param = "flatten_param",
                                 .fields = "axis end_axis",
                                 .set_up = set_up_flatten,
                                 COPIES};
