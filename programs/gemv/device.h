/* The OpenCL device and its buffers, which our kernel and CLBlast share. */
#ifndef DEVICE_H
#define DEVICE_H

#define CL_TARGET_OPENCL_VERSION 120
#include "problem.h"

#include <CL/cl.h>
#include <stdbool.h>

typedef struct {
    const Problem *problem;
    cl_device_id id;
    bool is_cpu;
    cl_context context;
    cl_command_queue queue;
    cl_mem matrix, x, y;
} Device;

extern Device device;

/* Ends the program unless the status is CL_SUCCESS. */
void check(cl_int status, const char *call);

void device_open(const Problem *problem);
void device_upload(void);
/* Takes the event of a product from x into y, and makes y the next x. */
void device_advance(cl_event product);
double device_wait(void);
void device_download(float *x);
void device_close(void);

#endif
