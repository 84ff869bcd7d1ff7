/* The OpenCL back end. Blobs stay on the device, and a pass waits only once, at its end. */
#include "net/backend.h"
#include "opencl/schedule.h"

#include <stdlib.h>

typedef struct {
    Backend base;
    CaffeTuning tuning;
    Device device;
    Kernels kernels;
    Schedule schedule;
} OpenclBackend;

static bool load(Backend *backend, Graph *graph, CaffeError *err)
{
    OpenclBackend *cl = (OpenclBackend *)backend;
    return kernels_prepare(&cl->kernels, &cl->device, cl->tuning, err) &&
           schedule_build(&cl->schedule, graph, &cl->device, &cl->kernels, err);
}

static bool write_tensor(Backend *backend, Tensor *tensor, const float *values, CaffeError *err)
{
    const OpenclBackend *cl = (const OpenclBackend *)backend;
    return cl_check(clEnqueueWriteBuffer(cl->device.queue, tensor->device, CL_TRUE, 0,
                                         tensor->count * sizeof *values, values, 0, NULL, NULL),
                    "clEnqueueWriteBuffer", err);
}

static bool read_tensor(Backend *backend, const Tensor *tensor, float *values, CaffeError *err)
{
    const OpenclBackend *cl = (const OpenclBackend *)backend;
    return cl_check(clEnqueueReadBuffer(cl->device.queue, tensor->device, CL_TRUE, 0,
                                        tensor->count * sizeof *values, values, 0, NULL, NULL),
                    "clEnqueueReadBuffer", err);
}

static void release_events(Schedule *schedule)
{
    for (int i = 0; i < schedule->count; i++) {
        if (schedule->steps[i].event)
            clReleaseEvent(schedule->steps[i].event);
        schedule->steps[i].event = NULL;
    }
}

static bool run(Backend *backend, CaffeError *err)
{
    OpenclBackend *cl = (OpenclBackend *)backend;
    release_events(&cl->schedule);
    for (int i = 0; i < cl->schedule.count; i++) {
        Step *step = &cl->schedule.steps[i];
        if (!kernels_enqueue(&cl->kernels, &cl->device, &step->launch, &step->event, err))
            return false;
    }
    return cl_check(clFinish(cl->device.queue), "clFinish", err);
}

static bool event_time(cl_event event, cl_profiling_info which, cl_ulong *ns, CaffeError *err)
{
    return cl_check(clGetEventProfilingInfo(event, which, sizeof *ns, ns, NULL),
                    "clGetEventProfilingInfo", err);
}

static bool add_layer_times(Backend *backend, double *seconds, CaffeError *err)
{
    const Schedule *schedule = &((const OpenclBackend *)backend)->schedule;
    for (int i = 0; i < schedule->count; i++) {
        const Step *step = &schedule->steps[i];
        cl_ulong start, end;
        if (!event_time(step->event, CL_PROFILING_COMMAND_START, &start, err) ||
            !event_time(step->event, CL_PROFILING_COMMAND_END, &end, err))
            return false;
        seconds[step->layer] += end > start ? (double)(end - start) * 1e-9 : 0;
    }
    return true;
}

static void close_backend(Backend *backend)
{
    OpenclBackend *cl = (OpenclBackend *)backend;
    if (cl->device.queue) /* after a failure, kernels may still be reading host memory */
        clFinish(cl->device.queue);
    release_events(&cl->schedule);
    kernels_release(&cl->kernels);
    device_close(&cl->device);
    free(cl);
}

Backend *opencl_backend_open(const CaffeBackendOptions *options, CaffeError *err)
{
    static const BackendCalls calls = {
        load, write_tensor, read_tensor, run, add_layer_times, close_backend, NULL};
    OpenclBackend *cl = checked_calloc(1, sizeof *cl);
    cl->base.calls = &calls;
    cl->tuning = options->tuning;
    if (!device_open(&cl->device, options, err)) {
        close_backend(&cl->base);
        return NULL;
    }
    device_describe(&cl->device, cl->base.ran_on, sizeof cl->base.ran_on);
    return &cl->base;
}
