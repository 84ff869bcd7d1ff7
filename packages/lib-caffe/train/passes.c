/* Runs a trainer's nodes forwards and backwards, and updates its weights. */
#include "train/trainer.h"

#include <caffe/profile.h>

#include <math.h>

/* A dead unit's history decays for ever, and denormal numbers are slow on many CPUs. */
#define SMALLEST_HISTORY 1e-30F

static CaffeArray array_of(const Value *value)
{
    return (CaffeArray){value->tensor.host, value->gradient, value->tensor.count};
}

CaffeArray caffe_trainer_blob(const CaffeTrainer *trainer, int blob)
{
    return array_of(trainer->blobs[blob]);
}

int caffe_trainer_weight_count(const CaffeTrainer *trainer)
{
    return trainer->weight_count;
}

CaffeArray caffe_trainer_weight(const CaffeTrainer *trainer, int index)
{
    return array_of(trainer->weights[index]);
}

static void run_forward(const Node *node)
{
    if (node->rule->forward)
        node->rule->forward(&node->step);
    else
        node->rule->inference->run(&node->step.op, WHOLE, node->step.scratch);
}

void caffe_trainer_forward(CaffeTrainer *trainer)
{
    for (int i = 0; i < trainer->node_count; i++)
        run_forward(&trainer->nodes[i]);
}

void caffe_trainer_profile_forward(CaffeTrainer *trainer, double *seconds)
{
    double start = caffe_now();
    for (int i = 0; i < trainer->node_count; i++) {
        run_forward(&trainer->nodes[i]);
        double end = caffe_now();
        seconds[trainer->nodes[i].step.op.layer] += end - start;
        start = end;
    }
}

/* Going backwards, a value's last reader is the first to add to its gradient. */
static void clear_if_first(const Value *value, int node)
{
    if (value && value->gradient && value->last_reader == node)
        host_fill(value->gradient, value->tensor.count, 0);
}

void caffe_trainer_backward(CaffeTrainer *trainer)
{
    double start = caffe_now();
    for (int i = trainer->node_count - 1; i >= 0; i--) {
        Node *node = &trainer->nodes[i];
        if (!node->step.of_out)
            continue;
        clear_if_first(node->reads[0], i);
        clear_if_first(node->reads[1], i);
        node->rule->backward(&node->step);

        double end = caffe_now();
        node->backward_seconds = end - start;
        start = end;
    }
}

void caffe_trainer_add_backward_times(const CaffeTrainer *trainer, double *seconds)
{
    for (const Node *node = trainer->nodes; node < trainer->nodes + trainer->node_count; node++)
        seconds[node->step.op.layer] += node->backward_seconds;
}

static void descend(const Value *weight, float rate, float momentum)
{
    float *restrict values = weight->tensor.host, *restrict history = weight->history;
    const float *gradient = weight->gradient;
    for (size_t i = 0, count = weight->tensor.count; i < count; i++) {
        float change = momentum * history[i] + rate * gradient[i];
        history[i] = fabsf(change) < SMALLEST_HISTORY ? 0 : change;
        values[i] -= change;
    }
}

bool caffe_trainer_update(CaffeTrainer *trainer, float rate, float momentum, CaffeError *err)
{
    for (int i = 0; i < trainer->weight_count; i++) {
        Value *weight = trainer->weights[i];
        if (!weight->history) {
            weight->history = arena_floats(&trainer->arena, weight->tensor.count, err);
            if (!weight->history)
                return false;
            host_fill(weight->history, weight->tensor.count, 0);
        }
        descend(weight, rate, momentum);
    }
    return true;
}
