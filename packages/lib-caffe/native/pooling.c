/* Pooling with vectors across the channels. The last may overlap the one before. */
#include "native/native.h"
#include "native/vector.h"

#include <float.h>

/* The part of a window that lies in the image. */
typedef struct {
    const float *corner;
    Extent size;
    ptrdiff_t row_step, pitch;
} Patch;

/* A smaller patch repeats its last row or column, which does not change its largest value. */
static void largest_of_nine(Patch p, int channels, float *out)
{
    ptrdiff_t rows[3], columns[3];
    for (int i = 0; i < 3; i++) {
        rows[i] = min_int(i, p.size.h - 1) * p.row_step;
        columns[i] = min_int(i, p.size.w - 1) * p.pitch;
    }
    for (int next = 0; next < channels; next += LANES) {
        int c = min_int(next, channels - LANES);
        Vector most = (Vector){0} - FLT_MAX;
        UNROLLED
        for (int i = 0; i < 9; i++)
            most = vector_max(vector_load(p.corner + c + rows[i / 3] + columns[i % 3]), most);
        vector_store(out + c, most);
    }
}

/* Pixel by pixel into `out`, so that a large window is read in order. */
static void merge_patch(Patch p, int channels, bool average, float *restrict out)
{
    host_fill(out, (size_t)channels, average ? 0 : -FLT_MAX);
    for (int y = 0; y < p.size.h; y++) {
        for (int x = 0; x < p.size.w; x++) {
            const float *in = p.corner + y * p.row_step + x * p.pitch;
            if (average)
                for (int c = 0; c < channels; c++)
                    out[c] += in[c];
            else
                for (int c = 0; c < channels; c++)
                    out[c] = in[c] > out[c] ? in[c] : out[c];
        }
    }
}

static void pool_pixel(const Op *op, const float *image, int top, int left, float *out)
{
    const Window *w = &op->pooling.window;
    int channels = op->in->shape.dim[1], y = max_int(top, 0), x = max_int(left, 0);
    Patch p = {
        .corner = image,
        .size = {min_int(top + w->kernel.h, w->in.h) - y, min_int(left + w->kernel.w, w->in.w) - x},
        .row_step = (ptrdiff_t)w->in.w * op->in->pitch,
        .pitch = op->in->pitch};
    bool empty = p.size.h <= 0 || p.size.w <= 0;
    if (!empty)
        p.corner += y * p.row_step + x * p.pitch;

    if (!op->pooling.average && !empty && p.size.h <= 3 && p.size.w <= 3)
        largest_of_nine(p, channels, out);
    else
        merge_patch(p, channels, op->pooling.average, out);

    if (op->pooling.average && !empty) {
        /* An average counts the padding, but not what hangs over it. */
        float area = (float)min_int(w->kernel.h, w->in.h + w->pad.h - top) *
                     (float)min_int(w->kernel.w, w->in.w + w->pad.w - left);
        for (int c = 0; c < channels; c++)
            out[c] /= area;
    }
}

static void run(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    const Window *w = &op->pooling.window;
    Range rows = part_of(part, op->images * w->out.h);
    for (int row = rows.first; row < rows.end; row++) {
        const float *image = pixel_at(op->in, row / w->out.h * plane_size(op->in));
        int top = row % w->out.h * w->stride.h - w->pad.h;
        for (int x = 0; x < w->out.w; x++)
            pool_pixel(op, image, top, x * w->stride.w - w->pad.w,
                       pixel_at(op->out, row * w->out.w + x));
    }
}

const HostRoutine native_pooling = {.run = run};
