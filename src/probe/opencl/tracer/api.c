#include "probe/opencl/tracer/api.h"

#include <dlfcn.h>
#include <errno.h>

const char *const call_names[ID_LIMIT] = {
#define CALL(kind, type, name, parameters, arguments, notes) [ID_##name] = #name,
#include "probe/opencl/tracer/calls.def"
#undef CALL
};

cl_icd_dispatch below_layer;
void *hidden_functions[ID_LIMIT];

static void *find_in_library(const char *library, int flags, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | flags);
    return handle ? dlsym(handle, name) : NULL;
}

/* A plug-in (a Python module, say) binds to our symbols, yet its OpenCL is outside RTLD_NEXT. */
static void *find_function(const char *name)
{
    static const char *const libraries[] = {"libOpenCL.so.1", "libOpenCL.so", "libmali.so"};
    void *function = dlsym(RTLD_NEXT, name);

    for (size_t i = 0; !function && i < sizeof libraries / sizeof *libraries; i++)
        function = find_in_library(libraries[i], RTLD_NOLOAD, name);
    return function ? function : find_in_library(libraries[0], 0, name);
}

void *api_find_hidden_function(CallId id)
{
    int saved_errno = errno;
    void *function = find_function(call_names[id]);

    __atomic_store_n(&hidden_functions[id], function, __ATOMIC_RELAXED);
    errno = saved_errno;
    return function;
}

void api_pin_library(const void *address)
{
    Dl_info info;

    if (dladdr(address, &info) && info.dli_fname)
        (void)dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
