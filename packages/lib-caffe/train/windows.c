/* Backward passes of pooling, LRN and softmax, in which an output depends on its neighbours. */
#include "train/step.h"

#include "base/util.h"

#include <math.h>

/* One axis of a pooling window: the part inside the input, and the size that an average counts. */
typedef struct {
    int first, end, counted;
} Span;

static Span span_at(int output, int stride, int pad, int kernel, int inputs)
{
    int start = output * stride - pad, end = min_int(start + kernel, inputs + pad);
    return (Span){max_int(start, 0), min_int(end, inputs), max_int(end - start, 1)};
}

static void spread(float gradient, Span rows, Span columns, int width, float *of_in)
{
    gradient /= (float)rows.counted * (float)columns.counted;
    for (int y = rows.first; y < rows.end; y++)
        for (int x = columns.first; x < columns.end; x++)
            of_in[y * width + x] += gradient;
}

/* As in Caffe, the first of equal maxima. Going backwards finds it without a branch. */
static inline int place_of(float maximum, const float *in, int width, int rows, int columns)
{
    int place = 0;
    for (int y = rows - 1; y >= 0; y--)
        for (int x = columns - 1; x >= 0; x--)
            place += (y * width + x - place) & -(in[y * width + x] >= maximum);
    return place;
}

static void route(float gradient, float maximum, Span rows, Span columns, int width,
                  const float *in, float *of_in)
{
    int high = rows.end - rows.first, wide = columns.end - columns.first;
    if (high < 1 || wide < 1)
        return;

    /* Constant sizes let the usual windows unroll. */
    int corner = rows.first * width + columns.first;
    int place = high == 2 && wide == 2   ? place_of(maximum, in + corner, width, 2, 2)
                : high == 3 && wide == 3 ? place_of(maximum, in + corner, width, 3, 3)
                                         : place_of(maximum, in + corner, width, high, wide);
    of_in[corner + place] += gradient;
}

static void pooling(const Step *step)
{
    const Pooling p = step->op.pooling;
    const Window w = p.window;
    const float *out = step->op.out->host;
    for (int plane = 0, at = 0; plane < p.planes; plane++) {
        const float *in = step->op.in->host + plane * w.in.h * w.in.w;
        float *of_in = step->of_in + plane * w.in.h * w.in.w;
        for (int y = 0; y < w.out.h; y++) {
            Span rows = span_at(y, w.stride.h, w.pad.h, w.kernel.h, w.in.h);
            for (int x = 0; x < w.out.w; x++, at++) {
                Span columns = span_at(x, w.stride.w, w.pad.w, w.kernel.w, w.in.w);
                if (p.average)
                    spread(step->of_out[at], rows, columns, w.in.w, of_in);
                else
                    route(step->of_out[at], out[at], rows, columns, w.in.w, in, of_in);
            }
        }
    }
}

static int image_floats(const Lrn *lrn)
{
    return lrn->channels * lrn->plane.h * lrn->plane.w;
}

static void add_neighbours(const float *restrict row, int width, int radius, float *restrict sums)
{
    radius = min_int(radius, width - 1);
    for (int shift = -radius; shift <= radius; shift++)
        for (int x = max_int(0, -shift), end = min_int(width, width - shift); x < end; x++)
            sums[x] += row[x + shift];
}

static void sum_windows(const Lrn *lrn, const float *image, float *sums)
{
    int height = lrn->plane.h, width = lrn->plane.w;
    host_fill(sums, (size_t)image_floats(lrn), 0);
    for (int line = 0; line < lrn->channels * height; line++) {
        int channel = line / height, y = line % height;
        int last_channel = min_int(channel + lrn->channel_radius, lrn->channels - 1);
        int last_row = min_int(y + lrn->plane_radius, height - 1);
        for (int c = max_int(channel - lrn->channel_radius, 0); c <= last_channel; c++)
            for (int row = max_int(y - lrn->plane_radius, 0); row <= last_row; row++)
                add_neighbours(image + (c * height + row) * width, width, lrn->plane_radius,
                               sums + line * width);
    }
}

/* Square roots vectorise where powf does not. */
static void negative_powers(const float *bases, int count, float beta, float *restrict powers)
{
    for (int i = 0; beta == 0.75F && i < count; i++)
        powers[i] = 1 / (sqrtf(bases[i]) * sqrtf(sqrtf(bases[i])));
    for (int i = 0; beta != 0.75F && i < count; i++)
        powers[i] = powf(bases[i], -beta);
}

/* With y = x s^-beta, an input acts directly and through the s of every output near it. */
static void lrn(const Step *step)
{
    const Lrn p = step->op.lrn;
    int count = image_floats(&p);
    float *restrict terms = step->scratch, *restrict sums = terms + count;
    for (int start = 0; start < p.batch * count; start += count) {
        const float *in = step->op.in->host + start, *of_out = step->of_out + start;
        float *restrict of_in = step->of_in + start;
        for (int i = 0; i < count; i++)
            terms[i] = p.scale * in[i] * in[i];
        sum_windows(&p, terms, sums);
        for (int i = 0; i < count; i++)
            sums[i] += p.k;
        negative_powers(sums, count, p.beta, terms);
        for (int i = 0; i < count; i++) {
            of_in[i] += of_out[i] * terms[i];
            terms[i] *= of_out[i] * in[i] / sums[i];
        }
        sum_windows(&p, terms, sums);
        for (int i = 0; i < count; i++)
            of_in[i] -= 2 * p.beta * p.scale * in[i] * sums[i];
    }
}

static uint64_t lrn_scratch(const Op *op)
{
    return 2 * (uint64_t)image_floats(&op->lrn);
}

static void softmax(const Step *step)
{
    Axes axes = step->op.axes;
    const float *out = step->op.out->host;
    for (int line = 0; line < axes.outer * axes.inner; line++) {
        int first = line / axes.inner * axes.channels * axes.inner + line % axes.inner;
        int end = first + axes.channels * axes.inner;
        float expected = 0;
        for (int i = first; i < end; i += axes.inner)
            expected += step->of_out[i] * out[i];
        for (int i = first; i < end; i += axes.inner)
            step->of_in[i] += out[i] * (step->of_out[i] - expected);
    }
}

const Rule pooling_rule = {.inference = &host_pooling, .backward = pooling};
const Rule lrn_rule = {.inference = &host_lrn, .backward = lrn, .scratch_floats = lrn_scratch};
const Rule softmax_rule = {.inference = &host_softmax, .backward = softmax};
