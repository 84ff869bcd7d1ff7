/*
 * Runs a graph in host memory. Everything but the matrix products is here, in plain C, so a CPU
 * back end only has to bring its own convolution, dense and SGEMM routines.
 */
#ifndef CAFFE_HOST_H
#define CAFFE_HOST_H

#include "host/team.h"
#include "net/backend.h"

/* Threads run parts of an operation, each with scratch memory of its own. */
typedef struct {
    void (*run)(const Op *, Part, float *scratch);
    uint64_t (*scratch_floats)(const Op *);       /* NULL if it needs none */
    void (*prepare)(Op *, Arena *, CaffeError *); /* optional; may set op->prepared */
} HostRoutine;

typedef struct {
    const HostRoutine *convolution, *dense;
    void (*sgemm)(const Gemm *, Part, float *scratch);
    int sgemm_scratch_floats;
} HostProducts;

Backend *host_backend_new(const HostProducts *products, int threads, CaffeError *err);

extern const HostRoutine host_pooling, host_lrn, host_softmax, host_affine, host_relu, host_prelu,
    host_sigmoid, host_tanh, host_combine, host_copy;

void host_fill(float *values, size_t count, float value);

/* Multiplies the negative values by `slope`. The arrays may be the same one. */
void host_rectify(const float *in, float *out, size_t count, float slope);

#endif
