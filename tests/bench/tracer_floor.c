/* The least a tracer can do: two clock reads and a 32-byte append. A layer, or with -DPRELOAD not.
 */
#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    uint64_t call, start, end, result;
} Record;

static cl_icd_dispatch next;
static Record records[2048];
static size_t used;
static FILE *out;

static uint64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static cl_int append(uint64_t call, uint64_t start, cl_int result)
{
    records[used++] = (Record){call, start, now_ns(), (uint64_t)result};
    if (used == sizeof records / sizeof *records) {
        if (fwrite(records, sizeof records, 1, out) != 1)
            abort();
        used = 0;
    }
    return result;
}

#ifdef PRELOAD
#define WRAPPER(name) name
#else
#define WRAPPER(name) layer_##name
#endif

cl_int WRAPPER(clSetKernelArg)(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    uint64_t start = now_ns();

    return append(1, start, next.clSetKernelArg(kernel, index, size, value));
}

cl_int WRAPPER(clEnqueueNDRangeKernel)(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                       const size_t *offset, const size_t *global,
                                       const size_t *local, cl_uint wait_count,
                                       const cl_event *waits, cl_event *event)
{
    uint64_t start = now_ns();

    return append(2, start,
                  next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                              wait_count, waits, event));
}

__attribute__((constructor)) static void start(void)
{
    const char *path = getenv("FLOOR_FILE");

    out = path ? fopen(path, "ab") : NULL;
    if (!out)
        abort();
#ifdef PRELOAD
    next.clSetKernelArg = dlsym(RTLD_NEXT, "clSetKernelArg");
    next.clEnqueueNDRangeKernel = dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel");
#endif
}

#ifndef PRELOAD
cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_ret)
{
    if (name != CL_LAYER_API_VERSION || (value && size < sizeof(cl_layer_api_version)))
        return CL_INVALID_VALUE;
    if (value)
        *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    if (size_ret)
        *size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_ret,
                   const cl_icd_dispatch **layer_ret)
{
    static const cl_icd_dispatch layer = {
        .clSetKernelArg = layer_clSetKernelArg,
        .clEnqueueNDRangeKernel = layer_clEnqueueNDRangeKernel,
    };
    const cl_uint known = sizeof layer / sizeof(void *);

    next.clSetKernelArg = target->clSetKernelArg;
    next.clEnqueueNDRangeKernel = target->clEnqueueNDRangeKernel;
    *count_ret = count < known ? count : known;
    *layer_ret = &layer;
    return CL_SUCCESS;
}
#endif
