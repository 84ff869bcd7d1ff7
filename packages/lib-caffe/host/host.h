/*
 * Runs a graph in host memory. Everything but the matrix products is here, in plain C, so a CPU
 * back end only has to bring its own convolution, dense and SGEMM routines.
 */
#ifndef CAFFE_HOST_H
#define CAFFE_HOST_H

#include "host/team.h"
#include "net/backend.h"

/* Threads run parts of an operation, each with scratch memory of its own. */
typedef struct HostRoutine {
    void (*run)(const Op *, Part, float *scratch);
    uint64_t (*scratch_floats)(const Op *);       /* NULL if it needs none */
    void (*prepare)(Op *, Arena *, CaffeError *); /* optional; may set op->prepared */
} HostRoutine;

typedef struct {
    const HostRoutine *convolution, *dense;
    void (*sgemm)(const Gemm *, Part, float *scratch);
    int sgemm_scratch_floats;
    /* Optional: may give operations routines of their own, and tensors a pitch. */
    bool (*rewrite)(Graph *, int threads, CaffeError *);
} HostProducts;

Backend *host_backend_new(const HostProducts *products, int threads, CaffeError *err);

extern const HostRoutine host_pooling, host_lrn, host_softmax, host_affine, host_relu, host_prelu,
    host_sigmoid, host_tanh, host_combine, host_copy;

/* By kind, without the products. */
extern const HostRoutine *const host_routines[OP_KINDS];

void host_fill(float *values, size_t count, float value);

static inline float rectified(float x, float slope)
{
    return x < 0 ? x * slope + 0.0F : x; /* adding 0 turns -0 into 0 */
}

/* Multiplies the negative values by `slope`. The arrays may be the same one. */
void host_rectify(const float *in, float *out, size_t count, float slope);

/* The last step of LRN, from the sums of squares. */
void host_normalise(const Lrn *lrn, const float *in, const float *sums, int count,
                    float *restrict out);

#endif
