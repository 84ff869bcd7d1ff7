/* OpenCL's declarations, the numbers of calls and fields, and the way on to the real library. */
#ifndef CKX_CLTRACE_API_H
#define CKX_CLTRACE_API_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

/* The library exports what OpenCL declares and nothing else, whatever flags build it. */
#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* For the steps of every call, which the compiler would not copy into so many wrappers unasked. */
#ifdef __OPTIMIZE__
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define ALWAYS_INLINE static inline /* forcing it here would only slow the build */
#endif

typedef enum {
    ID_NONE,
#define CALL(kind, type, name, parameters, arguments, notes) ID_##name,
#include "probe/opencl/tracer/calls.def"
#undef CALL
    ID_LIMIT
} CallId;

typedef enum {
    FIELD_NONE,
#define FIELD(type, name) FIELD_##name,
#include "probe/opencl/tracer/fields.def"
#undef FIELD
    FIELD_LIMIT
} FieldId;

_Static_assert(ID_LIMIT <= 128 && FIELD_LIMIT <= 128, "numbers are written as one-byte varints");

extern const char *const call_names[ID_LIMIT];

/* What the loader has put below this layer. All null unless the loader has made us a layer. */
extern cl_icd_dispatch below_layer;

extern void *hidden_functions[ID_LIMIT];
void *api_find_hidden_function(CallId id);

/* The function that a preloaded symbol hides, or null. */
ALWAYS_INLINE void *api_hidden_function(CallId id)
{
    void *function = __atomic_load_n(&hidden_functions[id], __ATOMIC_RELAXED);

    return function ? function : api_find_hidden_function(id);
}

/* Keeps the library that holds `address` loaded until the process ends. */
void api_pin_library(const void *address);

#define HIDDEN_FUNCTION(name) ((__typeof__(&(name)))api_hidden_function(ID_##name))

/* For the tracer's own queries, which must not pass through the tracer again. */
#define UNTRACED(name) (below_layer.name ? below_layer.name : HIDDEN_FUNCTION(name))

#pragma GCC visibility pop

#endif
