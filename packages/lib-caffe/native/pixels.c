/* The operations that make each pixel from the same pixel of their inputs, with channels last. */
#include "native/native.h"
#include "native/vector.h"

static Range my_pixels(const Op *op, Part part)
{
    return part_of(part, op->images * plane_size(op->in));
}

static void copy(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    int first_channel = op->copy.offset / plane_size(op->in);
    Range pixels = my_pixels(op, part);
    for (int i = pixels.first; i < pixels.end; i++)
        memcpy(pixel_at(op->out, i) + first_channel, pixel_at(op->in, i),
               (size_t)op->in->shape.dim[1] * sizeof(float));
}

/* The order of the values does not matter to these, so the plain routine does each unbroken run. */
static void by_value(const Op *op, Part part, float *scratch)
{
    const Tensor *second = op->operand ? op->operand : op->in;
    int channels = op->in->shape.dim[1];
    Range pixels = my_pixels(op, part);
    bool unbroken =
        op->in->pitch == channels && second->pitch == channels && op->out->pitch == channels;
    int step = unbroken ? pixels.end - pixels.first : 1;

    Tensor in = {0}, operand = {0}, out = {.count = (size_t)step * channels};
    Op piece = *op;
    piece.in = &in;
    piece.operand = &operand;
    piece.out = &out;
    for (int i = pixels.first; i < pixels.end; i += step) {
        in.host = pixel_at(op->in, i);
        operand.host = pixel_at(second, i);
        out.host = pixel_at(op->out, i);
        host_routines[op->kind]->run(&piece, WHOLE, scratch);
    }
}

/* PReLU, or a gain, an offset and a ReLU. */
static void by_channel(const Op *op, Part part, float *scratch)
{
    (void)scratch;
    int channels = op->axes.channels, whole = channels / LANES * LANES;
    const float *factors = op->operand->host, *bias = op->bias ? op->bias->host : NULL;
    bool prelu = op->kind == OP_PRELU;
    float slope = op->negative_slope;
    Range pixels = my_pixels(op, part);

    for (int i = pixels.first; i < pixels.end; i++) {
        const float *in = pixel_at(op->in, i);
        float *out = pixel_at(op->out, i);
        for (int c = 0; c < whole; c += LANES) {
            Vector x = vector_load(in + c), scaled = x * vector_load(factors + c);
            vector_store(
                out + c,
                prelu ? vector_select(x < 0, scaled + 0.0F, x)
                      : vector_activate(bias ? scaled + vector_load(bias + c) : scaled, slope));
        }
        for (int c = whole; c < channels; c++)
            out[c] = prelu ? rectified(in[c], factors[c])
                           : rectified(in[c] * factors[c] + (bias ? bias[c] : 0), slope);
    }
}

/* Squares of this many pixels are stored before any is read back, shifted, which would stall. */
enum { LRN_PIXELS = 8 };

static int lrn_radius(const Op *op)
{
    return min_int(op->lrn.channel_radius, op->lrn.channels - 1);
}

/* A pixel's squares, between zeros. */
static int lrn_line(const Op *op)
{
    return round_up(op->lrn.channels, LANES) + 2 * lrn_radius(op);
}

static void lrn(const Op *op, Part part, float *sums)
{
    int channels = op->lrn.channels, radius = lrn_radius(op), line = lrn_line(op);
    float *squares = sums + line;
    Range pixels = my_pixels(op, part);

    host_fill(squares, (size_t)LRN_PIXELS * line, 0);
    for (int first = pixels.first; first < pixels.end; first += LRN_PIXELS) {
        int count = min_int(LRN_PIXELS, pixels.end - first);
        for (int i = 0; i < count; i++) {
            const float *in = pixel_at(op->in, first + i);
            for (int c = 0; c < channels; c++)
                squares[i * line + radius + c] = in[c] * in[c];
        }
        for (int i = 0; i < count; i++) {
            for (int c = 0; c < channels; c += LANES) {
                const float *window = squares + i * line + c;
                Vector sum = vector_load(window);
                for (int shift = 1; shift < 2 * radius; shift += 2)
                    sum += vector_load(window + shift) + vector_load(window + shift + 1);
                vector_store(sums + c, sum);
            }
            host_normalise(&op->lrn, pixel_at(op->in, first + i), sums, channels,
                           pixel_at(op->out, first + i));
        }
    }
}

static uint64_t lrn_scratch(const Op *op)
{
    return (uint64_t)(LRN_PIXELS + 1) * lrn_line(op);
}

const HostRoutine native_copy = {.run = copy};
const HostRoutine native_by_value = {.run = by_value};
const HostRoutine native_by_channel = {.run = by_channel};
const HostRoutine native_lrn = {.run = lrn, .scratch_floats = lrn_scratch};
