/* Lets tensors whose lives do not overlap use the same storage. */
#include "net/graph.h"

typedef struct {
    Tensor **owners; /* whose storage holds nothing that is still needed */
    int count;
} Vacancies;

/* Takes the smallest vacant storage that is large enough, if there is any. */
static void move_in(Vacancies *vacant, Tensor *tensor)
{
    int best = -1;
    for (int i = 0; i < vacant->count; i++)
        if (vacant->owners[i]->floats >= tensor->floats &&
            (best < 0 || vacant->owners[i]->floats < vacant->owners[best]->floats))
            best = i;
    if (best >= 0) {
        tensor->owner = vacant->owners[best];
        vacant->owners[best] = vacant->owners[--vacant->count];
    }
}

/* A sum can replace its addend value by value, and so finds its place already in cache. */
static bool replace_addend(const Op *op)
{
    Tensor *addend = (Tensor *)op->addend;
    if (!addend || addend->whole || op->out->whole || !addend->is_transient ||
        addend->last_use != op || addend == tensor_root(op->in) ||
        addend->pitch != op->out->pitch || addend->floats != op->out->floats)
        return false;
    op->out->owner = addend->owner ? addend->owner : addend;
    addend->last_use = NULL;
    return true;
}

void graph_find_lives(Graph *graph)
{
    for (Tensor *tensor = graph->tensors; tensor; tensor = tensor->next)
        tensor->first_write = tensor->last_write = tensor->last_use = NULL;
    for (const Op *op = graph->first; op; op = op->next) {
        Tensor *out = tensor_root(op->out);
        out->first_write = out->first_write ? out->first_write : op;
        out->last_write = op;
        for (int i = 0; i < OP_TENSORS; i++)
            if (op_tensor(op, i))
                tensor_root(op_tensor(op, i))->last_use = op;
    }
}

void graph_share_storage(Graph *graph)
{
    graph_find_lives(graph);

    /* Only what an operation writes is transient, so there are no more owners than operations. */
    Vacancies vacant = {arena_alloc(&graph->arena, (size_t)graph->op_count, sizeof(Tensor *)), 0};
    for (const Op *op = graph->first; op; op = op->next) {
        /* What the rounds fill bit by bit must outlast the other tensors of later rounds. */
        Tensor *out = tensor_root(op->out);
        if (out->is_transient && out->first_write == op && !out->round_step && !replace_addend(op))
            move_in(&vacant, out);
        for (int i = 0; i < OP_TENSORS; i++) {
            Tensor *used = op_tensor(op, i) ? tensor_root(op_tensor(op, i)) : NULL;
            if (used && used->is_transient && used->last_use == op) {
                used->last_use = NULL; /* an operation may name it twice */
                vacant.owners[vacant.count++] = used->owner ? used->owner : used;
            }
        }
    }
}
