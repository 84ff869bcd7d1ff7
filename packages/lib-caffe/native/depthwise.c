/*
 * Convolution of each channel by itself, with vectors across the channels. Where they do not fill
 * the last vector, it overlaps the one before.
 */
#include "native/native.h"
#include "native/panel.h"

/* The pixels of a row that the 3x3 kernel makes at once. Most nets' widths are multiples of it. */
enum { RUN = 7 };

typedef struct {
    const float *weights; /* [vector][the bias, then each tap][LANES] */
    float zeros[LANES];
} Plan;

static void prepare(Op *op, Arena *arena, CaffeError *err)
{
    int channels = op->convolution.groups, taps = tap_count(&op->convolution);
    Plan *plan = arena_alloc(arena, 1, sizeof *plan);
    float *to = arena_floats(arena, (uint64_t)round_up(channels, LANES) * (1 + taps), err);
    plan->weights = to;
    for (int next = 0; to && next < channels; next += LANES, to += (1 + taps) * LANES) {
        int c = min_int(next, channels - LANES);
        vector_store(to, op->bias ? vector_load(op->bias->host + c) : (Vector){0});
        transpose(op->operand->host + c * taps, (size_t)taps, LANES, taps, to + LANES, LANES);
    }
    op->prepared = plan;
}

static void convolve_pixel(const Op *op, const float *image, int top, int left, float *out)
{
    const Plan *plan = op->prepared;
    const Window *w = &op->convolution.window;
    const float *weight = plan->weights;
    int channels = op->convolution.groups;

    for (int next = 0; next < channels; next += LANES) {
        int c = min_int(next, channels - LANES);
        Vector sum = vector_load(weight);
        weight += LANES;
        for (int i = 0, y = top; i < w->kernel.h; i++, y += w->dilation.h)
            for (int j = 0, x = left; j < w->kernel.w; j++, x += w->dilation.w, weight += LANES)
                if (y >= 0 && y < w->in.h && x >= 0 && x < w->in.w)
                    sum += vector_load(image + (y * w->in.w + x) * op->in->pitch + c) *
                           vector_load(weight);
        vector_store(out + c, vector_rectify(sum, op->negative_slope));
    }
}

/* Each input is loaded once for a row of the kernel. Only the outer two can be padding. */
SPECIALISED void convolve_run(const Op *op, const float *image, int top, int left, float *out,
                              int stride)
{
    const Plan *plan = op->prepared;
    const float *filter = plan->weights;
    Extent size = op->convolution.window.in;
    ptrdiff_t channels = op->convolution.groups, pitch = op->in->pitch, out_pitch = op->out->pitch;
    int last = (RUN - 1) * stride + 2, first_row = max_int(0, -top);
    int end_row = min_int(3, size.h - top);
    bool starts_outside = left < 0, ends_outside = left + last >= size.w;
    bool rectify = op->negative_slope == 0;
    const float *second = image + ((top + first_row) * size.w + left + 1) * pitch;

    for (ptrdiff_t next = 0; next < channels; next += LANES, filter += (1 + 3 * 3) * LANES) {
        ptrdiff_t c = next < channels - LANES ? next : channels - LANES;
        Vector sums[RUN];
        UNROLLED
        for (int i = 0; i < RUN; i++)
            sums[i] = vector_load(filter);

        for (int y = first_row; y < end_row; y++) {
            const float *weights = filter + (1 + 3 * y) * LANES;
            const float *row = second + (y - first_row) * size.w * pitch + c;
            Vector taps[3] = {vector_load(weights), vector_load(weights + LANES),
                              vector_load(weights + 2 * LANES)};
            UNROLLED
            for (int x = 0; x <= last; x++) {
                bool outside = (x == 0 && starts_outside) || (x == last && ends_outside);
                Vector value = vector_load_once(outside ? plan->zeros : row + (x - 1) * pitch);
                UNROLLED
                for (int tap = 0; tap < 3; tap++)
                    if (x >= tap && (x - tap) % stride == 0 && (x - tap) / stride < RUN)
                        sums[(x - tap) / stride] += value * taps[tap];
            }
        }
        UNROLLED
        for (int i = 0; i < RUN; i++)
            vector_store(out + i * out_pitch + c,
                         rectify ? vector_max((Vector){0}, sums[i]) : sums[i]);
    }
}

static bool goes_in_runs(const Op *op)
{
    const Window *w = &op->convolution.window;
    return w->kernel.h == 3 && w->kernel.w == 3 && w->dilation.h == 1 && w->dilation.w == 1 &&
           w->stride.w <= 2 && w->pad.h <= 1 && w->pad.w <= 1 && w->out.w >= RUN &&
           (op->negative_slope == 0 || op->negative_slope == 1);
}

static void run(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    const Window *w = &op->convolution.window;
    int step = goes_in_runs(op) ? RUN : 1;
    Range rows = part_of(part, op->images * w->out.h);

    for (int row = rows.first; row < rows.end; row++) {
        const float *image = pixel_at(op->in, row / w->out.h * plane_size(op->in));
        int top = row % w->out.h * w->stride.h - w->pad.h;
        for (int next = 0; next < w->out.w; next += step) {
            int x = min_int(next, w->out.w - step), left = x * w->stride.w - w->pad.w;
            float *out = pixel_at(op->out, row * w->out.w + x);
            if (step == 1)
                convolve_pixel(op, image, top, left, out);
            else if (w->stride.w == 1)
                convolve_run(op, image, top, left, out, 1);
            else
                convolve_run(op, image, top, left, out, 2);
        }
    }
}

const HostRoutine native_depthwise = {.run = run, .prepare = prepare};
