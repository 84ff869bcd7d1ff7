/*
 * Chooses each operation's routine, and with it the layout of each tensor: the one in which it is
 * first written. Where a routine needs the other layout, or padding, a step is put in that makes
 * it, and whose time is that layer's.
 */
#include "native/native.h"
#include "native/vector.h"

enum {
    FEW_CHANNELS = 8,
    /* Pixels a multiple of this apart would crowd into a few sets of the cache. */
    CROWDED = 128,
    SKEW = 16,
};

typedef struct {
    Graph *graph;
    CaffeError *err;
} Builder;

static void put_channels_last(Tensor *tensor)
{
    int channels = tensor->shape.dim[1];
    bool skewed = channels % CROWDED == 0 && tensor->count < CAFFE_MAX_ELEMENTS / 2;
    tensor->pitch = channels + (skewed ? SKEW : 0);
    /* A pixel's last vector may be read whole. */
    tensor->floats = tensor->count / (size_t)channels * (size_t)tensor->pitch + LANES;
}

static Tensor *add_temporary(Builder *b, const CaffeShape *shape, bool channels_last)
{
    Tensor *tensor = graph_add_tensor(b->graph, shape, false);
    tensor->is_transient = true;
    if (channels_last)
        put_channels_last(tensor);
    return tensor;
}

static void add_step(Builder *b, const Op *served, const HostRoutine *routine, const Tensor *in,
                     Tensor *out)
{
    Op step = {.kind = OP_COPY,
               .layer = served->layer,
               .layer_name = served->layer_name,
               .in = in,
               .out = out,
               .routine = routine,
               .images = served->images};
    if (served->kind == OP_CONVOLUTION)
        step.convolution = served->convolution;
    graph_add_op(b->graph, &step);
}

static const Tensor *in_layout(Builder *b, const Op *op, const Tensor *tensor, bool channels_last)
{
    if (!tensor || tensor->is_weight || (tensor->pitch > 0) == channels_last)
        return tensor;
    Tensor *copy = add_temporary(b, &tensor->shape, channels_last);
    add_step(b, op, &native_reorder, tensor, copy);
    b->graph->last->images = tensor->shape.dim[0];
    return copy;
}

static CaffeShape input_shape(const Convolution *c)
{
    return (CaffeShape){4, {c->batch, c->groups * c->inputs, c->window.in.h, c->window.in.w}};
}

static void pad_first(Builder *b, Op *op)
{
    Convolution padded = op->convolution;
    padded.window.in = padded_size(&padded.window);
    padded.window.pad = (Extent){0, 0};

    CaffeShape shape = input_shape(&padded);
    Tensor *copy = add_temporary(b, &shape, op->in->pitch);
    add_step(b, op, &native_pad, op->in, copy);
    op->in = copy;
    op->convolution = padded;
}

static void fold_first(Builder *b, Op *op)
{
    Convolution c = native_folded(&op->convolution);
    CaffeShape shape = input_shape(&c);
    CaffeShape filters = {4,
                          {c.groups * c.outputs, c.inputs, c.window.kernel.h, c.window.kernel.w}};
    Tensor *copy = add_temporary(b, &shape, true);
    Tensor *weights = graph_add_tensor(b->graph, &filters, true);

    weights->host = arena_floats(&b->graph->arena, weights->count, b->err);
    if (weights->host)
        native_fold_weights(&op->convolution, op->operand->host, weights->host);
    add_step(b, op, &native_fold, in_layout(b, op, op->in, false), copy);
    op->in = copy;
    op->operand = weights;
    op->convolution = c;
}

static const HostRoutine *way_to_convolve(const Convolution *c)
{
    if (c->inputs == 1 && c->outputs == 1 && c->groups >= LANES)
        return &native_depthwise;
    if (c->outputs <= 2 && c->window.stride.w <= 2)
        return &native_narrow;
    if (native_strassen_pays(c))
        return &native_strassen;
    return native_winograd_pays(c) ? &native_winograd : &native_direct;
}

static void add_convolution(Builder *b, Op op)
{
    const Window *w = &op.convolution.window;
    op.routine = way_to_convolve(&op.convolution);
    bool direct = op.routine == &native_direct, planes = op.routine == &native_narrow;

    if (op.routine == &native_winograd && w->stride.h > 1)
        fold_first(b, &op);
    else if (!direct || op.in->shape.dim[1] >= FEW_CHANNELS)
        op.in = in_layout(b, &op, op.in, !planes);
    if (direct && (w->pad.h || w->pad.w))
        pad_first(b, &op);
    if (!planes)
        put_channels_last(op.out);
    graph_add_op(b->graph, &op);
}

static bool has_same_pixels(const CaffeShape *a, const CaffeShape *b)
{
    return a->dim[0] == b->dim[0] && a->dim[2] == b->dim[2] && a->dim[3] == b->dim[3];
}

/* NULL if the operation can only be done on planes. */
static const HostRoutine *channels_last_routine(const Op *op)
{
    const CaffeShape *shape = &op->in->shape;
    if (shape->rank != 4 || op->out->shape.rank != 4)
        return NULL;

    switch (op->kind) {
    case OP_POOLING:
        return shape->dim[1] >= LANES ? &native_pooling : NULL;
    case OP_LRN:
        return op->lrn.plane_radius ? NULL : &native_lrn;
    case OP_AFFINE:
    case OP_PRELU:
        return op->operand->is_weight && op->axes.channels == shape->dim[1] &&
                       op->axes.inner == plane_size(op->in)
                   ? &native_by_channel
                   : NULL;
    case OP_RELU:
    case OP_SIGMOID:
    case OP_TANH:
    case OP_COMBINE:
        return &native_by_value;
    case OP_COPY:
        return has_same_pixels(shape, &op->out->shape) ? &native_copy : NULL;
    default:
        return NULL;
    }
}

/* An operation stays in the layout that it finds. `continues` means that its output has one. */
static void add_other(Builder *b, Op op, bool continues)
{
    Tensor *out = op.out;
    op.routine = (continues ? out : op.in)->pitch ? channels_last_routine(&op) : NULL;
    bool channels_last = op.routine;

    op.in = in_layout(b, &op, op.in, channels_last);
    op.operand = in_layout(b, &op, op.operand, channels_last);
    if (channels_last)
        put_channels_last(out);
    else if (out->pitch)
        op.out = (Tensor *)op.in; /* it works in place, so on the copy */
    graph_add_op(b->graph, &op);
    if (op.out != out)
        add_step(b, &op, &native_reorder, op.out, out);
}

bool native_lay_out(Graph *graph, CaffeError *err)
{
    Builder b = {graph, err};
    Op *op = graph->first;
    graph->first = graph->last = NULL;
    graph->op_count = 0;

    for (const Op *previous = NULL; op && !err->status; previous = op, op = op->next) {
        Op copy = *op;
        copy.next = NULL;
        copy.images = op->out->shape.dim[0];
        if (op->kind == OP_CONVOLUTION)
            add_convolution(&b, copy);
        else
            add_other(&b, copy, previous && previous->out == op->out);
    }
    return !err->status;
}
