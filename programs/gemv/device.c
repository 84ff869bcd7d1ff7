#include <cktimer.h>
#include <stdio.h>
#include <stdlib.h>

#if HAVE_OPENCL
#include "device.h"

enum { MAX_CHOICES = 64, MAX_PENDING = 1024 };

Device device;

/* Products that may still be running. Their times are read later, so that the queue stays full. */
static struct {
    cl_event events[MAX_PENDING];
    int count;
    double seconds;
} pending;

void check(cl_int status, const char *call)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "gemv: %s failed with error %d\n", call, status);
        exit(EXIT_FAILURE);
    }
}

static cl_device_id find_device(void)
{
    cl_uint platform = cktimer_setting("CK_COMPUTE_PLATFORM_ID", 0, 0, MAX_CHOICES - 1);
    cl_uint index = cktimer_setting("CK_COMPUTE_DEVICE_ID", 0, 0, MAX_CHOICES - 1), count;
    cl_platform_id platforms[MAX_CHOICES];
    cl_device_id devices[MAX_CHOICES];

    if (clGetPlatformIDs(MAX_CHOICES, platforms, &count) != CL_SUCCESS || platform >= count ||
        clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, MAX_CHOICES, devices, &count) !=
            CL_SUCCESS ||
        index >= count) {
        fprintf(stderr, "gemv: there is no OpenCL device %u on platform %u\n", index, platform);
        exit(CKTIMER_UNAVAILABLE);
    }
    return devices[index];
}

static void ask(cl_device_info what, size_t size, void *answer)
{
    check(clGetDeviceInfo(device.id, what, size, answer, NULL), "clGetDeviceInfo");
}

static void examine_device(void)
{
    char name[1024], ran_on[sizeof name + 64];
    cl_device_type type;
    cl_uint units;
    cl_ulong largest;

    ask(CL_DEVICE_NAME, sizeof name, name);
    ask(CL_DEVICE_TYPE, sizeof type, &type);
    ask(CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units);
    ask(CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest);
    if (problem_matrix_bytes(device.problem) > largest) {
        fprintf(stderr, "gemv: the largest buffer of %s is %.0f MiB; lower CK_GEMV_SIZE\n", name,
                (double)largest / 0x1p20);
        exit(CKTIMER_UNAVAILABLE);
    }
    device.is_cpu = type & CL_DEVICE_TYPE_CPU;

    const char *kind = device.is_cpu ? "a CPU" : type & CL_DEVICE_TYPE_GPU ? "a GPU" : "other";
    snprintf(ran_on, sizeof ran_on, "OpenCL on %s (%s), %u compute unit%s", name, kind, units,
             units == 1 ? "" : "s");
    cktimer_text("ran_on", ran_on);
}

void device_open(const Problem *problem)
{
    cl_int status;

    device.problem = problem;
    device.id = find_device();
    examine_device();
    device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &status);
    check(status, "clCreateContext");
    device.queue =
        clCreateCommandQueue(device.context, device.id, CL_QUEUE_PROFILING_ENABLE, &status);
    check(status, "clCreateCommandQueue");
}

static cl_mem upload(const float *values, size_t bytes, cl_mem_flags access)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(device.context, access, bytes, NULL, &status);

    check(status, "clCreateBuffer");
    check(clEnqueueWriteBuffer(device.queue, buffer, CL_FALSE, 0, bytes, values, 0, NULL, NULL),
          "clEnqueueWriteBuffer");
    return buffer;
}

void device_upload(void)
{
    const Problem *problem = device.problem;

    device.matrix = upload(problem->matrix, problem_matrix_bytes(problem), CL_MEM_READ_ONLY);
    device.x = upload(problem->start, problem->size * sizeof(float), CL_MEM_READ_WRITE);
    /* CLBlast multiplies the old y by zero, so it must hold numbers. */
    device.y = upload(problem->start, problem->size * sizeof(float), CL_MEM_READ_WRITE);
    check(clFinish(device.queue), "clFinish");
}

static cl_ulong timestamp(cl_event event, cl_profiling_info which)
{
    cl_ulong nanoseconds;

    check(clGetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, NULL),
          "clGetEventProfilingInfo");
    return nanoseconds;
}

static void settle_pending(void)
{
    check(clFinish(device.queue), "clFinish");
    while (pending.count) {
        cl_event event = pending.events[--pending.count];
        pending.seconds += 1e-9 * (double)(timestamp(event, CL_PROFILING_COMMAND_END) -
                                           timestamp(event, CL_PROFILING_COMMAND_START));
        clReleaseEvent(event);
    }
}

void device_advance(cl_event product)
{
    cl_mem result = device.y;

    device.y = device.x;
    device.x = result;
    pending.events[pending.count++] = product;
    if (pending.count == MAX_PENDING)
        settle_pending();
}

double device_wait(void)
{
    settle_pending();

    double seconds = pending.seconds;
    pending.seconds = 0;
    return seconds;
}

void device_download(float *x)
{
    check(clEnqueueReadBuffer(device.queue, device.x, CL_TRUE, 0,
                              device.problem->size * sizeof(float), x, 0, NULL, NULL),
          "clEnqueueReadBuffer");
}

void device_close(void)
{
    clReleaseMemObject(device.matrix);
    clReleaseMemObject(device.x);
    clReleaseMemObject(device.y);
    clReleaseCommandQueue(device.queue);
    clReleaseContext(device.context);
}
#endif
