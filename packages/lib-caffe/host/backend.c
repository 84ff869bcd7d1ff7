#include "host/host.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

/* Handing out less than this takes longer than doing it. */
enum { MIN_SHARED_ELEMENTS = 16 * 1024, MIN_SHARED_PRODUCTS = 256 * 1024 };

typedef struct {
    Backend base;
    const HostProducts *products;
    int threads;
    Team *team;
    Arena arena;
    float **op_scratch, **sgemm_scratch; /* for each thread */
    const Graph *graph;
    double *op_seconds;
    const Op *op; /* the work in hand */
    const Gemm *gemm;
} HostBackend;

const HostRoutine *const host_routines[OP_KINDS] = {
    [OP_POOLING] = &host_pooling, [OP_LRN] = &host_lrn,   [OP_SOFTMAX] = &host_softmax,
    [OP_AFFINE] = &host_affine,   [OP_RELU] = &host_relu, [OP_PRELU] = &host_prelu,
    [OP_SIGMOID] = &host_sigmoid, [OP_TANH] = &host_tanh, [OP_COMBINE] = &host_combine,
    [OP_COPY] = &host_copy,
};

static const HostRoutine *usual_routine(const HostProducts *products, OpKind kind)
{
    return kind == OP_CONVOLUTION ? products->convolution
           : kind == OP_DENSE     ? products->dense
                                  : host_routines[kind];
}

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
        uint64_t floats = op->routine->scratch_floats ? op->routine->scratch_floats(op) : 0;
        if (floats > CAFFE_MAX_ELEMENTS)
            return caffe_fail(err,
                              "layer '%s' needs more working space than the limit of %d elements",
                              op->layer_name, CAFFE_MAX_ELEMENTS);
        most = max_int(most, (int)floats);
    }
    host->op_scratch = allocate_scratch(host, most, err);
    return !err->status;
}

static bool allocate_tensors(Graph *graph, CaffeError *err)
{
    graph_share_storage(graph);
    for (Tensor *tensor = graph->tensors; tensor && !err->status; tensor = tensor->next)
        if (!tensor->is_weight && !tensor->owner && !tensor->whole && tensor->floats)
            tensor->host = arena_floats(&graph->arena, tensor->floats, err);
    for (Tensor *tensor = graph->tensors; tensor && !err->status; tensor = tensor->next) {
        const Tensor *root = tensor_root(tensor);
        if (tensor->owner || tensor->whole)
            tensor->host = (root->owner ? root->owner : root)->host + tensor->offset;
    }
    return !err->status;
}

static bool load(Backend *backend, Graph *graph, CaffeError *err)
{
    HostBackend *host = (HostBackend *)backend;
    if ((host->products->rewrite && !host->products->rewrite(graph, host->threads, err)) ||
        !allocate_tensors(graph, err))
        return false;

    host->graph = graph;
    host->op_seconds = arena_alloc(&graph->arena, (size_t)graph->op_count, sizeof(double));
    for (Op *op = graph->first; op && !err->status; op = op->next) {
        if (!op->routine)
            op->routine = usual_routine(host->products, op->kind);
        if (op->routine->prepare)
            op->routine->prepare(op, &graph->arena, err);
    }
    return !err->status && allocate_op_scratch(host, err);
}

/* Where a plane, counted through the batch, starts in a tensor that has its channels last. */
static float *plane_start(const Tensor *tensor, size_t plane, size_t size)
{
    size_t channels = (size_t)tensor->shape.dim[1];
    return tensor->host + plane / channels * size * (size_t)tensor->pitch + plane % channels;
}

static bool write_tensor(Backend *backend, Tensor *tensor, const float *values, CaffeError *err)
{
    (void)backend, (void)err;
    if (!tensor->pitch) {
        memcpy(tensor->host, values, tensor->count * sizeof *values);
        return true;
    }
    size_t size = (size_t)tensor->shape.dim[2] * (size_t)tensor->shape.dim[3];
    for (size_t plane = 0; plane < tensor->count / size; plane++) {
        float *to = plane_start(tensor, plane, size);
        for (size_t i = 0; i < size; i++)
            to[i * (size_t)tensor->pitch] = *values++;
    }
    return true;
}

static bool read_tensor(Backend *backend, const Tensor *tensor, float *values, CaffeError *err)
{
    (void)backend, (void)err;
    if (!tensor->pitch) {
        memcpy(values, tensor->host, tensor->count * sizeof *values);
        return true;
    }
    size_t size = (size_t)tensor->shape.dim[2] * (size_t)tensor->shape.dim[3];
    for (size_t plane = 0; plane < tensor->count / size; plane++) {
        const float *from = plane_start(tensor, plane, size);
        for (size_t i = 0; i < size; i++)
            *values++ = from[i * (size_t)tensor->pitch];
    }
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
    host->op->routine->run(host->op, part, host->op_scratch[thread]);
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

/* Adds to the operations' times, and returns the next operation. */
static const Op *run_ops(HostBackend *host, const Op *op, int count, double *seconds)
{
    double start = caffe_now();
    for (int i = 0; i < count; i++, op = op->next) {
        host->op = op;
        share(host, run_op_part, is_large(op));
        double end = caffe_now();
        seconds[i] += end - start;
        start = end;
    }
    return op;
}

static void move_tensors(const Graph *graph, int rounds)
{
    for (Tensor *tensor = graph->tensors; tensor; tensor = tensor->next)
        if (tensor_root(tensor)->round_step)
            tensor->host += (ptrdiff_t)tensor_root(tensor)->round_step * rounds;
}

static bool run(Backend *backend, CaffeError *err)
{
    (void)err;
    HostBackend *host = (HostBackend *)backend;
    const Graph *graph = host->graph;
    const Op *rest = graph->first;

    memset(host->op_seconds, 0, (size_t)graph->op_count * sizeof *host->op_seconds);
    for (int round = 1; round <= graph->rounds; round++) {
        rest = run_ops(host, graph->first, graph->round_ops, host->op_seconds);
        move_tensors(graph, round < graph->rounds ? 1 : 1 - round);
    }
    run_ops(host, rest, graph->op_count - graph->round_ops, host->op_seconds + graph->round_ops);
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
    };
    host->sgemm_scratch = allocate_scratch(host, products->sgemm_scratch_floats, err);
    if (!err->status)
        return &host->base;
    close_backend(&host->base);
    return NULL;
}
