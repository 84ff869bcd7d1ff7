/*
 * A net's first layers have large blobs and few weights. A batch goes through them in rounds of an
 * image for each thread, so that the blobs stay in cache; the later layers take it all at once.
 */
#include "native/native.h"

/*
 * The last operation of the run that gains most from rounds, or NULL if none gains. A value kept in
 * cache counts as much as a weight that is read again.
 */
static const Op *last_in_rounds(const Graph *graph, int batch, int rounds)
{
    const Op *last = NULL;
    double gain = 0, best = 0;
    for (const Op *op = graph->first;
         op && op->routine && op->routine != &native_narrow && op->images == batch; op = op->next) {
        if (op->out->is_transient)
            gain += (double)op->out->count;
        if (op->kind == OP_CONVOLUTION)
            gain -= (double)op->operand->count * rounds;
        if (gain > best) {
            best = gain;
            last = op;
        }
    }
    return last;
}

static void step_through(Tensor *tensor, int rounds)
{
    size_t channels = (size_t)tensor->shape.dim[1];
    size_t values = tensor->pitch ? tensor->count / channels * tensor->pitch : tensor->count;
    tensor->round_step = values / (size_t)rounds;
}

/* What lives and dies within a round needs room for one round only. */
static void size_tensors(Graph *graph, const Op *last, int rounds)
{
    graph_find_lives(graph);
    for (const Op *op = graph->first; op != last->next; op = op->next)
        for (int i = 0; i < OP_TENSORS; i++)
            if (op_tensor(op, i) && !op_tensor(op, i)->is_weight)
                step_through(tensor_root(op_tensor(op, i)), rounds);

    for (const Op *op = graph->first; op != last->next; op = op->next) {
        for (int i = 0; i < OP_TENSORS; i++) {
            Tensor *used = op_tensor(op, i) ? tensor_root(op_tensor(op, i)) : NULL;
            if (used && used->is_transient && used->last_use == op) {
                used->floats -= used->round_step * (size_t)(rounds - 1);
                used->round_step = 0;
            }
        }
    }
}

void native_plan_rounds(Graph *graph, int threads)
{
    if (!graph->first)
        return;
    int batch = graph->first->images, images = threads;
    while (images < batch && batch % images)
        images++;
    const Op *last = images < batch ? last_in_rounds(graph, batch, batch / images) : NULL;
    if (!last)
        return;

    graph->rounds = batch / images;
    size_tensors(graph, last, graph->rounds);
    for (Op *op = graph->first; op != last->next; op = op->next) {
        op->images = images;
        if (op->kind == OP_CONVOLUTION)
            op->convolution.batch = images;
        graph->round_ops++;
    }
}
