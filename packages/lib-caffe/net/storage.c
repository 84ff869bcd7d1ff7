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
        if (vacant->owners[i]->count >= tensor->count &&
            (best < 0 || vacant->owners[i]->count < vacant->owners[best]->count))
            best = i;
    if (best >= 0) {
        tensor->owner = vacant->owners[best];
        vacant->owners[best] = vacant->owners[--vacant->count];
    }
}

void graph_share_storage(Graph *graph)
{
    for (const Op *op = graph->first; op; op = op->next) {
        if (!op->out->first_write)
            op->out->first_write = op;
        const Tensor *used[] = {op->in, op->operand, op->out};
        for (int i = 0; i < 3; i++)
            if (used[i])
                ((Tensor *)used[i])->last_use = op;
    }

    /* Only what an operation writes is transient, so there are no more owners than operations. */
    Vacancies vacant = {arena_alloc(&graph->arena, (size_t)graph->op_count, sizeof(Tensor *)), 0};
    for (const Op *op = graph->first; op; op = op->next) {
        if (op->out->is_transient && op->out->first_write == op)
            move_in(&vacant, op->out);
        Tensor *used[] = {(Tensor *)op->in, (Tensor *)op->operand, op->out};
        for (int i = 0; i < 3; i++) {
            if (used[i] && used[i]->is_transient && used[i]->last_use == op) {
                used[i]->last_use = NULL; /* an operation may name it twice */
                vacant.owners[vacant.count++] = used[i]->owner ? used[i]->owner : used[i];
            }
        }
    }
}
