/*
 * 3x3 convolution by Winograd's F(4x4, 3x3), after Lavin and Gray, "Fast Algorithms for
 * Convolutional Neural Networks": a tile of 4x4 outputs takes 36 products in place of 144. Each of
 * the 36 is one GEMM over tiles and channels. Channels lie last, so the transforms vectorise.
 */
#include "blas/blas.h"

#include "base/util.h"

#include <cblas.h>

enum { TAPS = 3, TILE = 4, SPAN = TILE + TAPS - 1, POINTS = SPAN * SPAN };

enum {
    /* With less, the transforms and the weights, which grow fourfold, cost what is saved. */
    MIN_CHANNELS = 64,
    MIN_TILES = 48,
    MAX_CHANNELS = 4096, /* keeps every index within an int */
    BLOCK_TILES = 256,
    SKEW = 16, /* between the 36 matrices, so that they do not share cache sets */
};

typedef struct {
    int image, y, x;
} Tile;

/* The places in scratch memory. */
typedef struct {
    float *square, *half_done; /* one tile, [SPAN][SPAN][channel] */
    float *in, *out;           /* [point][tile][channel] */
    int in_step, out_step;     /* from one point to the next */
} Work;

static int tile_count(const Convolution *c)
{
    return c->batch * divide_up(c->window.out.h, TILE) * divide_up(c->window.out.w, TILE);
}

static int block_tiles(const Convolution *c)
{
    return divide_up(tile_count(c), divide_up(tile_count(c), BLOCK_TILES));
}

static Tile locate(const Convolution *c, int index)
{
    int rows = divide_up(c->window.out.h, TILE), columns = divide_up(c->window.out.w, TILE);
    return (Tile){index / columns / rows, index / columns % rows * TILE, index % columns * TILE};
}

static bool is_square(Extent extent, int size)
{
    return extent.h == size && extent.w == size;
}

bool winograd_suits(const Convolution *c)
{
    const Window *w = &c->window;
    return is_square(w->kernel, TAPS) && is_square(w->stride, 1) && is_square(w->dilation, 1) &&
           min_int(c->inputs, c->outputs) >= MIN_CHANNELS &&
           max_int(c->inputs, c->outputs) <= MAX_CHANNELS &&
           c->groups * c->inputs * c->outputs <= CAFFE_MAX_ELEMENTS / POINTS &&
           min_int(w->out.h, w->out.w) >= TILE && tile_count(c) >= MIN_TILES;
}

/* Each transform works along one axis of a tile, on `n` channels. Steps are in floats. */
typedef void Transform(const float *in, int in_step, float *out, int out_step, int n);

/* The rows that a transform writes never overlap, which the compiler cannot tell. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" /* a sanitizer build cannot vectorise */
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

static void transform_weights(const float *in, int in_step, float *out, int out_step, int n)
{
    INDEPENDENT
    for (int i = 0; i < n; i++) {
        float g0 = in[i], g1 = in[in_step + i], g2 = in[2 * in_step + i];
        out[i] = g0 / 4;
        out[out_step + i] = -(g0 + g1 + g2) / 6;
        out[2 * out_step + i] = -(g0 - g1 + g2) / 6;
        out[3 * out_step + i] = (g0 + 2 * g1 + 4 * g2) / 24;
        out[4 * out_step + i] = (g0 - 2 * g1 + 4 * g2) / 24;
        out[5 * out_step + i] = g2;
    }
}

static void transform_input(const float *in, int in_step, float *out, int out_step, int n)
{
    INDEPENDENT
    for (int i = 0; i < n; i++) {
        float d0 = in[i], d1 = in[in_step + i], d2 = in[2 * in_step + i];
        float d3 = in[3 * in_step + i], d4 = in[4 * in_step + i], d5 = in[5 * in_step + i];
        out[i] = 4 * d0 - 5 * d2 + d4;
        out[out_step + i] = (d4 - 4 * d2) + (d3 - 4 * d1);
        out[2 * out_step + i] = (d4 - 4 * d2) - (d3 - 4 * d1);
        out[3 * out_step + i] = (d4 - d2) + 2 * (d3 - d1);
        out[4 * out_step + i] = (d4 - d2) - 2 * (d3 - d1);
        out[5 * out_step + i] = 4 * d1 - 5 * d3 + d5;
    }
}

static void transform_output(const float *in, int in_step, float *out, int out_step, int n)
{
    INDEPENDENT
    for (int i = 0; i < n; i++) {
        float m0 = in[i], m1 = in[in_step + i], m2 = in[2 * in_step + i];
        float m3 = in[3 * in_step + i], m4 = in[4 * in_step + i], m5 = in[5 * in_step + i];
        out[i] = m0 + (m1 + m2) + (m3 + m4);
        out[out_step + i] = (m1 - m2) + 2 * (m3 - m4);
        out[2 * out_step + i] = (m1 + m2) + 4 * (m3 + m4);
        out[3 * out_step + i] = (m1 - m2) + 8 * (m3 - m4) + m5;
    }
}

/* A square of points, `step` floats apart, each of which holds the channels. */
typedef struct {
    float *first;
    int side, step;
} Square;

static void transform_square(Transform *transform, Square in, float *half_done, Square out, int n)
{
    for (int x = 0; x < in.side; x++)
        transform(in.first + x * in.step, in.side * in.step, half_done + x * n, in.side * n, n);
    for (int y = 0; y < out.side; y++)
        transform(half_done + y * in.side * n, n, out.first + y * out.side * out.step, out.step, n);
}

/* The result lies as [group][point][output][input]. */
float *winograd_weights(const Op *op, Arena *arena, CaffeError *err)
{
    const Convolution *c = &op->convolution;
    int n = c->inputs, matrix = c->outputs * n;
    float *square = arena_alloc(arena, (size_t)n * TAPS * (TAPS + SPAN), sizeof(float));
    float *result = arena_floats(arena, (size_t)matrix * POINTS * c->groups, err);

    for (int o = 0; result && o < c->groups * c->outputs; o++) {
        const float *filter = op->operand->host + o * tap_count(c);
        float *out = result + o / c->outputs * POINTS * matrix + o % c->outputs * n;
        for (int i = 0; i < n; i++)
            for (int tap = 0; tap < TAPS * TAPS; tap++)
                square[tap * n + i] = *filter++;
        transform_square(transform_weights, (Square){square, TAPS, n}, square + TAPS * TAPS * n,
                         (Square){out, SPAN, matrix}, n);
    }
    return result;
}

static void gather_tile(const Op *op, int group, Tile tile, float *square)
{
    const Convolution *c = &op->convolution;
    const Window *w = &c->window;
    int n = c->inputs, plane = w->in.h * w->in.w;
    const float *planes = op->in->host + (tile.image * c->groups + group) * n * plane;

    for (int point = 0; point < POINTS; point++, square += n) {
        int y = tile.y + point / SPAN - w->pad.h, x = tile.x + point % SPAN - w->pad.w;
        if (y < 0 || y >= w->in.h || x < 0 || x >= w->in.w)
            host_fill(square, (size_t)n, 0);
        else
            for (int i = 0; i < n; i++)
                square[i] = planes[i * plane + y * w->in.w + x];
    }
}

static void scatter_tile(const Op *op, int group, Tile tile, float *square)
{
    const Convolution *c = &op->convolution;
    Extent size = c->window.out;
    int n = c->outputs, plane = size.h * size.w;
    float *planes = op->out->host + (tile.image * c->groups + group) * n * plane;

    for (int point = 0; point < TILE * TILE; point++, square += n) {
        int y = tile.y + point / TILE, x = tile.x + point % TILE;
        if (y >= size.h || x >= size.w)
            continue;
        if (op->bias)
            for (int o = 0; o < n; o++)
                square[o] += op->bias->host[group * n + o];
        host_rectify(square, square, (size_t)n, op->negative_slope);
        for (int o = 0; o < n; o++)
            planes[o * plane + y * size.w + x] = square[o];
    }
}

static void convolve_block(const Op *op, int group, int first, int tiles, const Work *work)
{
    const Convolution *c = &op->convolution;
    const float *weights = op->prepared;
    int inputs = c->inputs, outputs = c->outputs;

    for (int t = 0; t < tiles; t++) {
        gather_tile(op, group, locate(c, first + t), work->square);
        transform_square(transform_input, (Square){work->square, SPAN, inputs}, work->half_done,
                         (Square){work->in + t * inputs, SPAN, work->in_step}, inputs);
    }
    for (int point = 0; point < POINTS; point++)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, tiles, outputs, inputs, 1,
                    work->in + point * work->in_step, inputs,
                    weights + (group * POINTS + point) * outputs * inputs, inputs, 0,
                    work->out + point * work->out_step, outputs);
    for (int t = 0; t < tiles; t++) {
        transform_square(transform_output, (Square){work->out + t * outputs, SPAN, work->out_step},
                         work->half_done, (Square){work->square, TILE, outputs}, outputs);
        scatter_tile(op, group, locate(c, first + t), work->square);
    }
}

static int square_floats(const Convolution *c)
{
    return POINTS * max_int(c->inputs, c->outputs);
}

void winograd_run(const Op *op, float *scratch)
{
    const Convolution *c = &op->convolution;
    int tiles = tile_count(c), block = block_tiles(c);
    Work work = {.square = scratch,
                 .half_done = scratch + square_floats(c),
                 .in = scratch + 2 * square_floats(c),
                 .in_step = block * c->inputs + SKEW,
                 .out_step = block * c->outputs + SKEW};
    work.out = work.in + POINTS * work.in_step;

    for (int group = 0; group < c->groups; group++)
        for (int first = 0; first < tiles; first += block)
            convolve_block(op, group, first, min_int(block, tiles - first), &work);
}

int winograd_scratch_floats(const Convolution *c)
{
    return 2 * square_floats(c) + POINTS * (block_tiles(c) * (c->inputs + c->outputs) + 2 * SKEW);
}
