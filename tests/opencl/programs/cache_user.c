/* cache_user SOURCE [OPTIONS]: launches each kernel once, through the cache, as an engine would. */
#include "session.h"

#include <clcache.h>

enum { ITEMS = 16 };

static void launch_all(const Session *session, const ClcacheProgram *program, cl_int *values)
{
    size_t size = ITEMS * sizeof *values;
    cl_mem buffer = clCreateBuffer(session->context, CL_MEM_COPY_HOST_PTR, size, values, NULL);
    cl_uint count;
    const cl_kernel *kernels = clcache_kernels(program, &count);

    for (cl_uint i = 0; i < count; i++) {
        CHECK(clSetKernelArg(kernels[i], 0, sizeof buffer, &buffer));
        CHECK(clEnqueueNDRangeKernel(session->queue, kernels[i], 1, NULL, &(size_t){ITEMS},
                                     &(size_t){4}, 0, NULL, NULL));
    }
    CHECK(clEnqueueReadBuffer(session->queue, buffer, CL_TRUE, 0, size, values, 0, NULL, NULL));
    CHECK(clReleaseMemObject(buffer));
}

int main(int argc, char **argv)
{
    Session session = session_open();
    ClcacheProgram *program;
    cl_int values[ITEMS] = {0};
    cl_int status = clcache_build(session.context, session.device, argv[1],
                                  argc > 2 ? argv[2] : NULL, &program);

    if (status == CL_SUCCESS) {
        CHECK(clcache_create_kernels(program));
        CHECK(!clcache_kernel(program, "one") || clcache_kernel(program, "absent"));
        launch_all(&session, program, values);
        clcache_launched(program);
        clcache_launched(program);
        printf("{\"policy\": \"%s\", \"hit\": %s, \"value\": %d}\n", clcache_policy(),
               clcache_hit(program) ? "true" : "false", values[ITEMS - 1]);
    } else {
        fprintf(stderr, "error %d: %s\n", status, clcache_build_log(program));
    }
    clcache_release(program);
    session_close(&session);
    return status == CL_SUCCESS ? 0 : 3;
}
