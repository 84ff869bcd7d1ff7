/* The native back end: our own packed and blocked kernels, for the build's instruction set. */
#ifndef CAFFE_NATIVE_H
#define CAFFE_NATIVE_H

#include "host/host.h"

extern const HostRoutine native_convolution, native_dense;

enum {
    SGEMM_SCRATCH_FLOATS = 96 * 1024,
    SGEMM_LEAST_PIECE = 256, /* rows or columns: each piece goes through the other factor anew */
};
void native_sgemm(const Gemm *gemm, Part part, float *scratch);

/* The ways to convolve. */
extern const HostRoutine native_direct, native_narrow, native_pointwise, native_winograd;

/* Whether Winograd's method applies, and is expected to beat the direct one. */
bool native_winograd_pays(const Convolution *c);

/* The bias of each group, filled out with zeros to `padded` values. */
const float *native_padded_bias(const Op *op, int padded, Arena *arena, CaffeError *err);

/* Copies `rows` rows of each of a group's planes, from row `top` of the padded image. */
void native_pad_rows(const Convolution *c, const float *planes, int top, int rows, float *to);

/* How far each weight's input lies from its window's corner, in what native_pad_rows makes. */
const int *native_taps(const Convolution *c, int rows, Arena *arena);

/* The rows of the padded image that `rows` rows of the output depend on. */
static inline int rows_needed(const Window *w, int rows)
{
    return (rows - 1) * w->stride.h + (w->kernel.h - 1) * w->dilation.h + 1;
}

#endif
