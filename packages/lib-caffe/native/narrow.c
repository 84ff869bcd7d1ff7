/*
 * For groups with too few outputs to fill a vector, and that are not plain depthwise layers.
 * Vectors run along the padded rows of planes instead, at stride 1, and the wanted columns are
 * picked afterwards.
 */
#include "native/native.h"
#include "native/vector.h"

enum { RUN_VECTORS = 4, RUN = RUN_VECTORS * LANES };

static int padded_floats(const Convolution *c)
{
    Extent size = padded_size(&c->window);
    return c->inputs * size.h * size.w;
}

/* Reads and writes up to RUN values too many. */
static void slide(const Op *op, int channel, const float *in, int count, float *out)
{
    int depth = tap_count(&op->convolution);
    const int *taps = op->prepared;
    const float *weights = op->operand->host + channel * depth;
    float bias = op->bias ? op->bias->host[channel] : 0, slope = op->negative_slope;

    for (int x = 0; x < count; x += RUN) {
        Vector sums[RUN_VECTORS] = {0};
        for (int k = 0; k < depth; k++) {
            UNROLLED
            for (int v = 0; v < RUN_VECTORS; v++)
                sums[v] += vector_load(in + taps[k] + x + v * LANES) * weights[k];
        }
        UNROLLED
        for (int v = 0; v < RUN_VECTORS; v++)
            vector_store(out + x + v * LANES, vector_rectify(sums[v] + bias, slope));
    }
}

static void convolve_plane(const Op *op, int channel, const float *padded, float *sums, float *out)
{
    const Window *w = &op->convolution.window;
    int width = padded_size(w).w, needed = (w->out.w - 1) * w->stride.w + 1;
    bool rows_join = w->stride.h == 1;

    if (rows_join)
        slide(op, channel, padded, (w->out.h - 1) * width + needed, sums);
    for (int y = 0; y < w->out.h; y++, out += w->out.w) {
        const float *row = rows_join ? sums + y * width : sums;
        if (!rows_join)
            slide(op, channel, padded + y * w->stride.h * width, needed, sums);
        if (w->stride.w == 1)
            memcpy(out, row, (size_t)w->out.w * sizeof *out);
        else
            for (int x = 0; x < w->out.w; x++)
                out[x] = row[2 * x];
    }
}

static void run(const Op *op, Part part, float *padded)
{
    const Convolution *c = &op->convolution;
    const Window *w = &c->window;
    Range groups = part_of(part, c->batch * c->groups);

    host_fill(padded + padded_floats(c), RUN, 0);
    for (int i = groups.first; i < groups.end; i++) {
        for (int k = 0; k < c->inputs; k++)
            native_pad_plane(w, op->in->host + (i * c->inputs + k) * w->in.h * w->in.w,
                             padded + k * padded_size(w).h * padded_size(w).w);
        for (int o = 0; o < c->outputs; o++)
            convolve_plane(op, i % c->groups * c->outputs + o, padded,
                           padded + padded_floats(c) + RUN,
                           op->out->host + (i * c->outputs + o) * w->out.h * w->out.w);
    }
}

static uint64_t scratch_floats(const Op *op)
{
    const Convolution *c = &op->convolution;
    return (uint64_t)padded_floats(c) + (uint64_t)(padded_floats(c) / c->inputs) + 2 * RUN;
}

/* How far each weight's input lies from its window's corner. */
static void prepare(Op *op, Arena *arena, CaffeError *err)
{
    (void)err;
    const Convolution *c = &op->convolution;
    const Window *w = &c->window;
    Extent size = padded_size(w);
    int *tap = arena_alloc(arena, (size_t)tap_count(c), sizeof *tap);
    op->prepared = tap;
    for (int channel = 0; channel < c->inputs; channel++)
        for (int y = 0; y < w->kernel.h; y++)
            for (int x = 0; x < w->kernel.w; x++)
                *tap++ = (channel * size.h + y * w->dilation.h) * size.w + x * w->dilation.w;
}

const HostRoutine native_narrow = {run, scratch_floats, prepare};
