#include "opencl/device.h"

#include "base/util.h"

#include <clcache.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_LISTED = 64 };

typedef struct OwnedBuffer {
    cl_mem buffer;
    struct OwnedBuffer *next;
} OwnedBuffer;

bool cl_check(cl_int status, const char *call, CaffeError *err)
{
    bool too_large = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
                     status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
    return status == CL_SUCCESS ||
           caffe_fail(err, "%s failed with OpenCL error %d%s", call, status,
                      too_large ? ": the net or the batch is too large for the device" : "");
}

/* PoCL reads these when it starts. The second is the name from version 4 on. */
static void limit_pocl_threads(int threads)
{
    char value[16];
    snprintf(value, sizeof value, "%d", threads);
    setenv("POCL_MAX_PTHREAD_COUNT", value, 1);
    setenv("POCL_CPU_MAX_CU_COUNT", value, 1);
}

/* Takes the first device that the indices allow, or the first GPU if there is one. */
static int consider_platform(Device *device, cl_platform_id platform, int wanted)
{
    cl_device_id ids[MAX_LISTED];
    cl_uint found = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_LISTED, ids, &found) != CL_SUCCESS)
        return 0;

    int count = min_int((int)found, MAX_LISTED);
    for (int i = 0; i < count; i++) {
        cl_device_type type = 0;
        clGetDeviceInfo(ids[i], CL_DEVICE_TYPE, sizeof type, &type, NULL);
        bool better = !device->id || (type & ~device->type & CL_DEVICE_TYPE_GPU);
        if (better && (wanted < 0 || wanted == i)) {
            device->id = ids[i];
            device->type = type;
        }
    }
    return count;
}

static bool choose(Device *device, const CaffeBackendOptions *options, CaffeError *err)
{
    cl_platform_id platforms[MAX_LISTED];
    cl_uint found = 0;
    if (clGetPlatformIDs(MAX_LISTED, platforms, &found) != CL_SUCCESS)
        found = 0;

    int count = min_int((int)found, MAX_LISTED), devices = 0;
    if (count && options->platform >= count)
        return caffe_fail(err, "there is no OpenCL platform %d: the last is %d", options->platform,
                          count - 1);
    for (int i = 0; i < count; i++)
        if (options->platform < 0 || options->platform == i)
            devices = max_int(devices, consider_platform(device, platforms[i], options->device));

    if (!devices)
        return caffe_unavailable(err, "no OpenCL device was found: install your GPU's OpenCL "
                                      "driver, or PoCL to use the CPU (Debian: pocl-opencl-icd)");
    return device->id || caffe_fail(err, "there is no OpenCL device %d: the last is %d",
                                    options->device, devices - 1);
}

static bool shares_host_memory(cl_device_id id)
{
    cl_bool unified = CL_FALSE;
#ifdef DISABLE_DEVICE_HOST_UNIFIED_MEMORY
    (void)id;
#else
    clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
#endif
    return unified;
}

bool device_open(Device *device, const CaffeBackendOptions *options, CaffeError *err)
{
    if (options->threads)
        limit_pocl_threads(options->threads);
    if (!choose(device, options, err))
        return false;
    device->shares_host_memory = shares_host_memory(device->id);

    cl_platform_id platform = NULL;
    cl_int status;
    clGetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    device->context = clCreateContext(properties, 1, &device->id, NULL, NULL, &status);
    if (!cl_check(status, "clCreateContext", err))
        return false;
    device->queue =
        clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &status);
    return cl_check(status, "clCreateCommandQueue", err);
}

void device_close(Device *device)
{
    while (device->buffers) {
        OwnedBuffer *owned = device->buffers;
        device->buffers = owned->next;
        clReleaseMemObject(owned->buffer);
        free(owned);
    }
    if (device->queue)
        clReleaseCommandQueue(device->queue);
    if (device->context)
        clReleaseContext(device->context);
}

void device_describe(const Device *device, char *text, size_t size)
{
    char name[256] = "an unnamed device";
    cl_uint units = 0;
    const char *kind = device->type & CL_DEVICE_TYPE_CPU   ? "a CPU"
                       : device->type & CL_DEVICE_TYPE_GPU ? "a GPU"
                                                           : "an accelerator";
    clGetDeviceInfo(device->id, CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(device->id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    snprintf(text, size, "OpenCL on %s (%s), %u compute unit%s, weights %s, kernel cache %s (%s)",
             name, kind, units, units == 1 ? "" : "s",
             device->shares_host_memory ? "in host memory" : "copied", clcache_policy(),
             clcache_path() ? "path set" : "no path");
}

static cl_mem create_buffer(Device *device, cl_mem_flags flags, void *values, size_t bytes,
                            CaffeError *err)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(device->context, flags, bytes, values, &status);
    if (!cl_check(status, "clCreateBuffer", err))
        return NULL;

    OwnedBuffer *owned = checked_calloc(1, sizeof *owned);
    *owned = (OwnedBuffer){buffer, device->buffers};
    device->buffers = owned;
    return buffer;
}

cl_mem device_buffer(Device *device, size_t bytes, CaffeError *err)
{
    return create_buffer(device, CL_MEM_READ_WRITE, NULL, bytes, err);
}

cl_mem device_constant(Device *device, void *values, size_t bytes, CaffeError *err)
{
    cl_mem_flags source = device->shares_host_memory ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    return create_buffer(device, CL_MEM_READ_ONLY | source, values, bytes, err);
}
