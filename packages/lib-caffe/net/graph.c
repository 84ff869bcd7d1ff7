#include "net/graph.h"

Tensor *graph_add_tensor(Graph *graph, const CaffeShape *shape, bool is_weight)
{
    Tensor *tensor = arena_alloc(&graph->arena, 1, sizeof *tensor);
    *tensor = (Tensor){.shape = *shape,
                       .count = caffe_shape_count(shape),
                       .floats = caffe_shape_count(shape),
                       .is_weight = is_weight,
                       .next = graph->tensors};
    graph->tensors = tensor;
    return tensor;
}

Op *graph_add_op(Graph *graph, const Op *original)
{
    Op *op = arena_alloc(&graph->arena, 1, sizeof *op);
    *op = *original;
    *(graph->last ? &graph->last->next : &graph->first) = op;
    graph->last = op;
    graph->op_count++;
    return op;
}

static bool follows_in_place(const Op *op, OpKind kind)
{
    const Op *next = op->next;
    return next && next->kind == kind && next->in == op->out && next->out == op->out;
}

/* Whether the next operation scales and shifts the very channels that this one's weights make. */
static bool can_fold_affine(const Op *op)
{
    if ((op->kind != OP_CONVOLUTION && op->kind != OP_AFFINE) || !follows_in_place(op, OP_AFFINE) ||
        !op->operand->is_weight || !op->next->operand->is_weight)
        return false;

    const Convolution *c = &op->convolution;
    Axes own = op->kind == OP_AFFINE
                   ? op->axes
                   : (Axes){c->batch, c->groups * c->outputs, c->window.out.h * c->window.out.w};
    return own.channels == op->next->axes.channels && own.inner == op->next->axes.inner;
}

/* Each weight belongs to one operation, which may therefore change it. */
static void fold_affine(Op *op, const Op *affine)
{
    size_t each = op->operand->count / affine->operand->count;
    for (size_t channel = 0; channel < affine->operand->count; channel++) {
        float gain = affine->operand->host[channel];
        for (size_t i = 0; i < each; i++)
            op->operand->host[channel * each + i] *= gain;
        if (op->bias)
            op->bias->host[channel] =
                op->bias->host[channel] * gain + (affine->bias ? affine->bias->host[channel] : 0);
    }
    if (!op->bias)
        op->bias = affine->bias;
}

void graph_drop_next(Graph *graph, Op *op)
{
    op->next = op->next->next;
    if (!op->next)
        graph->last = op;
    graph->op_count--;
}

void graph_fuse_relu(Graph *graph, Op *op)
{
    if (follows_in_place(op, OP_RELU)) {
        op->negative_slope = op->next->negative_slope;
        graph_drop_next(graph, op);
    }
}

void graph_fuse(Graph *graph)
{
    for (Op *op = graph->first; op; op = op->next) {
        for (; can_fold_affine(op); graph_drop_next(graph, op))
            fold_affine(op, op->next);
        if (op->kind == OP_CONVOLUTION || op->kind == OP_DENSE || op->kind == OP_AFFINE)
            graph_fuse_relu(graph, op);
    }
}
