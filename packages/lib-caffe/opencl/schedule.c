#include "opencl/schedule.h"

#include "base/util.h"

enum {
    MAX_STEPS_PER_OP = 2,
    NARROW_OUTPUTS = 2, /* up to this many channels in a group would waste most of a block */
};

typedef struct {
    Schedule *schedule;
    Arena *arena;
    Device *device;
    const Kernels *kernels;
    cl_mem padded; /* shared by all convolutions, which run one after another */
    CaffeError *err;
} Builder;

/* One operation uses each weight, and uploads it unless it repacks it. */
static cl_mem buffer_of(Builder *b, const Tensor *tensor)
{
    if (!tensor)
        return NULL;
    if (tensor->is_weight)
        return device_constant(b->device, tensor->host, tensor->count * sizeof(float), b->err);
    return tensor->device;
}

static void add(Builder *b, const Op *op, Launch launch)
{
    b->schedule->steps[b->schedule->count++] = (Step){.launch = launch, .layer = op->layer};
}

/* The tasks for `count` elements in runs of `length`. */
static int pieces(const Builder *b, int count, int length)
{
    return count / length * divide_up(length, b->kernels->piece);
}

/* 0 for an operation that needs no padded copy of its input. */
static int padded_count(const Op *op)
{
    const Convolution *c = &op->convolution;
    if (op->kind != OP_CONVOLUTION || (!c->window.pad.h && !c->window.pad.w))
        return 0;
    Extent size = padded_size(&c->window);
    return c->batch * c->groups * c->inputs * size.h * size.w;
}

static cl_mem tabulate_taps(Builder *b, const Convolution *c)
{
    const Window *w = &c->window;
    Extent size = padded_size(w);
    _Static_assert(sizeof(cl_int) == sizeof(float), "the table uses a tensor's storage");
    void *storage = arena_floats(b->arena, (size_t)tap_count(c), b->err);
    if (!storage)
        return NULL;

    cl_int *tap = storage;
    for (int channel = 0; channel < c->inputs; channel++)
        for (int y = 0; y < w->kernel.h; y++)
            for (int x = 0; x < w->kernel.w; x++)
                *tap++ = (channel * size.h + y * w->dilation.h) * size.w + x * w->dilation.w;
    return device_constant(b->device, storage, (size_t)tap_count(c) * sizeof *tap, b->err);
}

/* From [group][output][tap] to [group][block][tap][output in block], padded with zeros. */
static cl_mem pack_weights(Builder *b, const Convolution *c, const float *weights)
{
    int taps = tap_count(c), blocks = divide_up(c->outputs, CONVOLUTION_BLOCK);
    size_t count = (size_t)(c->groups * blocks * taps) * CONVOLUTION_BLOCK;
    float *packed = arena_floats(b->arena, count, b->err), *next = packed;
    if (!packed)
        return NULL;

    for (int group = 0; group < c->groups; group++, weights += c->outputs * taps)
        for (int first = 0; first < c->outputs; first += CONVOLUTION_BLOCK)
            for (int tap = 0; tap < taps; tap++)
                for (int o = first; o < first + CONVOLUTION_BLOCK; o++)
                    *next++ = o < c->outputs ? weights[o * taps + tap] : 0;
    return device_constant(b->device, packed, count * sizeof *packed, b->err);
}

static void add_convolution(Builder *b, const Op *op)
{
    const Convolution *c = &op->convolution;
    const Window *w = &c->window;
    Extent size = padded_size(w);
    cl_mem in = op->in->device;
    if (padded_count(op)) {
        add(b, op,
            (Launch){KERNEL_PAD, pieces(b, padded_count(op), size.h * size.w),
                     .buffers = {in, b->padded}, .ints = {w->in.h, w->in.w, w->pad.h, w->pad.w}});
        in = b->padded;
    }

    int pixels = w->out.h * w->out.w;
    int row_step = w->out.h > 1 ? w->stride.h * size.w : 0; /* an unused one could overflow */
    int tiles = divide_up(c->outputs, CONVOLUTION_BLOCK) * divide_up(pixels, b->kernels->pixels);
    bool narrow = c->outputs <= NARROW_OUTPUTS;
    cl_mem weights = narrow ? buffer_of(b, op->operand) : pack_weights(b, c, op->operand->host);
    add(b, op,
        (Launch){
            .kernel = narrow ? KERNEL_CONVOLVE_NARROW : KERNEL_CONVOLVE,
            .tasks =
                narrow ? pieces(b, (int)op->out->count, w->out.w) : c->batch * c->groups * tiles,
            .buffers = {in, weights, buffer_of(b, op->bias), tabulate_taps(b, c), op->out->device},
            .ints = {c->groups, c->outputs, tap_count(c), c->inputs * size.h * size.w, row_step,
                     w->stride.w, w->out.w, pixels},
            .floats = {op->negative_slope},
        });
}

static Launch dense_launch(const Dense *d, float slope)
{
    return (Launch){KERNEL_DENSE,
                    divide_up(d->outputs, DENSE_ROWS) * divide_up(d->batch, DENSE_IMAGES),
                    .ints = {d->batch, d->inputs, d->outputs}, .floats = {slope}};
}

static Launch pooling_launch(const Pooling *p, int count)
{
    const Window *w = &p->window;
    return (Launch){KERNEL_POOL, count,
                    .ints = {w->in.h, w->in.w, w->out.h, w->out.w, w->kernel.h, w->kernel.w,
                             w->stride.h, w->stride.w, w->pad.h, w->pad.w, p->average}};
}

static Launch lrn_launch(const Builder *b, const Lrn *p, int count)
{
    if (p->plane_radius)
        return (Launch){KERNEL_LRN_WITHIN, count, .ints = {p->plane.h, p->plane.w, p->plane_radius},
                        .floats = {p->k, p->scale, p->beta}};
    return (Launch){KERNEL_LRN_ACROSS, pieces(b, count, p->plane.h * p->plane.w),
                    .ints = {p->channels, p->plane.h * p->plane.w, p->channel_radius},
                    .floats = {p->k, p->scale, p->beta}};
}

/* All but the buffers, for an operation that is one launch. */
static Launch single_launch(const Builder *b, const Op *op)
{
    int count = (int)op->out->count, flat = pieces(b, count, count);
    const Axes *axes = &op->axes;

    switch (op->kind) {
    case OP_DENSE:
        return dense_launch(&op->dense, op->negative_slope);
    case OP_POOLING:
        return pooling_launch(&op->pooling, count);
    case OP_LRN:
        return lrn_launch(b, &op->lrn, count);
    case OP_SOFTMAX:
        return (Launch){KERNEL_SOFTMAX, axes->outer * axes->inner,
                        .ints = {axes->channels, axes->inner}};
    case OP_AFFINE:
        return (Launch){KERNEL_AFFINE, pieces(b, count, axes->inner),
                        .ints = {axes->channels, axes->inner}, .floats = {op->negative_slope}};
    case OP_RELU:
        return (Launch){KERNEL_RELU, flat, .ints = {count}, .floats = {op->negative_slope}};
    case OP_PRELU:
        return (Launch){KERNEL_PRELU, pieces(b, count, axes->inner),
                        .ints = {axes->channels, axes->inner}};
    case OP_SIGMOID:
        return (Launch){KERNEL_SQUASH, flat, .ints = {count}, .floats = {0.5F, 0.5F}};
    case OP_TANH:
        return (Launch){KERNEL_SQUASH, flat, .ints = {count}, .floats = {1, 0}};
    case OP_COMBINE:
        return (Launch){KERNEL_COMBINE, flat, .ints = {count, (cl_int)op->combine.kind},
                        .floats = {op->combine.in_factor, op->combine.operand_factor}};
    case OP_COPY:
        return (Launch){KERNEL_COPY_ROWS, pieces(b, (int)op->in->count, op->copy.length),
                        .ints = {op->copy.length, op->copy.out_stride, op->copy.offset}};
    case OP_CONVOLUTION:
    case OP_KINDS:
        break;
    }
    __builtin_unreachable();
}

/* A kernel takes the input, the operand and the bias where its kind has them, then the output. */
static void add_single(Builder *b, const Op *op)
{
    Launch launch = single_launch(b, op);
    cl_mem *next = launch.buffers;
    *next++ = op->in->device;
    if (op->operand)
        *next++ = buffer_of(b, op->operand);
    if (op->kind == OP_DENSE || op->kind == OP_AFFINE)
        *next++ = buffer_of(b, op->bias);
    *next = op->out->device;
    add(b, op, launch);
}

static bool allocate_blobs(Builder *b, Graph *graph)
{
    graph_share_storage(graph);
    for (Tensor *tensor = graph->tensors; tensor && !b->err->status; tensor = tensor->next)
        if (!tensor->is_weight && !tensor->owner)
            tensor->device = device_buffer(b->device, tensor->count * sizeof(float), b->err);
    for (Tensor *tensor = graph->tensors; tensor; tensor = tensor->next)
        if (tensor->owner)
            tensor->device = tensor->owner->device;

    int most_padded = 0;
    for (const Op *op = graph->first; op; op = op->next)
        most_padded = max_int(most_padded, padded_count(op));
    if (most_padded)
        b->padded = device_buffer(b->device, (size_t)most_padded * sizeof(float), b->err);
    return !b->err->status;
}

bool schedule_build(Schedule *schedule, Graph *graph, Device *device, const Kernels *kernels,
                    CaffeError *err)
{
    Builder builder = {schedule, &graph->arena, device, kernels, NULL, err};
    schedule->steps =
        arena_alloc(&graph->arena, (size_t)graph->op_count * MAX_STEPS_PER_OP, sizeof(Step));
    if (!allocate_blobs(&builder, graph))
        return false;

    for (const Op *op = graph->first; op && !err->status; op = op->next) {
        if (op->kind == OP_CONVOLUTION)
            add_convolution(&builder, op);
        else
            add_single(&builder, op);
    }
    return !err->status;
}
