/*
 * Builds OpenCL programs through a cache of binaries in $VIENNACL_CACHE_PATH. The library's policy
 * decides after which of the three steps below a binary is saved; the caller always takes all
 * three.
 */
#ifndef CLCACHE_H
#define CLCACHE_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One thread at a time may use a program. Different programs are independent. */
typedef struct ClcacheProgram ClcacheProgram;

/* "original", "proposed" or "launched". */
const char *clcache_policy(void);

/* $VIENNACL_CACHE_PATH, or null if it is unset or empty. */
const char *clcache_path(void);

/*
 * Step 1: loads the program from the cache, or else builds it from source. `options` may be null.
 * Release `*program` even after a failure; until then clcache_build_log may say what went wrong.
 */
cl_int clcache_build(cl_context context, cl_device_id device, const char *source,
                     const char *options, ClcacheProgram **program);

/* Step 2: creates all of its kernels, with clCreateKernelsInProgram. */
cl_int clcache_create_kernels(ClcacheProgram *program);

/* Step 3: says that each kernel's first launch, with its real local size, has finished. */
void clcache_launched(ClcacheProgram *program);

/* After step 2: whether step 3 will save, so that kernels not yet needed are worth launching. */
bool clcache_awaits_launches(const ClcacheProgram *program);

/* Null if there is no such kernel. Kernels belong to the program. */
cl_kernel clcache_kernel(const ClcacheProgram *program, const char *name);
const cl_kernel *clcache_kernels(const ClcacheProgram *program, cl_uint *count);

/* Whether the program came from the cache. Final after step 2, which may still reject a binary. */
bool clcache_hit(const ClcacheProgram *program);

/* The time that the steps so far spent on getting the binary from the driver and writing it. */
double clcache_save_seconds(const ClcacheProgram *program);

/* The compiler's messages, or "". They belong to the program. */
const char *clcache_build_log(ClcacheProgram *program);

void clcache_release(ClcacheProgram *program);

#ifdef __cplusplus
}
#endif

#endif
