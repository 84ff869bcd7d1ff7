/*
 * The native back end: our own packed and blocked kernels, for the build's instruction set. Between
 * layers it keeps images with their channels last; layout.c decides where.
 */
#ifndef CAFFE_NATIVE_H
#define CAFFE_NATIVE_H

#include "host/host.h"

enum {
    SGEMM_SCRATCH_FLOATS = 96 * 1024,
    SGEMM_LEAST_PIECE = 256, /* rows or columns: each piece goes through the other factor anew */
};
void native_sgemm(const Gemm *gemm, Part part, float *scratch);

/* These work on planes. */
extern const HostRoutine native_dense, native_narrow;

/* These write channels last, and read them so. The direct way reads planes too, and no padding. */
extern const HostRoutine native_direct, native_depthwise, native_strassen, native_winograd;
extern const HostRoutine native_pooling, native_lrn, native_by_channel, native_by_value,
    native_copy;

/* From either layout to the other. */
extern const HostRoutine native_reorder;

/* These ready a convolution's input, and carry its description. Padding keeps the layout. */
extern const HostRoutine native_pad, native_fold;

/* The steps that rewrite a graph, in their order. */
bool native_lay_out(Graph *graph, CaffeError *err);
void native_merge(Graph *graph);
void native_plan_rounds(Graph *graph, int threads);

/* Whether Winograd's method is expected to beat the direct one, once any stride is folded. */
bool native_winograd_pays(const Convolution *c);
bool native_strassen_pays(const Convolution *c);

/*
 * A stride s can be turned into s x s times the channels, which makes AlexNet's 11x11 a 3x3. These
 * give the same convolution on what native_fold makes, and its weights.
 */
Convolution native_folded(const Convolution *c);
void native_fold_weights(const Convolution *c, const float *weights, float *folded);

/* The bias of each group, filled out with zeros to `padded` values. */
const float *native_padded_bias(const Op *op, int padded, Arena *arena, CaffeError *err);

/* Where each output pixel's window starts in an input that needs no padding. */
const int *native_corners(const Op *op, Arena *arena);

/* The size of even blocks of about `wanted` rows, in whole tiles of the kernel. */
int native_block_rows(int rows, int wanted);

/* Copies one plane into the middle of its padding. */
void native_pad_plane(const Window *w, const float *plane, float *to);

static inline int plane_size(const Tensor *images)
{
    return images->shape.dim[2] * images->shape.dim[3];
}

/* Pixels are counted through the batch. */
static inline float *pixel_at(const Tensor *images, int pixel)
{
    return images->host + (ptrdiff_t)pixel * images->pitch;
}

#endif
