#include "host/host.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

/* Handing out less than this takes longer than doing it. */
enum { MIN_SHARED_ELEMENTS = 16 * 1024, MIN_SHARED_PRODUCTS = 256 * 1024 };

typedef struct {
    Backend base;
    const HostProducts *products;
    const HostRoutine *routines[OP_KINDS];
    int threads;
    Team *team;
    Arena arena;
    float **op_scratch, **sgemm_scratch; /* for each thread */
    const Graph *graph;
    double *op_seconds;
    const Op *op; /* the work in hand */
    const Gemm *gemm;
} HostBackend;

static float **allocate_scratch(HostBackend *host, int floats, CaffeError *err)
{
    float **each = arena_alloc(&host->arena, (size_t)host->threads, sizeof *each);
    for (int i = 0; i < host->threads && !err->status; i++)
        each[i] = arena_floats(&host->arena, (uint64_t)max_int(floats, 1), err);
    return each;
}

static bool allocate_op_scratch(HostBackend *host, CaffeError *err)
{
    int most = 0;
    for (const Op *op = host->graph->first; op; op = op->next) {
        const HostRoutine *routine = host->routines[op->kind];
        uint64_t floats = routine->scratch_floats ? routine->scratch_floats(op) : 0;
        if (floats > CAFFE_MAX_ELEMENTS)
            return caffe_fail(err,
                              "layer '%s' needs more working space than the limit of %d elements",
                              op->layer_name, CAFFE_MAX_ELEMENTS);
        most = max_int(most, (int)floats);
    }
    host->op_scratch = allocate_scratch(host, most, err);
    return !err->status;
}

static bool load(Backend *backend, Graph *graph, CaffeError *err)
{
    HostBackend *host = (HostBackend *)backend;
    host->graph = graph;
    host->op_seconds = arena_alloc(&graph->arena, (size_t)graph->op_count, sizeof(double));
    for (Tensor *tensor = graph->tensors; tensor && !err->status; tensor = tensor->next)
        if (!tensor->is_weight && !tensor->owner)
            tensor->host = arena_floats(&graph->arena, tensor->count, err);
    for (Tensor *tensor = graph->tensors; tensor; tensor = tensor->next)
        if (tensor->owner)
            tensor->host = tensor->owner->host;
    for (Op *op = graph->first; op && !err->status; op = op->next)
        if (host->routines[op->kind]->prepare)
            host->routines[op->kind]->prepare(op, &graph->arena, err);
    return !err->status && allocate_op_scratch(host, err);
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

static bool is_large(const Op *op)
{
    int depth = op->kind == OP_CONVOLUTION ? tap_count(&op->convolution)
                : op->kind == OP_DENSE     ? op->dense.inputs
                                           : 0;
    return op->in->count >= MIN_SHARED_ELEMENTS ||
           (uint64_t)op->out->count * depth >= MIN_SHARED_PRODUCTS;
}

static void share(HostBackend *host, TeamJob *job, bool large)
{
    if (host->threads > 1 && large)
        team_run(host->team, job, host);
    else
        job(host, 0, WHOLE);
}

static void run_op_part(void *context, int thread, Part part)
{
    const HostBackend *host = context;
    host->routines[host->op->kind]->run(host->op, part, host->op_scratch[thread]);
}

static void run_sgemm_part(void *context, int thread, Part part)
{
    const HostBackend *host = context;
    host->products->sgemm(host->gemm, part, host->sgemm_scratch[thread]);
}

static void sgemm(Backend *backend, const Gemm *gemm)
{
    HostBackend *host = (HostBackend *)backend;
    host->gemm = gemm;
    share(host, run_sgemm_part, (double)gemm->m * gemm->n * gemm->k >= MIN_SHARED_PRODUCTS);
}

static bool run(Backend *backend, CaffeError *err)
{
    (void)err;
    HostBackend *host = (HostBackend *)backend;
    double *seconds = host->op_seconds, start = caffe_now();
    for (const Op *op = host->graph->first; op; op = op->next) {
        host->op = op;
        share(host, run_op_part, is_large(op));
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
    HostBackend *host = (HostBackend *)backend;
    if (host->team)
        team_free(host->team);
    arena_clear(&host->arena);
    free(host);
}

Backend *host_backend_new(const HostProducts *products, int threads, CaffeError *err)
{
    static const BackendCalls calls = {
        load, write_tensor, read_tensor, run, add_layer_times, close_backend, sgemm};
    HostBackend *host = checked_calloc(1, sizeof *host);
    *host = (HostBackend){
        .base.calls = &calls,
        .products = products,
        .threads = threads,
        .team = team_new(threads, err),
        .routines =
            {
                [OP_CONVOLUTION] = products->convolution,
                [OP_DENSE] = products->dense,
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
    host->sgemm_scratch = allocate_scratch(host, products->sgemm_scratch_floats, err);
    if (!err->status)
        return &host->base;
    close_backend(&host->base);
    return NULL;
}
