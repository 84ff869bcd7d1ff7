/* The first device, with a context and a queue. Any failure ends the test program. */
#ifndef SESSION_H
#define SESSION_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(status) check(status, __LINE__)

static inline void check(cl_int status, int line)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "line %d: OpenCL error %d\n", line, status);
        exit(1);
    }
}

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} Session;

static inline Session session_open(void)
{
    Session session;
    cl_platform_id platform;
    cl_int status;

    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &session.device, NULL));
    session.context = clCreateContext(NULL, 1, &session.device, NULL, NULL, &status);
    CHECK(status);
    session.queue = clCreateCommandQueue(session.context, session.device, 0, &status);
    CHECK(status);
    return session;
}

static inline void session_close(const Session *session)
{
    CHECK(clReleaseCommandQueue(session->queue));
    CHECK(clReleaseContext(session->context));
}

#endif
