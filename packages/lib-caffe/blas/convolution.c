/* Convolution as GEMM over unfolded patches, a band of output rows at a time to stay in cache. */
#include "blas/blas.h"

#include "base/util.h"

#include <cblas.h>
#include <string.h>

/* Wide enough to repay GEMM's packing of the weights, which it does on every call. */
enum { BAND_PIXELS = 768 };

typedef struct {
    int first, rows;
} Band;

static int band_rows(const Window *w)
{
    int bands = divide_up(w->out.h, max_int(1, BAND_PIXELS / w->out.w));
    return divide_up(w->out.h, bands);
}

static size_t padded_floats(const Convolution *c)
{
    Extent size = padded_size(&c->window);
    return c->window.pad.h || c->window.pad.w ? (size_t)(c->inputs * size.h * size.w) : 0;
}

/* Copies one group's planes inside a border that is already zero. */
static void pad_planes(const Convolution *c, const float *in, float *padded)
{
    const Window *w = &c->window;
    Extent size = padded_size(w);
    for (int channel = 0; channel < c->inputs; channel++)
        for (int y = 0; y < w->in.h; y++, in += w->in.w)
            memcpy(padded + (channel * size.h + y + w->pad.h) * size.w + w->pad.w, in,
                   (size_t)w->in.w * sizeof *in);
}

/* Rows are short, so fixed-size pieces, the last one overlapping, beat a call to memcpy. */
static inline void copy_row(const float *restrict in, float *restrict out, int count)
{
    enum { PIECE = 8 };
    for (int x = 0; x < count - PIECE; x += PIECE)
        memcpy(out + x, in + x, PIECE * sizeof *in);
    memcpy(out + count - PIECE, in + count - PIECE, PIECE * sizeof *in);
}

static inline void gather_row(const float *restrict in, float *restrict out, int count, int stride)
{
    for (int x = 0; x < count; x++)
        out[x] = in[x * stride];
}

/* What one tap of the kernel sees at each output pixel. Constant strides vectorise. */
static void unfold_tap(const Window *w, const float *in, int rows, float *out)
{
    size_t step = (size_t)w->stride.h * (size_t)padded_size(w).w;
    int width = w->out.w, stride = w->stride.w;
    for (int y = 0; y < rows; y++, out += width) {
        const float *row = in + y * step;
        if (stride == 1 && width >= 8)
            copy_row(row, out, width);
        else if (stride == 2)
            gather_row(row, out, width, 2);
        else if (stride == 4)
            gather_row(row, out, width, 4);
        else
            gather_row(row, out, width, stride);
    }
}

static void unfold(const Convolution *c, const float *padded, Band band, float *patches)
{
    const Window *w = &c->window;
    Extent size = padded_size(w);
    for (int channel = 0; channel < c->inputs; channel++) {
        for (int ky = 0; ky < w->kernel.h; ky++) {
            int y = band.first * w->stride.h + ky * w->dilation.h;
            const float *row = padded + (channel * size.h + y) * size.w;
            for (int kx = 0; kx < w->kernel.w; kx++, patches += band.rows * w->out.w)
                unfold_tap(w, row + kx * w->dilation.w, band.rows, patches);
        }
    }
}

/* Makes `pixels` outputs in each of a group's planes. Bias and ReLU find them still in cache. */
static void multiply(const Op *op, int group, const float *patches, int patch_stride, int pixels,
                     float *out)
{
    const Convolution *c = &op->convolution;
    int plane = c->window.out.h * c->window.out.w, patch = tap_count(c);
    const float *weights = op->operand->host + group * c->outputs * patch;

    for (int o = 0; o < c->outputs; o++)
        host_fill(out + o * plane, (size_t)pixels,
                  op->bias ? op->bias->host[group * c->outputs + o] : 0);
    if (c->outputs == 1) /* depthwise: too little work to repay GEMM's packing */
        cblas_sgemv(CblasRowMajor, CblasTrans, patch, pixels, 1, patches, patch_stride, weights, 1,
                    1, out, 1);
    else
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, c->outputs, pixels, patch, 1,
                    weights, patch, patches, patch_stride, 1, out, plane);
    for (int o = 0; o < c->outputs; o++)
        host_rectify(out + o * plane, out + o * plane, (size_t)pixels, op->negative_slope);
}

static void convolve_group(const Op *op, int group, const float *in, float *out, float *scratch)
{
    const Convolution *c = &op->convolution;
    const Window *w = &c->window;
    if (is_pointwise(w)) {
        multiply(op, group, in, w->in.h * w->in.w, w->in.h * w->in.w, out);
        return;
    }

    float *patches = scratch + padded_floats(c);
    if (padded_floats(c)) {
        pad_planes(c, in, scratch);
        in = scratch;
    }
    for (int first = 0, rows = band_rows(w); first < w->out.h; first += rows) {
        Band band = {first, min_int(rows, w->out.h - first)};
        int pixels = band.rows * w->out.w;
        unfold(c, in, band, patches);
        multiply(op, group, patches, pixels, pixels, out + first * w->out.w);
    }
}

static void run(const Op *op, Part whole, float *scratch)
{
    (void)whole;
    const Convolution *c = &op->convolution;
    int in_size = c->inputs * c->window.in.h * c->window.in.w;
    int out_size = c->outputs * c->window.out.h * c->window.out.w;

    if (op->prepared) {
        winograd_run(op, scratch);
        return;
    }
    host_fill(scratch, padded_floats(c), 0);
    for (int i = 0; i < c->batch * c->groups; i++)
        convolve_group(op, i % c->groups, op->in->host + i * in_size, op->out->host + i * out_size,
                       scratch);
}

static uint64_t scratch_floats(const Op *op)
{
    const Convolution *c = &op->convolution;
    if (op->prepared)
        return (uint64_t)winograd_scratch_floats(c);
    if (is_pointwise(&c->window))
        return 0;
    return padded_floats(c) +
           (uint64_t)tap_count(c) * (uint64_t)(band_rows(&c->window) * c->window.out.w);
}

static void prepare(Op *op, Arena *arena, CaffeError *err)
{
    if (winograd_suits(&op->convolution))
        op->prepared = winograd_weights(op, arena, err);
}

const HostRoutine blas_convolution = {run, scratch_floats, prepare};
