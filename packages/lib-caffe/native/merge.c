/* Leaves out the sums and the copies that the producers of their inputs can do as they write. */
#include "native/native.h"

/* The convolution's own result is then never stored, so nothing else may want it. */
static void merge_sum(Graph *graph, Op *op)
{
    const Op *sum = op->next;
    if ((op->routine != &native_direct && op->routine != &native_strassen) ||
        op->negative_slope != 1 || !op->out->is_transient || !sum || sum->kind != OP_COMBINE ||
        sum->routine != &native_by_value || sum->combine.kind != COMBINE_SUM ||
        sum->combine.in_factor != 1 || sum->combine.operand_factor != 1 ||
        (sum->in == op->out) == (sum->operand == op->out) || op->out->last_use != sum)
        return;

    op->addend = sum->in == op->out ? sum->operand : sum->in;
    op->out->floats = 0;
    op->out = sum->out;
    graph_drop_next(graph, op);
    graph_fuse_relu(graph, op);
}

/* The two would be one in memory, so neither may change after the copying layer. */
static bool can_write_in_place_of(const Op *copy)
{
    return copy->routine == &native_copy && !copy->in->whole &&
           copy->in->last_write->layer <= copy->layer &&
           copy->out->last_write->layer == copy->layer;
}

static void merge_copy(Graph *graph, Op *before)
{
    const Op *copy = before->next;
    Tensor *part = (Tensor *)copy->in;
    part->whole = copy->out;
    part->offset = copy->copy.offset / plane_size(part);
    graph_drop_next(graph, before);
}

/* A concatenation may be part of another. Each part is pointed at the outermost. */
static void settle_part(Tensor *part)
{
    for (; part->whole->whole; part->whole = part->whole->whole)
        part->offset += part->whole->offset;
    part->pitch = part->whole->pitch;
    part->whole->is_transient &= part->is_transient;
}

void native_merge(Graph *graph)
{
    graph_find_lives(graph);
    for (Op *op = graph->first; op; op = op->next)
        merge_sum(graph, op);
    graph_find_lives(graph);
    for (Op *op = graph->first; op; op = op->next)
        while (op->next && can_write_in_place_of(op->next))
            merge_copy(graph, op);
    for (Tensor *tensor = graph->tensors; tensor; tensor = tensor->next)
        if (tensor->whole)
            settle_part(tensor);
}
