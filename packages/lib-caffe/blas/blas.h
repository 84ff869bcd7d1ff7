#ifndef CAFFE_BLAS_H
#define CAFFE_BLAS_H

#include "host/host.h"

extern const HostRoutine blas_convolution, blas_dense;

#endif
