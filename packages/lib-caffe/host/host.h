/*
 * Runs a graph in host memory. Everything but the two matrix products is here, in plain C, so a
 * CPU back end only has to bring its own convolution and dense routines.
 */
#ifndef CAFFE_HOST_H
#define CAFFE_HOST_H

#include "net/backend.h"

#include <stdint.h>

typedef struct {
    void (*run)(const Op *, float *scratch);
    uint64_t (*scratch_floats)(const Op *);       /* NULL if it needs none */
    void (*prepare)(Op *, Arena *, CaffeError *); /* optional; may set op->prepared */
} HostRoutine;

Backend *host_backend_new(const HostRoutine *convolution, const HostRoutine *dense);

extern const HostRoutine host_pooling, host_lrn, host_softmax, host_affine, host_relu, host_prelu,
    host_sigmoid, host_tanh, host_combine, host_copy;

void host_fill(float *values, size_t count, float value);

/* Multiplies the negative values by `slope`. The arrays may be the same one. */
void host_rectify(const float *in, float *out, size_t count, float slope);

#endif
