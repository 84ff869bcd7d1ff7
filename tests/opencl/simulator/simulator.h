/*
 * A simulated OpenCL 1.2 driver, for tests. Buffers are real and launches do nothing. Compiling is
 * a sleep, and a program's binary holds only the kernels that have been compiled so far.
 *
 * - CLSIM_COMPILE_AT: "build" (as NVIDIA's driver is reported to; the default) or "kernels" (Mali).
 * - CLSIM_COMPILE_MS: the sleep for each kernel, 0 by default.
 * - CLSIM_LOG: a file that gets a line "CALL KERNEL" for each compilation.
 * - CLSIM_DEVICE, CLSIM_DRIVER_VERSION: what the device says of itself.
 * - CLSIM_REJECT_BINARIES: "create", "build" or "kernels", the step that fails for a binary.
 * - CUDA_CACHE_PATH, CUDA_CACHE_DISABLE: the driver's own cache, when it compiles at build.
 *
 * The source is not preprocessed, so a kernel's name and parameters must not come from a macro.
 * `#error` at the start of a line fails the build. Calls that no dispatch entry is set for are
 * absent.
 */
#ifndef CLSIM_SIMULATOR_H
#define CLSIM_SIMULATOR_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The start of every handle. The loader reads `dispatch`. */
typedef struct Object {
    const cl_icd_dispatch *dispatch;
    cl_uint references;
    void (*clear)(void *self);
} Object;

extern cl_icd_dispatch sim_dispatch;
extern cl_device_id const sim_device;

void *sim_new(size_t size, void (*clear)(void *self), cl_int *status);
void *sim_fail(cl_int *status, cl_int error);
void *sim_retain(void *object);
cl_int sim_release(void *object);
const char *sim_setting(const char *name, const char *otherwise);

#define QUERY_PARAMETERS cl_uint name, size_t size, void *value, size_t *size_ret
cl_int sim_answer(const void *answer, size_t answer_size, size_t size, void *value,
                  size_t *size_ret);
#define ANSWER(type, ...)                                                                          \
    sim_answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), size, value, size_ret)
#define ANSWER_TEXT(text) sim_answer(text, strlen(text) + 1, size, value, size_ret)

/* Defines retain_NAME and release_NAME. */
#define COUNTED(name, type)                                                                        \
    static cl_int retain_##name(type object)                                                       \
    {                                                                                              \
        return sim_retain(object) ? CL_SUCCESS : CL_INVALID_VALUE;                                 \
    }                                                                                              \
    static cl_int release_##name(type object)                                                      \
    {                                                                                              \
        return sim_release(object);                                                                \
    }

enum { SIM_GROUP_LIMIT = 256 };

void sim_add_program_calls(void);
void sim_add_queue_calls(void);

#endif
