/* Chooses an OpenCL device, and owns its context, queue and buffers. */
#ifndef CAFFE_DEVICE_H
#define CAFFE_DEVICE_H

#include "base/arena.h"

#include <caffe/caffe.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef struct {
    cl_device_id id;
    cl_device_type type;
    cl_context context;
    cl_command_queue queue; /* in order, with profiling */
    bool shares_host_memory;
    struct OwnedBuffer *buffers;
} Device;

/* The device starts zeroed, and is to be closed even if opening fails. */
bool device_open(Device *device, const CaffeBackendOptions *options, CaffeError *err);
void device_close(Device *device);
void device_describe(const Device *device, char *text, size_t size);

/* Buffers last until the device is closed. */
cl_mem device_buffer(Device *device, size_t bytes, CaffeError *err);

/* The device may use `values` in place, so they must stay as they are until it is closed. */
cl_mem device_constant(Device *device, void *values, size_t bytes, CaffeError *err);

/* Turns an OpenCL status into an error that names the call. */
bool cl_check(cl_int status, const char *call, CaffeError *err);

#endif
