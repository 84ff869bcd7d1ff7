/* Convolution and dense layers, both ways, through the back end's SGEMM. */
#include "train/step.h"

#include "base/util.h"

typedef struct {
    const float *values;
    int columns; /* as stored */
    bool transposed;
} Factor;

#define PLAIN(values, columns) ((Factor){values, columns, false})
#define TRANSPOSED(values, columns) ((Factor){values, columns, true})

/* c = a b + beta c, where c has `rows` rows. */
static void multiply(const Step *step, int rows, Factor a, Factor b, float beta, float *c,
                     int columns, int depth)
{
    Gemm gemm = {.transpose_a = a.transposed,
                 .transpose_b = b.transposed,
                 .m = rows,
                 .n = columns,
                 .k = depth,
                 .alpha = 1,
                 .a = a.values,
                 .lda = a.columns,
                 .b = b.values,
                 .ldb = b.columns,
                 .beta = beta,
                 .c = c,
                 .ldc = columns};
    step->backend->calls->sgemm(step->backend, &gemm);
}

static void start_from_bias(const Op *op, Axes axes)
{
    float *out = op->out->host;
    for (int outer = 0; outer < axes.outer; outer++)
        for (int channel = 0; channel < axes.channels; channel++)
            for (int inner = 0; inner < axes.inner; inner++)
                *out++ = op->bias ? op->bias->host[channel] : 0;
}

static void dense_forward(const Step *step)
{
    const Op *op = &step->op;
    const Dense *d = &op->dense;
    start_from_bias(op, (Axes){d->batch, d->outputs, 1});
    multiply(step, d->batch, PLAIN(op->in->host, d->inputs),
             TRANSPOSED(op->operand->host, d->inputs), 1, op->out->host, d->outputs, d->inputs);
}

static void dense_backward(const Step *step)
{
    const Op *op = &step->op;
    const Dense *d = &op->dense;
    multiply(step, d->outputs, TRANSPOSED(step->of_out, d->outputs), PLAIN(op->in->host, d->inputs),
             0, step->of_operand, d->inputs, d->batch);
    if (step->of_bias)
        sum_by_channel(step->of_out, (Axes){d->batch, d->outputs, 1}, step->of_bias);
    if (step->of_in)
        multiply(step, d->batch, PLAIN(step->of_out, d->outputs),
                 PLAIN(op->operand->host, d->inputs), 1, step->of_in, d->inputs, d->outputs);
}

const Rule dense_rule = {.forward = dense_forward, .backward = dense_backward};

/* The outputs along one axis whose tap, at this offset, falls inside the input. */
static Range inside(int offset, int stride, int inputs, int outputs)
{
    int first = offset < 0 ? min_int(divide_up(-offset, stride), outputs) : 0;
    int end = offset < inputs ? min_int(divide_up(inputs - offset, stride), outputs) : 0;
    return (Range){first, max_int(first, end)};
}

typedef enum { UNFOLD, FOLD } Direction;
typedef float Eight __attribute__((vector_size(32), aligned(4), may_alias));

SPECIALISED void move_row(float *image, int stride, float *matrix, int length, Direction direction)
{
    int x = 0;
    /* Rows are too short to repay a vectorised loop's start, or a call of memcpy. */
    for (; stride == 1 && x + 8 <= length; x += 8) {
        Eight *in_image = (Eight *)(image + x), *in_matrix = (Eight *)(matrix + x);
        if (direction == FOLD)
            *in_image += *in_matrix;
        else
            *in_matrix = *in_image;
    }
    for (; x < length; x++) {
        if (direction == FOLD)
            image[x * stride] += matrix[x];
        else
            matrix[x] = image[x * stride];
    }
}

/*
 * Unfolding is im2col: the matrix gets a row for each weight of a filter, and a column for each
 * output pixel. Folding is its transpose, added to the image.
 */
SPECIALISED void move_patches(const Convolution *c, float *image, float *matrix,
                              Direction direction)
{
    const Window w = c->window;
    int pixels = w.out.h * w.out.w, places = w.kernel.h * w.kernel.w, channels = c->inputs;
    if (direction == UNFOLD && (w.pad.h || w.pad.w))
        host_fill(matrix, (size_t)tap_count(c) * (size_t)pixels, 0);
    for (int place = 0; place < places; place++) {
        int top = place / w.kernel.w * w.dilation.h - w.pad.h;
        int left = place % w.kernel.w * w.dilation.w - w.pad.w;
        Range rows = inside(top, w.stride.h, w.in.h, w.out.h);
        Range columns = inside(left, w.stride.w, w.in.w, w.out.w);
        for (int channel = 0; channel < channels && columns.first < columns.end; channel++) {
            float *plane = image + channel * w.in.h * w.in.w + (left + columns.first * w.stride.w);
            float *taps = matrix + (channel * places + place) * pixels + columns.first;
            for (int y = rows.first; y < rows.end; y++)
                move_row(plane + (top + y * w.stride.h) * w.in.w, w.stride.w, taps + y * w.out.w,
                         columns.end - columns.first, direction);
        }
    }
}

static void unfold(const Convolution *c, float *image, float *matrix)
{
    move_patches(c, image, matrix, UNFOLD);
}

static void fold(const Convolution *c, float *matrix, float *image)
{
    move_patches(c, image, matrix, FOLD);
}

/* The sizes of one group of one image. */
typedef struct {
    int taps, pixels;
    int in, out, filters; /* floats */
} Slice;

static Slice slice_of(const Convolution *c)
{
    const Window *w = &c->window;
    int taps = tap_count(c), pixels = w->out.h * w->out.w;
    return (Slice){taps, pixels, c->inputs * w->in.h * w->in.w, c->outputs * pixels,
                   c->outputs * taps};
}

static void convolution_forward(const Step *step)
{
    const Op *op = &step->op;
    const Convolution *c = &op->convolution;
    Slice s = slice_of(c);
    start_from_bias(op, (Axes){c->batch, c->groups * c->outputs, s.pixels});
    for (int i = 0; i < c->batch * c->groups; i++) {
        unfold(c, op->in->host + i * s.in, step->scratch);
        multiply(step, c->outputs, PLAIN(op->operand->host + i % c->groups * s.filters, s.taps),
                 PLAIN(step->scratch, s.pixels), 1, op->out->host + i * s.out, s.pixels, s.taps);
    }
}

static void convolution_backward(const Step *step)
{
    const Op *op = &step->op;
    const Convolution *c = &op->convolution;
    Slice s = slice_of(c);
    if (step->of_bias)
        sum_by_channel(step->of_out, (Axes){c->batch, c->groups * c->outputs, s.pixels},
                       step->of_bias);
    for (int i = 0; i < c->batch * c->groups; i++) {
        Factor of_out = PLAIN(step->of_out + i * s.out, s.pixels);
        int filters = i % c->groups * s.filters;
        unfold(c, op->in->host + i * s.in, step->scratch);
        multiply(step, c->outputs, of_out, TRANSPOSED(step->scratch, s.pixels),
                 i < c->groups ? 0 : 1, step->of_operand + filters, s.taps, s.pixels);
        if (!step->of_in)
            continue;
        multiply(step, s.taps, TRANSPOSED(op->operand->host + filters, s.taps), of_out, 0,
                 step->scratch, s.pixels, c->outputs);
        fold(c, step->scratch, step->of_in + i * s.in);
    }
}

static uint64_t convolution_scratch(const Op *op)
{
    Slice s = slice_of(&op->convolution);
    return (uint64_t)s.taps * (uint64_t)s.pixels;
}

const Rule convolution_rule = {.forward = convolution_forward,
                               .backward = convolution_backward,
                               .scratch_floats = convolution_scratch};
