/* Builds the kernels and launches them. Each has one local size, fixed when it is created. */
#ifndef CAFFE_KERNELS_H
#define CAFFE_KERNELS_H

#include "opencl/device.h"

#include <clcache.h>

typedef enum {
    KERNEL_PAD,
    KERNEL_CONVOLVE,
    KERNEL_CONVOLVE_NARROW,
    KERNEL_DENSE,
    KERNEL_POOL,
    KERNEL_LRN_ACROSS,
    KERNEL_LRN_WITHIN,
    KERNEL_SOFTMAX,
    KERNEL_AFFINE,
    KERNEL_RELU,
    KERNEL_PRELU,
    KERNEL_SQUASH,
    KERNEL_COMBINE,
    KERNEL_COPY_ROWS,
    KERNEL_COUNT
} KernelId;

/* The tiles that one task computes. A block of channels is one float16. */
enum { CONVOLUTION_BLOCK = 16, DENSE_ROWS = 4, DENSE_IMAGES = 2 };

typedef struct {
    bool wide;  /* in the form for a GPU */
    int pixels; /* of a convolution's tile */
    int piece;  /* the elements of a run that one task takes */
    ClcacheProgram *program;
    cl_kernel kernel[KERNEL_COUNT];
    size_t local_size[KERNEL_COUNT];
} Kernels;

/* A kernel and its arguments. With only `kernel` set, it runs one work group that does nothing. */
typedef struct {
    KernelId kernel;
    cl_int tasks;
    cl_mem buffers[5];
    cl_int ints[11];
    cl_float floats[3];
} Launch;

/* The kernels start zeroed, and are to be released even if building fails. */
bool kernels_prepare(Kernels *kernels, const Device *device, CaffeTuning tuning, CaffeError *err);
void kernels_release(Kernels *kernels);

/* The cache's three steps. kernels_prepare takes the last only if the cache waits for it. */
bool kernels_build(Kernels *kernels, const Device *device, CaffeTuning tuning, CaffeError *err);
bool kernels_create(Kernels *kernels, const Device *device, CaffeError *err);
bool kernels_launch_all(Kernels *kernels, const Device *device, CaffeError *err);

/* Does not wait. `event` may be NULL. */
bool kernels_enqueue(const Kernels *kernels, const Device *device, const Launch *launch,
                     cl_event *event, CaffeError *err);

#endif
