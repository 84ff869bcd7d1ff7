/* The table of callbacks behind which each back end runs one graph. */
#ifndef CAFFE_BACKEND_H
#define CAFFE_BACKEND_H

#include "net/gemm.h"
#include "net/graph.h"

#include <caffe/caffe.h>

typedef struct Backend Backend;

typedef struct {
    bool (*load)(Backend *, Graph *, CaffeError *);
    bool (*write)(Backend *, Tensor *, const float *values, CaffeError *);
    bool (*read)(Backend *, const Tensor *, float *values, CaffeError *);
    bool (*run)(Backend *, CaffeError *); /* the whole graph, to its end */
    bool (*add_layer_times)(Backend *, double *seconds, CaffeError *);
    void (*close)(Backend *);
    void (*sgemm)(Backend *, const Gemm *); /* in host memory; needs no graph; NULL on OpenCL */
} BackendCalls;

/* The first member of each back end's own struct. */
struct Backend {
    const BackendCalls *calls;
    char ran_on[CAFFE_RAN_ON_SIZE];
};

/* Opens the one that options->kind names. */
Backend *backend_open(const CaffeBackendOptions *options, CaffeError *err);

Backend *native_backend_open(const CaffeBackendOptions *options, CaffeError *err);
Backend *openblas_backend_open(const CaffeBackendOptions *options, CaffeError *err);
Backend *opencl_backend_open(const CaffeBackendOptions *options, CaffeError *err);

#endif
