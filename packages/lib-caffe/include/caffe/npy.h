/* NumPy .npy files. */
#ifndef CAFFE_NPY_H
#define CAFFE_NPY_H

#include "base.h"

/* Reads little-endian float32 or float64, in C or Fortran order, as C-order floats to free(). */
float *caffe_npy_read(const char *path, CaffeShape *shape, CaffeError *err);

/* The file appears whole or not at all. */
bool caffe_npy_write(const char *path, const CaffeShape *shape, const float *values,
                     CaffeError *err);

#endif
