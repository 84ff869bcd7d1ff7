/* Pooling in two steps that vectorise: down the window's rows into one line, then along it. */
#include "host/host.h"

#include "base/util.h"

#include <float.h>

/* The line has room for the padding and for a last window that hangs over the edge. */
static int line_length(const Window *w)
{
    return max_int(w->in.w + w->pad.w, (w->out.w - 1) * w->stride.w + w->kernel.w);
}

SPECIALISED void merge(float *restrict into, const float *restrict from, int count, int stride,
                       bool average)
{
    for (int i = 0; i < count; i++) {
        float value = from[i * stride];
        into[i] = average ? into[i] + value : value > into[i] ? value : into[i];
    }
}

/* An average counts the padding, but not what hangs over it. */
static int counted(int start, int kernel, int padded_end)
{
    return max_int(1, min_int(kernel, padded_end - start));
}

static void divide_row(const Window *w, int top, float *out)
{
    float rows = (float)counted(top, w->kernel.h, w->in.h + w->pad.h);
    for (int x = 0; x < w->out.w; x++)
        out[x] /= rows * (float)counted(x * w->stride.w, w->kernel.w, w->in.w + 2 * w->pad.w);
}

SPECIALISED void pool_plane(const Window *w, const float *in, float *out, float *line, bool average)
{
    float identity = average ? 0 : -FLT_MAX;
    for (int y = 0; y < w->out.h; y++, out += w->out.w) {
        int top = y * w->stride.h - w->pad.h, end = min_int(top + w->kernel.h, w->in.h);
        host_fill(line, (size_t)line_length(w), identity);
        for (int row = max_int(top, 0); row < end; row++)
            merge(line + w->pad.w, in + row * w->in.w, w->in.w, 1, average);

        host_fill(out, (size_t)w->out.w, identity);
        for (int x = 0; x < w->kernel.w; x++) {
            if (w->stride.w == 1)
                merge(out, line + x, w->out.w, 1, average);
            else if (w->stride.w == 2)
                merge(out, line + x, w->out.w, 2, average);
            else
                merge(out, line + x, w->out.w, w->stride.w, average);
        }
        if (average)
            divide_row(w, top, out);
    }
}

static void pool(const Op *op, Part part, float *line)
{
    const Window *w = &op->pooling.window;
    Range planes = part_of(part, op->pooling.planes);
    for (int plane = planes.first; plane < planes.end; plane++) {
        const float *in = op->in->host + plane * w->in.h * w->in.w;
        float *out = op->out->host + plane * w->out.h * w->out.w;
        if (op->pooling.average)
            pool_plane(w, in, out, line, true);
        else
            pool_plane(w, in, out, line, false);
    }
}

static uint64_t pool_scratch(const Op *op)
{
    return (uint64_t)line_length(&op->pooling.window);
}

const HostRoutine host_pooling = {.run = pool, .scratch_floats = pool_scratch};
