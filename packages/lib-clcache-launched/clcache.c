#include "clcache.h"

#include "key.h"
#include "store.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A policy is the step after which the binary is saved. */
typedef enum { POLICY_ORIGINAL, POLICY_PROPOSED, POLICY_LAUNCHED } Policy;

#ifndef CLCACHE_POLICY
#define CLCACHE_POLICY POLICY_LAUNCHED
#endif

struct ClcacheProgram {
    cl_context context;
    cl_device_id device;
    char *source, *options, *log;
    ClcacheDigest key;
    char *path; /* of the cache's entry; null when there is no cache */
    cl_program program;
    cl_kernel *kernels;
    char **names;
    cl_uint kernel_count;
    bool built, hit, saved;
    double save_seconds;
};

const char *clcache_policy(void)
{
    static const char *const names[] = {"original", "proposed", "launched"};

    return names[CLCACHE_POLICY];
}

const char *clcache_path(void)
{
    const char *place = getenv("VIENNACL_CACHE_PATH");

    return place && *place ? place : NULL;
}

/* The binary for our device. A program from source has a place for each device of its context. */
static unsigned char *fetch_binary(const ClcacheProgram *self, size_t *size)
{
    cl_uint count = 0, ours = 0;
    if (clGetProgramInfo(self->program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL))
        return NULL;

    cl_device_id *devices = calloc(count, sizeof *devices);
    size_t *sizes = calloc(count, sizeof *sizes);
    unsigned char **binaries = calloc(count, sizeof *binaries);
    bool ok = devices && sizes && binaries &&
              !clGetProgramInfo(self->program, CL_PROGRAM_DEVICES, count * sizeof *devices, devices,
                                NULL) &&
              !clGetProgramInfo(self->program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes,
                                sizes, NULL);
    for (cl_uint i = 0; ok && i < count; i++) {
        /* Not every driver skips a null entry, as it should. */
        binaries[i] = malloc(sizes[i] + 1);
        ok = binaries[i] != NULL;
        ours = devices[i] == self->device ? i : ours;
    }
    ok = ok && count > 0 && sizes[ours] > 0 &&
         !clGetProgramInfo(self->program, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries,
                           NULL);

    unsigned char *binary = ok ? binaries[ours] : NULL;
    *size = ok ? sizes[ours] : 0;
    for (cl_uint i = 0; binaries && i < count; i++)
        if (binaries[i] != binary)
            free(binaries[i]);
    free(binaries);
    free(sizes);
    free(devices);
    return binary;
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool saves_after(const ClcacheProgram *self, Policy step)
{
    return step == CLCACHE_POLICY && self->path && !self->hit && !self->saved;
}

/* The binary is asked for once only: on PoCL the first query fixes what it holds. */
static void reached(ClcacheProgram *self, Policy step)
{
    if (!saves_after(self, step))
        return;
    self->saved = true;

    double start = now();
    size_t size = 0;
    unsigned char *binary = fetch_binary(self, &size);
    if (binary)
        clcache_store_save(self->path, &self->key, binary, size);
    else
        clcache_store_warn(self->path, "the driver gave no binary");
    free(binary);
    self->save_seconds = now() - start;
}

static void drop_kernels(ClcacheProgram *self)
{
    for (cl_uint i = 0; i < self->kernel_count; i++) {
        clReleaseKernel(self->kernels[i]);
        free(self->names[i]);
    }
    free(self->kernels);
    free(self->names);
    self->kernels = NULL;
    self->names = NULL;
    self->kernel_count = 0;
}

static void drop_program(ClcacheProgram *self)
{
    drop_kernels(self);
    if (self->program)
        clReleaseProgram(self->program);
    self->program = NULL;
    self->built = self->hit = false;
}

static cl_int build(ClcacheProgram *self)
{
    cl_int status = clBuildProgram(self->program, 1, &self->device, self->options, NULL, NULL);

    self->built = status == CL_SUCCESS;
    return status;
}

static bool build_from_cache(ClcacheProgram *self)
{
    size_t size = 0;
    unsigned char *binary = clcache_store_load(self->path, &self->key, &size);
    if (!binary)
        return false;

    const unsigned char *binaries[] = {binary};
    cl_int accepted = CL_SUCCESS;
    self->program = clCreateProgramWithBinary(self->context, 1, &self->device, &size, binaries,
                                              &accepted, NULL);
    self->hit = self->program && accepted == CL_SUCCESS && build(self) == CL_SUCCESS;
    free(binary);
    return self->hit;
}

static cl_int build_from_source(ClcacheProgram *self)
{
    const char *strings[] = {self->source};
    cl_int status;

    drop_program(self);
    self->program = clCreateProgramWithSource(self->context, 1, strings, NULL, &status);
    if (status == CL_SUCCESS)
        status = build(self);
    if (status == CL_SUCCESS)
        reached(self, POLICY_ORIGINAL);
    return status;
}

cl_int clcache_build(cl_context context, cl_device_id device, const char *source,
                     const char *options, ClcacheProgram **program)
{
    *program = NULL;
    if (!source)
        return CL_INVALID_VALUE;
    ClcacheProgram *self = *program = calloc(1, sizeof *self);
    if (!self)
        return CL_OUT_OF_HOST_MEMORY;

    self->context = context;
    self->device = device;
    self->source = strdup(source);
    self->options = strdup(options ? options : "");
    if (!self->source || !self->options)
        return CL_OUT_OF_HOST_MEMORY;

    const char *place = clcache_path();
    if (place && clcache_key(device, source, self->options, clcache_policy(), &self->key))
        self->path = clcache_store_path(place, &self->key);
    return self->path && build_from_cache(self) ? CL_SUCCESS : build_from_source(self);
}

static cl_int read_kernel_name(cl_kernel kernel, char **name)
{
    size_t size = 0;
    cl_int status = clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    if (status != CL_SUCCESS)
        return status;

    *name = calloc(size + 1, 1);
    return *name ? clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, *name, NULL)
                 : CL_OUT_OF_HOST_MEMORY;
}

static cl_int create_kernels(ClcacheProgram *self)
{
    cl_uint count = 0;
    cl_int status = clCreateKernelsInProgram(self->program, 0, NULL, &count);
    if (status != CL_SUCCESS)
        return status;

    self->kernels = calloc(count + 1, sizeof *self->kernels);
    self->names = calloc(count + 1, sizeof *self->names);
    if (!self->kernels || !self->names)
        status = CL_OUT_OF_HOST_MEMORY;
    else if (count > 0)
        status = clCreateKernelsInProgram(self->program, count, self->kernels, NULL);
    self->kernel_count = status == CL_SUCCESS ? count : 0;

    for (cl_uint i = 0; status == CL_SUCCESS && i < count; i++)
        status = read_kernel_name(self->kernels[i], &self->names[i]);
    if (status != CL_SUCCESS)
        drop_kernels(self);
    return status;
}

cl_int clcache_create_kernels(ClcacheProgram *program)
{
    if (!program || !program->built)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    if (program->kernels)
        return CL_SUCCESS;

    cl_int status = create_kernels(program);
    /* A driver that compiles here may only now find that it cannot use the binary. */
    if (status != CL_SUCCESS && program->hit) {
        status = build_from_source(program);
        if (status == CL_SUCCESS)
            status = create_kernels(program);
    }
    if (status == CL_SUCCESS)
        reached(program, POLICY_PROPOSED);
    return status;
}

bool clcache_awaits_launches(const ClcacheProgram *program)
{
    return saves_after(program, POLICY_LAUNCHED);
}

void clcache_launched(ClcacheProgram *program)
{
    if (program && program->kernels)
        reached(program, POLICY_LAUNCHED);
}

cl_kernel clcache_kernel(const ClcacheProgram *program, const char *name)
{
    for (cl_uint i = 0; i < program->kernel_count; i++)
        if (strcmp(program->names[i], name) == 0)
            return program->kernels[i];
    return NULL;
}

const cl_kernel *clcache_kernels(const ClcacheProgram *program, cl_uint *count)
{
    *count = program->kernel_count;
    return program->kernels;
}

bool clcache_hit(const ClcacheProgram *program)
{
    return program->hit;
}

double clcache_save_seconds(const ClcacheProgram *program)
{
    return program ? program->save_seconds : 0;
}

const char *clcache_build_log(ClcacheProgram *program)
{
    size_t size = 0;

    if (!program || !program->program ||
        clGetProgramBuildInfo(program->program, program->device, CL_PROGRAM_BUILD_LOG, 0, NULL,
                              &size))
        return "";
    free(program->log);
    program->log = calloc(size + 1, 1);
    if (!program->log)
        return "";
    clGetProgramBuildInfo(program->program, program->device, CL_PROGRAM_BUILD_LOG, size,
                          program->log, NULL);
    return program->log;
}

void clcache_release(ClcacheProgram *program)
{
    if (!program)
        return;
    drop_program(program);
    free(program->source);
    free(program->options);
    free(program->log);
    free(program->path);
    free(program);
}
