/* Our own kernel, in the form that suits the device. */
#include "engine.h"

#if HAVE_OPENCL
#include "device.h"

#include <cktimer.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS_AT_ONCE = 8, LARGEST_CPU_GROUP = 16, LARGEST_GPU_GROUP = 64 };
enum { FORM_FOR_DEVICE, FORM_CPU, FORM_GPU };

#define SOURCE(...) #__VA_ARGS__

/* clang-format off */
/* A work-item streams several rows, which keeps as many prefetchers busy and shares loads of x. */
static const char cpu_source[] = SOURCE(
    kernel void gemv(int n, global const float *a, global const float *x, global float *y)
    {
        int first = get_global_id(0) * ROWS, j = 0;
        global const float *rows[ROWS];
        float16 sums[ROWS];

        if (first >= n)
            return;
        _Pragma("unroll") for (int r = 0; r < ROWS; r++) {
            rows[r] = a + (size_t)min(first + r, n - 1) * n;
            sums[r] = 0;
        }
        for (; j + 16 <= n; j += 16) {
            float16 part = vload16(0, x + j);
            _Pragma("unroll") for (int r = 0; r < ROWS; r++)
                sums[r] += vload16(0, rows[r] + j) * part;
        }
        _Pragma("unroll") for (int r = 0; r < ROWS; r++) {
            float8 eight = sums[r].lo + sums[r].hi;
            float4 four = eight.lo + eight.hi;
            float sum = four.x + four.y + four.z + four.w;
            for (int k = j; k < n; k++)
                sum += rows[r][k] * x[k];
            if (first + r < n)
                y[first + r] = sum;
        }
    });

/* A work-group shares one row, so that neighbouring work-items read neighbouring addresses. */
static const char gpu_source[] = SOURCE(
    kernel void gemv(int n, global const float *a, global const float *x, global float *y)
    {
        local float sums[LARGEST_GROUP];
        int lane = get_local_id(0), lanes = get_local_size(0);
        global const float *row = a + get_group_id(0) * n;
        float4 four = 0;

        for (int j = lane; j < n / 4; j += lanes)
            four += vload4(j, row) * vload4(j, x);
        for (int j = n / 4 * 4 + lane; j < n; j += lanes)
            four.x += row[j] * x[j];
        sums[lane] = four.x + four.y + four.z + four.w;
        for (int reach = lanes / 2; reach; reach /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lane < reach)
                sums[lane] += sums[lane + reach];
        }
        if (!lane)
            y[get_group_id(0)] = sums[0];
    });
/* clang-format on */

static cl_kernel product;
static size_t work_items, group_size;

static void build(cl_program program)
{
    char options[64], log[8192] = "";

    snprintf(options, sizeof options, "-w -DROWS=%d -DLARGEST_GROUP=%d", ROWS_AT_ONCE,
             LARGEST_GPU_GROUP);

    cl_int status = clBuildProgram(program, 1, &device.id, options, NULL, NULL);
    if (status != CL_SUCCESS) {
        clGetProgramBuildInfo(program, device.id, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fprintf(stderr, "%s\n", log);
    }
    check(status, "clBuildProgram");
}

/* It stays a power of two, as the reduction needs. */
static size_t allowed_group_size(size_t size)
{
    size_t kernel_limit, item_limits[16];

    check(clGetKernelWorkGroupInfo(product, device.id, CL_KERNEL_WORK_GROUP_SIZE,
                                   sizeof kernel_limit, &kernel_limit, NULL),
          "clGetKernelWorkGroupInfo");
    check(clGetDeviceInfo(device.id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof item_limits, item_limits,
                          NULL),
          "clGetDeviceInfo");
    while (size > 1 && (size > kernel_limit || size > item_limits[0]))
        size /= 2;
    return size;
}

static void compile(void)
{
    int form = cktimer_choice("CK_GEMV_FORM", (const char *const[]){"auto", "cpu", "gpu", NULL});
    bool for_cpu = form == FORM_FOR_DEVICE ? device.is_cpu : form == FORM_CPU;
    const char *source = for_cpu ? cpu_source : gpu_source;
    cl_int status;
    cl_program program = clCreateProgramWithSource(device.context, 1, &source, NULL, &status);

    check(status, "clCreateProgramWithSource");
    build(program);
    product = clCreateKernel(program, "gemv", &status);
    check(status, "clCreateKernel");
    clReleaseProgram(program);
    group_size = allowed_group_size(for_cpu ? LARGEST_CPU_GROUP : LARGEST_GPU_GROUP);

    size_t rows_in_group = for_cpu ? ROWS_AT_ONCE * group_size : 1;
    work_items = (device.problem->size + rows_in_group - 1) / rows_in_group * group_size;
}

static void multiply(void)
{
    const cl_mem buffers[] = {device.matrix, device.x, device.y};
    cl_event event;

    check(clSetKernelArg(product, 0, sizeof(cl_int), &device.problem->size), "clSetKernelArg");
    for (cl_uint i = 0; i < 3; i++)
        check(clSetKernelArg(product, i + 1, sizeof(cl_mem), &buffers[i]), "clSetKernelArg");
    check(clEnqueueNDRangeKernel(device.queue, product, 1, NULL, &work_items, &group_size, 0, NULL,
                                 &event),
          "clEnqueueNDRangeKernel");
    device_advance(event);
}

static void close_engine(void)
{
    clReleaseKernel(product);
    device_close();
}

const Engine opencl_engine = {device_open, compile,         device_upload, multiply,
                              device_wait, device_download, close_engine};
#else
const Engine opencl_engine = {0};
#endif
