/* From a net's operations to a trainer's nodes, each with storage of its own. */
#include "train/trainer.h"

#include "net/net.h"

#include <stdlib.h>

static const Rule *const rules[OP_KINDS] = {
    [OP_CONVOLUTION] = &convolution_rule,
    [OP_DENSE] = &dense_rule,
    [OP_POOLING] = &pooling_rule,
    [OP_LRN] = &lrn_rule,
    [OP_SOFTMAX] = &softmax_rule,
    [OP_AFFINE] = &affine_rule,
    [OP_RELU] = &relu_rule,
    [OP_PRELU] = &prelu_rule,
    [OP_SIGMOID] = &sigmoid_rule,
    [OP_TANH] = &tanh_rule,
    [OP_COMBINE] = &combine_rule,
    [OP_COPY] = &copy_rule,
};

static float *zeros(CaffeTrainer *trainer, size_t count, CaffeError *err)
{
    float *values = err->status ? NULL : arena_floats(&trainer->arena, count, err);
    if (values)
        host_fill(values, count, 0);
    return values;
}

/* No back end will load these tensors, so their `device` is free to hold the latest value. */
static Value *latest(const Tensor *tensor)
{
    return tensor ? tensor->device : NULL;
}

static Value *add_value(CaffeTrainer *trainer, Tensor *tensor, CaffeError *err)
{
    Value *value = arena_alloc(&trainer->arena, 1, sizeof *value);
    *value = (Value){.tensor = *tensor, .last_reader = -1};
    if (!tensor->is_weight)
        value->tensor.host = zeros(trainer, tensor->count, err);
    tensor->device = value;
    return value;
}

static void need_gradient(CaffeTrainer *trainer, Value *value, CaffeError *err)
{
    if (!value->gradient)
        value->gradient = zeros(trainer, value->tensor.count, err);
}

/* A layer may also have weights that it does not use as they are, such as stored statistics. */
static void add_weights(CaffeTrainer *trainer, const Layer *layer, const Op *op, CaffeError *err)
{
    for (int i = 0; i < layer->weight_count; i++) {
        Tensor *tensor = layer->weights[i].tensor;
        if (tensor != op->operand && tensor != op->bias)
            continue;
        trainer->weights[trainer->weight_count++] = add_value(trainer, tensor, err);
        need_gradient(trainer, latest(tensor), err);
    }
}

/* Points the operation at the tensor's latest value, and returns that value's gradient. */
static float *read_latest(CaffeTrainer *trainer, const Tensor **tensor, Value **blob)
{
    Value *value = latest(*tensor);
    if (!value)
        return NULL;
    *tensor = &value->tensor;
    value->last_reader = trainer->node_count;
    if (blob && !value->tensor.is_weight)
        *blob = value;
    return value->gradient;
}

static void add_node(CaffeTrainer *trainer, const Op *op, const Op *previous, CaffeError *err)
{
    Node *node = &trainer->nodes[trainer->node_count];
    Step *step = &node->step;
    node->rule = rules[op->kind];
    step->op = *op;
    step->of_in = read_latest(trainer, &step->op.in, &node->reads[0]);
    step->of_operand = read_latest(trainer, &step->op.operand, &node->reads[1]);
    step->of_bias = read_latest(trainer, &step->op.bias, NULL);

    /* Concat's copies each fill a piece of one value. */
    bool continues =
        op->kind == OP_COPY && previous && previous->layer == op->layer && previous->out == op->out;
    Value *out = continues ? latest(op->out) : add_value(trainer, op->out, err);
    step->op.out = &out->tensor;
    if (step->of_in || step->of_operand || step->of_bias) {
        need_gradient(trainer, out, err);
        step->of_out = out->gradient;
    }
    trainer->node_count++;
}

static uint64_t scratch_floats(const Node *node)
{
    const HostRoutine *inference = node->rule->inference;
    const Op *op = &node->step.op;
    uint64_t own = node->rule->scratch_floats ? node->rule->scratch_floats(op) : 0;
    uint64_t borrowed = inference && inference->scratch_floats ? inference->scratch_floats(op) : 0;
    return own > borrowed ? own : borrowed;
}

static bool equip_nodes(CaffeTrainer *trainer, Backend *backend, CaffeError *err)
{
    uint64_t most = 1;
    for (int i = 0; i < trainer->node_count; i++) {
        uint64_t floats = scratch_floats(&trainer->nodes[i]);
        if (floats > CAFFE_MAX_ELEMENTS)
            return caffe_fail(err, "training layer '%s' needs over %d elements of working space",
                              trainer->nodes[i].step.op.layer_name, CAFFE_MAX_ELEMENTS);
        most = floats > most ? floats : most;
    }

    float *scratch = zeros(trainer, (size_t)most, err);
    for (int i = 0; i < trainer->node_count; i++) {
        trainer->nodes[i].step.backend = backend;
        trainer->nodes[i].step.scratch = scratch;
    }
    return scratch;
}

static bool build(CaffeTrainer *trainer, CaffeNet *net, bool to_inputs, CaffeError *err)
{
    size_t ops = (size_t)net->graph.op_count;
    trainer->nodes = arena_alloc(&trainer->arena, ops, sizeof(Node));
    trainer->weights = arena_alloc(&trainer->arena, 2 * ops, sizeof(Value *));
    trainer->blobs = arena_alloc(&trainer->arena, (size_t)net->blob_count, sizeof(Value *));
    for (int i = 0; i < net->blob_count; i++) {
        if (net->blobs[i].is_input)
            trainer->blobs[i] = add_value(trainer, net->blobs[i].tensor, err);
        if (net->blobs[i].is_input && to_inputs)
            need_gradient(trainer, trainer->blobs[i], err);
    }
    for (const Op *op = net->graph.first, *previous = NULL; op; previous = op, op = op->next) {
        add_weights(trainer, &net->layers[op->layer], op, err);
        add_node(trainer, op, previous, err);
    }
    for (int i = 0; i < net->blob_count; i++)
        if (!trainer->blobs[i])
            trainer->blobs[i] = latest(net->blobs[i].tensor);
    return !err->status && equip_nodes(trainer, net->backend, err);
}

static bool lower(CaffeNet *net, CaffeError *err)
{
    if (!net->backend || !net->has_weights || net->graph.first)
        return caffe_fail(err, "a trainer needs a net with a back end and weights, not yet in use");
    if (!net->backend->calls->sgemm)
        return caffe_unavailable(err, "backward passes run only on the CPU back ends");
    return net_lower_layers(net, err);
}

CaffeTrainer *caffe_trainer_new(CaffeNet *net, bool to_inputs, CaffeError *err)
{
    if (!lower(net, err))
        return NULL;

    CaffeTrainer *trainer = checked_calloc(1, sizeof *trainer);
    bool built = build(trainer, net, to_inputs, err);
    for (Tensor *tensor = net->graph.tensors; tensor; tensor = tensor->next)
        tensor->device = NULL;
    if (built)
        return trainer;
    caffe_trainer_free(trainer);
    return NULL;
}

void caffe_trainer_free(CaffeTrainer *trainer)
{
    if (trainer)
        arena_clear(&trainer->arena);
    free(trainer);
}
