#include "net/graph.h"

Tensor *graph_add_tensor(Graph *graph, const CaffeShape *shape, bool is_weight)
{
    Tensor *tensor = arena_alloc(&graph->arena, 1, sizeof *tensor);
    *tensor = (Tensor){.shape = *shape,
                       .count = caffe_shape_count(shape),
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

static bool can_absorb(const Op *op, const Op *next)
{
    return (op->kind == OP_CONVOLUTION || op->kind == OP_DENSE) && next && next->kind == OP_RELU &&
           next->in == op->out && next->out == op->out;
}

void graph_fuse(Graph *graph)
{
    for (Op *op = graph->first; op; op = op->next) {
        if (can_absorb(op, op->next)) {
            op->negative_slope = op->next->negative_slope;
            op->next = op->next->next;
            graph->op_count--;
        }
        graph->last = op;
    }
}
