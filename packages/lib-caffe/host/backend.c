#include "host/host.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Backend base;
    const HostRoutine *routines[OP_KINDS];
    const Graph *graph;
    float *scratch;
    double *op_seconds;
} HostBackend;

static bool allocate_scratch(HostBackend *host, Graph *graph, CaffeError *err)
{
    uint64_t most = 1;
    for (const Op *op = graph->first; op; op = op->next) {
        const HostRoutine *routine = host->routines[op->kind];
        uint64_t floats = routine->scratch_floats ? routine->scratch_floats(op) : 0;
        if (floats > CAFFE_MAX_ELEMENTS)
            return caffe_fail(err,
                              "layer '%s' needs more working space than the limit of %d elements",
                              op->layer_name, CAFFE_MAX_ELEMENTS);
        most = floats > most ? floats : most;
    }
    host->scratch = arena_floats(&graph->arena, (size_t)most, err);
    return host->scratch;
}

static bool load(Backend *backend, Graph *graph, CaffeError *err)
{
    HostBackend *host = (HostBackend *)backend;
    host->graph = graph;
    host->op_seconds = arena_alloc(&graph->arena, (size_t)graph->op_count, sizeof(double));
    for (Tensor *tensor = graph->tensors; tensor && !err->status; tensor = tensor->next)
        if (!tensor->is_weight)
            tensor->host = arena_floats(&graph->arena, tensor->count, err);
    for (Op *op = graph->first; op && !err->status; op = op->next)
        if (host->routines[op->kind]->prepare)
            host->routines[op->kind]->prepare(op, &graph->arena, err);
    return !err->status && allocate_scratch(host, graph, err);
}

static bool write_tensor(Backend *backend, Tensor *tensor, const float *values, CaffeError *err)
{
    (void)backend, (void)err;
    memcpy(tensor->host, values, tensor->count * sizeof *values);
    return true;
}

static bool read_tensor(Backend *backend, const Tensor *tensor, float *values, CaffeError *err)
{
    (void)backend, (void)err;
    memcpy(values, tensor->host, tensor->count * sizeof *values);
    return true;
}

static bool run(Backend *backend, CaffeError *err)
{
    (void)err;
    HostBackend *host = (HostBackend *)backend;
    double *seconds = host->op_seconds, start = caffe_now();
    for (const Op *op = host->graph->first; op; op = op->next) {
        host->routines[op->kind]->run(op, host->scratch);
        double end = caffe_now();
        *seconds++ = end - start;
        start = end;
    }
    return true;
}

static bool add_layer_times(Backend *backend, double *seconds, CaffeError *err)
{
    (void)err;
    const HostBackend *host = (const HostBackend *)backend;
    const double *op_seconds = host->op_seconds;
    for (const Op *op = host->graph->first; op; op = op->next)
        seconds[op->layer] += *op_seconds++;
    return true;
}

static void close_backend(Backend *backend)
{
    free(backend);
}

Backend *host_backend_new(const HostRoutine *convolution, const HostRoutine *dense)
{
    static const BackendCalls calls = {load, write_tensor,    read_tensor,
                                       run,  add_layer_times, close_backend};
    HostBackend *host = checked_calloc(1, sizeof *host);
    *host = (HostBackend){
        .base.calls = &calls,
        .routines =
            {
                [OP_CONVOLUTION] = convolution,
                [OP_DENSE] = dense,
                [OP_POOLING] = &host_pooling,
                [OP_LRN] = &host_lrn,
                [OP_SOFTMAX] = &host_softmax,
                [OP_AFFINE] = &host_affine,
                [OP_RELU] = &host_relu,
                [OP_PRELU] = &host_prelu,
                [OP_SIGMOID] = &host_sigmoid,
                [OP_TANH] = &host_tanh,
                [OP_COMBINE] = &host_combine,
                [OP_COPY] = &host_copy,
            },
    };
    return &host->base;
}
