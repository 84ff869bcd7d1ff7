#ifndef CAFFE_BLAS_H
#define CAFFE_BLAS_H

#include "host/host.h"

extern const HostRoutine blas_convolution, blas_dense;

/* A faster way for 3x3 convolutions with enough channels and pixels. It reads op->prepared. */
bool winograd_suits(const Convolution *c);
float *winograd_weights(const Op *op, Arena *arena, CaffeError *err);
int winograd_scratch_floats(const Convolution *c);
void winograd_run(const Op *op, float *scratch);

#endif
