/* Chooses a way to convolve, and holds what the ways share. */
#include "native/native.h"
#include "native/panel.h"

static const HostRoutine *choose(const Convolution *c)
{
    const Window *w = &c->window;
    if (c->outputs <= 2 && w->stride.w <= 2)
        return &native_narrow;
    if (is_pointwise(w) && w->out.h * w->out.w >= 8 * PANEL)
        return &native_pointwise;
    return native_winograd_pays(c) ? &native_winograd : &native_direct;
}

static void prepare(Op *op, Arena *arena, CaffeError *err)
{
    const HostRoutine *way = choose(&op->convolution);
    if (way->prepare)
        way->prepare(op, arena, err);
}

static uint64_t scratch_floats(const Op *op)
{
    return choose(&op->convolution)->scratch_floats(op);
}

static void run(const Op *op, Part part, float *scratch)
{
    choose(&op->convolution)->run(op, part, scratch);
}

const HostRoutine native_convolution = {run, scratch_floats, prepare};

const float *native_padded_bias(const Op *op, int padded, Arena *arena, CaffeError *err)
{
    const Convolution *c = &op->convolution;
    float *bias = arena_floats(arena, (uint64_t)c->groups * padded, err);
    for (int group = 0; bias && group < c->groups; group++)
        for (int o = 0; o < padded; o++)
            bias[group * padded + o] =
                op->bias && o < c->outputs ? op->bias->host[group * c->outputs + o] : 0;
    return bias;
}

/* Rows can be short, where pieces of a fixed size beat a call to memcpy. The last overlaps. */
SPECIALISED void copy_row(const float *restrict from, float *restrict to, int count, int piece)
{
    for (int x = 0; x < count - piece; x += piece)
        memcpy(to + x, from + x, piece * sizeof *to);
    memcpy(to + count - piece, from + count - piece, piece * sizeof *to);
}

void native_pad_rows(const Convolution *c, const float *planes, int top, int rows, float *to)
{
    const Window w = c->window;
    int width = padded_size(&w).w;
    int first = max_int(0, w.pad.h - top), end = min_int(rows, w.in.h + w.pad.h - top);

    if (w.pad.w || first > 0 || end < rows)
        memset(to, 0, (size_t)(c->inputs * rows * width) * sizeof *to);
    for (int channel = 0; channel < c->inputs; channel++) {
        for (int y = first; y < end; y++) {
            const float *from = planes + (channel * w.in.h + top + y - w.pad.h) * w.in.w;
            float *row = to + (channel * rows + y) * width + w.pad.w;
            if (w.in.w >= 8)
                copy_row(from, row, w.in.w, 8);
            else if (w.in.w >= 4)
                copy_row(from, row, w.in.w, 4);
            else if (w.in.w >= 2)
                copy_row(from, row, w.in.w, 2);
            else
                *row = *from;
        }
    }
}

const int *native_taps(const Convolution *c, int rows, Arena *arena)
{
    const Window *w = &c->window;
    int *taps = arena_alloc(arena, (size_t)tap_count(c), sizeof *taps), *tap = taps;
    for (int channel = 0; channel < c->inputs; channel++)
        for (int y = 0; y < w->kernel.h; y++)
            for (int x = 0; x < w->kernel.w; x++)
                *tap++ =
                    (channel * rows + y * w->dilation.h) * padded_size(w).w + x * w->dilation.w;
    return taps;
}
