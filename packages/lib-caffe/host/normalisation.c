#include "host/host.h"

#include "base/util.h"

#include <math.h>

/* Below this, a probability is taken as 0, which keeps it clear of the denormal range. */
#define SOFTMAX_FLOOR (-64.0F)

/* Adds to each sum the squares that lie within `radius` of it in one row. */
static void add_squares(float *restrict sums, const float *restrict row, int width, int radius)
{
    radius = min_int(radius, width - 1);
    for (int shift = -radius; shift <= radius; shift++) {
        int end = min_int(width, width - shift);
        for (int x = max_int(0, -shift); x < end; x++)
            sums[x] += row[x + shift] * row[x + shift];
    }
}

static void sum_window(const Lrn *lrn, const float *image, int channel, int y, float *sums)
{
    int height = lrn->plane.h, width = lrn->plane.w;
    int last_channel = min_int(channel + lrn->channel_radius, lrn->channels - 1);
    int last_row = min_int(y + lrn->plane_radius, height - 1);

    host_fill(sums, (size_t)width, 0);
    for (int c = max_int(channel - lrn->channel_radius, 0); c <= last_channel; c++)
        for (int row = max_int(y - lrn->plane_radius, 0); row <= last_row; row++)
            add_squares(sums, image + (c * height + row) * width, width, lrn->plane_radius);
}

void host_normalise(const Lrn *lrn, const float *in, const float *sums, int count,
                    float *restrict out)
{
    float k = lrn->k, scale = lrn->scale;
    if (lrn->beta != 0.75F) {
        for (int x = 0; x < count; x++)
            out[x] = in[x] * powf(k + scale * sums[x], -lrn->beta);
        return;
    }
    /* Nearly every net has this exponent, and square roots vectorise where powf does not. */
    for (int x = 0; x < count; x++) {
        float root = sqrtf(k + scale * sums[x]);
        out[x] = in[x] / (root * sqrtf(root));
    }
}

static void lrn(const Op *op, Part part, float *sums)
{
    const Lrn *p = &op->lrn;
    int size = p->plane.h * p->plane.w;
    Range planes = part_of(part, p->batch * p->channels);
    for (int plane = planes.first; plane < planes.end; plane++) {
        int channel = plane % p->channels;
        for (int y = 0, at = plane * size; y < p->plane.h; y++, at += p->plane.w) {
            sum_window(p, op->in->host + (plane - channel) * size, channel, y, sums);
            host_normalise(p, op->in->host + at, sums, p->plane.w, op->out->host + at);
        }
    }
}

static uint64_t lrn_scratch(const Op *op)
{
    return (uint64_t)op->lrn.plane.w;
}

static void softmax_line(const float *in, float *out, int count, int stride)
{
    int end = count * stride;
    float largest = in[0], sum = 0;
    for (int i = stride; i < end; i += stride)
        largest = in[i] > largest ? in[i] : largest;
    for (int i = 0; i < end; i += stride) {
        float x = in[i] - largest;
        out[i] = x < SOFTMAX_FLOOR ? 0 : expf(x);
        sum += out[i];
    }
    for (int i = 0; i < end; i += stride)
        out[i] /= sum;
}

static void softmax(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    Axes axes = op->axes;
    Range lines = part_of(part, axes.outer * axes.inner);
    for (int line = lines.first; line < lines.end; line++) {
        int first = line / axes.inner * axes.channels * axes.inner + line % axes.inner;
        softmax_line(op->in->host + first, op->out->host + first, axes.channels, axes.inner);
    }
}

const HostRoutine host_lrn = {.run = lrn, .scratch_floats = lrn_scratch};
const HostRoutine host_softmax = {.run = softmax};
