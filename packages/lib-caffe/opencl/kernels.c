#include "opencl/kernels.h"

#include "base/util.h"

#include <stdio.h>

/* install.sh makes this from the files in kernels/. */
extern const unsigned char opencl_kernel_source[];

enum {
    MAX_LOCAL = 64,
    /* A long task in a small group lets a CPU's cores share even a small layer. */
    LONG_TASK_CPU_LOCAL = 8,
    /* PoCL compiles a kernel a second time for a grid with a side of 65,535 or more. */
    MAX_GRID_WIDTH = 32768,
};

static const struct {
    const char *name;
    int buffers, ints, floats;
    bool long_task;
    bool shared_task; /* in the wide form, a whole work group does one task */
} signatures[KERNEL_COUNT] = {
    [KERNEL_PAD] = {"pad", 2, 4, 0, false, false},
    [KERNEL_CONVOLVE] = {"convolve", 5, 8, 1, true, false},
    [KERNEL_CONVOLVE_NARROW] = {"convolve_narrow", 5, 8, 1, false, false},
    [KERNEL_DENSE] = {"dense", 4, 3, 1, true, true},
    [KERNEL_POOL] = {"pool", 2, 11, 0, false, false},
    [KERNEL_LRN_ACROSS] = {"lrn_across", 2, 3, 3, false, false},
    [KERNEL_LRN_WITHIN] = {"lrn_within", 2, 3, 3, false, false},
    [KERNEL_SOFTMAX] = {"softmax", 2, 2, 0, true, true},
    [KERNEL_AFFINE] = {"affine", 4, 2, 1, false, false},
    [KERNEL_RELU] = {"relu", 2, 1, 1, false, false},
    [KERNEL_PRELU] = {"prelu", 3, 2, 0, false, false},
    [KERNEL_SQUASH] = {"squash", 2, 1, 2, false, false},
    [KERNEL_COMBINE] = {"combine", 3, 2, 2, false, false},
    [KERNEL_COPY_ROWS] = {"copy_rows", 2, 3, 0, false, false},
};

/* A power of two, as the kernels' reductions need, that the device allows for this kernel. */
static size_t choose_local_size(const Kernels *kernels, KernelId id, cl_device_id device)
{
    size_t kernel_limit = 1, item_limits[16] = {1};
    clGetKernelWorkGroupInfo(kernels->kernel[id], device, CL_KERNEL_WORK_GROUP_SIZE,
                             sizeof kernel_limit, &kernel_limit, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof item_limits, item_limits, NULL);

    size_t size = signatures[id].long_task && !kernels->wide ? LONG_TASK_CPU_LOCAL : MAX_LOCAL;
    while (size > 1 && (size > kernel_limit || size > item_limits[0]))
        size /= 2;
    return size;
}

bool kernels_build(Kernels *kernels, const Device *device, CaffeTuning tuning, CaffeError *err)
{
    kernels->wide = tuning == CAFFE_TUNE_FOR_DEVICE ? !(device->type & CL_DEVICE_TYPE_CPU)
                                                    : tuning == CAFFE_TUNE_FOR_GPU;
    /* Six float16 sums fill twelve of AVX2's sixteen registers. */
    kernels->pixels = kernels->wide ? 4 : 6;
    kernels->piece = kernels->wide ? 1 : 256;

    char options[160];
    snprintf(options, sizeof options,
             "-w -cl-mad-enable -DWIDE=%d -DPIXELS=%d -DBLOCK=%d -DDENSE_ROWS=%d -DDENSE_IMAGES=%d "
             "-DMAX_LOCAL=%d -DPIECE=%d",
             kernels->wide, kernels->pixels, CONVOLUTION_BLOCK, DENSE_ROWS, DENSE_IMAGES, MAX_LOCAL,
             kernels->piece);
    cl_int status = clcache_build(device->context, device->id, (const char *)opencl_kernel_source,
                                  options, &kernels->program);
    if (status != CL_SUCCESS)
        fprintf(stderr, "%s\n", clcache_build_log(kernels->program));
    return cl_check(status, "building the kernels", err);
}

bool kernels_create(Kernels *kernels, const Device *device, CaffeError *err)
{
    if (!cl_check(clcache_create_kernels(kernels->program), "clCreateKernelsInProgram", err))
        return false;
    for (KernelId id = 0; id < KERNEL_COUNT; id++) {
        kernels->kernel[id] = clcache_kernel(kernels->program, signatures[id].name);
        if (!kernels->kernel[id])
            return caffe_fail(err, "the OpenCL program has no kernel %s", signatures[id].name);
        kernels->local_size[id] = choose_local_size(kernels, id, device->id);
    }
    return true;
}

bool kernels_launch_all(Kernels *kernels, const Device *device, CaffeError *err)
{
    for (KernelId id = 0; id < KERNEL_COUNT; id++)
        if (!kernels_enqueue(kernels, device, &(Launch){.kernel = id}, NULL, err))
            return false;
    if (!cl_check(clFinish(device->queue), "clFinish", err))
        return false;
    clcache_launched(kernels->program);
    return true;
}

/* A saved binary serves every later net, so it must hold the kernels that this one leaves idle. */
bool kernels_prepare(Kernels *kernels, const Device *device, CaffeTuning tuning, CaffeError *err)
{
    return kernels_build(kernels, device, tuning, err) && kernels_create(kernels, device, err) &&
           (!clcache_awaits_launches(kernels->program) || kernels_launch_all(kernels, device, err));
}

void kernels_release(Kernels *kernels)
{
    clcache_release(kernels->program);
}

static cl_int set_arguments(cl_kernel kernel, const Launch *launch)
{
    cl_uint index = 0;
    cl_int status = clSetKernelArg(kernel, index++, sizeof(cl_int), &launch->tasks);
    for (int i = 0; status == CL_SUCCESS && i < signatures[launch->kernel].buffers; i++)
        status = clSetKernelArg(kernel, index++, sizeof(cl_mem), &launch->buffers[i]);
    for (int i = 0; status == CL_SUCCESS && i < signatures[launch->kernel].ints; i++)
        status = clSetKernelArg(kernel, index++, sizeof(cl_int), &launch->ints[i]);
    for (int i = 0; status == CL_SUCCESS && i < signatures[launch->kernel].floats; i++)
        status = clSetKernelArg(kernel, index++, sizeof(cl_float), &launch->floats[i]);
    return status;
}

bool kernels_enqueue(const Kernels *kernels, const Device *device, const Launch *launch,
                     cl_event *event, CaffeError *err)
{
    KernelId id = launch->kernel;
    int size = (int)kernels->local_size[id];
    int tasks_per_group = kernels->wide && signatures[id].shared_task ? 1 : size;
    int groups = max_int(1, divide_up(launch->tasks, tasks_per_group));
    int rows = divide_up(groups, MAX_GRID_WIDTH / size);
    size_t global[] = {(size_t)(divide_up(groups, rows) * size), (size_t)rows};
    size_t local[] = {(size_t)size, 1};

    if (cl_check(set_arguments(kernels->kernel[id], launch), "clSetKernelArg", err) &&
        cl_check(clEnqueueNDRangeKernel(device->queue, kernels->kernel[id], 2, NULL, global, local,
                                        0, NULL, event),
                 "clEnqueueNDRangeKernel", err))
        return true;
    return caffe_prefix_error(err, "kernel %s: ", signatures[id].name);
}
