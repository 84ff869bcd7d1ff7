/* --trace=opencl: a library that is loaded into the run records every OpenCL call. */
#include "base/fs.h"
#include "base/paths.h"
#include "plan/probe.h"
#include "probe/opencl/listing.h"
#include "probe/opencl/metrics.h"
#include "probe/opencl/summary.h"
#include "probe/opencl/trace/dvdt.h"
#include "probe/opencl/trace/texts.h"
#include "probe/opencl/trace/timeline.h"
#include "probe/opencl/trace/trace.h"
#include "probe/opencl/tracer/format.h"
#include "probe/preload.h"

#define TRACER "libckx-cltrace.so"

static bool check(GError **err)
{
    g_autofree char *tracer = path_of_helper(TRACER);

    return fs_is_file(tracer) ||
           fail(err, "this ckx was built without the OpenCL tracer; install OpenCL's headers (apt "
                     "install opencl-c-headers) and build it again");
}

/* Nobody can tell whether the loader has layers, so both ways in are set. Calls count once. */
static bool set_up(ProbedRun *run, G_GNUC_UNUSED GError **err)
{
    g_autofree char *tracer = path_of_helper(TRACER);

    run->environment = g_environ_setenv(run->environment, CLTRACE_DIR_VARIABLE, run->dir, true);
    add_to_variable(run, "OPENCL_LAYERS", tracer);
    preload_helper(run, TRACER);
    return true;
}

typedef struct {
    EventVisitor *visit;
    void *data;
} Visit;

static bool visit_call(const TraceCall *call, void *data, G_GNUC_UNUSED GError **err)
{
    const Visit *visit = data;
    const TraceDeviceTimes *device = &call->device;
    /* A command is queued during its call, which ties the device's clock to the host's. */
    ProbeEvent event = {.name = call->name,
                        .start_ns = call->start_ns,
                        .end_ns = call->end_ns,
                        .waits = call->blocking,
                        .on_device = call->has_device_times,
                        .device_delay_ns = MAX(device->start, device->queued) - device->queued,
                        .device_ns = device->end - device->start};

    visit->visit(&event, visit->data);
    return true;
}

static bool each_event(const char *dir, EventVisitor *visit, void *data, GError **err)
{
    return trace_read(dir, visit_call, &(Visit){visit, data}, NULL, err);
}

static const ProbeBreakdown breakdowns[] = {
    {OPENCL_CALL_PREFIX, "call", "OpenCL call", false},
    {OPENCL_KERNEL_PREFIX, "kernel", "kernel, on the device", true},
    {0},
};

const Probe opencl_probe = {
    .name = "opencl",
    .help = "every OpenCL call, and adds totals by call and by kernel as metrics",
    .check = check,
    .set_up = set_up,
    .collect = opencl_collect,
    .event = "OpenCL call",
    .event_count = OPENCL_CALL_COUNT,
    .advice = "If it does use OpenCL, check that it keeps OPENCL_LAYERS, LD_PRELOAD and "
              "CKX_TRACE_DIR.",
    .breakdowns = breakdowns,
    .each_event = each_event,
    .suffix = CLTRACE_SUFFIX,
    .is_own_file = is_trace_file,
    .edit_texts = trace_edit_texts,
    .summarise = opencl_summarise,
    .list_events = opencl_list_calls,
    .write_timeline = trace_write_timeline,
    .ck_key = "dvdt_prof",
    .write_ck = trace_write_dvdt,
    .read_ck = opencl_read_dvdt,
};
