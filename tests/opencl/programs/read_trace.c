/* read_trace calls|totals|dvdt|timeline|trim PATH: the trace reader's results, as JSON. */
#include "probe/opencl/trace/dvdt.h"
#include "probe/opencl/trace/json_out.h"
#include "probe/opencl/trace/timeline.h"
#include "probe/opencl/trace/totals.h"
#include "probe/opencl/trace/trace.h"
#include "probe/opencl/trace/trim.h"

#include <inttypes.h>

static void number(const char *name, uint64_t value)
{
    printf(", \"%s\": %" PRIu64, name, value);
}

static void open_row(const char *kind, const char *name)
{
    printf("{\"%s\": ", kind);
    trace_json_string(stdout, name);
}

static bool print_call(const TraceCall *call, void *data, GError **err)
{
    (void)data;
    open_row("call", call->name);
    printf(", \"result\": %" PRId32, call->result);
    number("process", call->process);
    number("thread", call->thread);
    number("start", (uint64_t)call->start_ns);
    number("end", (uint64_t)call->end_ns);
    number("finished", call->finished);
    if (call->has_device_times) {
        number("device_start", call->device.start);
        number("device_end", call->device.end);
    }
    for (size_t i = 0; i < call->field_count; i++)
        trace_json_field(stdout, &call->fields[i]);
    puts("}");
    return trace_json_written(stdout, err);
}

static bool print_totals(const char *path, GError **err)
{
    g_autoptr(TraceTotals) totals = trace_totals_read((const char *[]){path, NULL}, err);
    if (!totals)
        return false;

    open_row("summary", "");
    number("calls", totals->summary.calls);
    number("unfinished", totals->summary.unfinished_calls);
    number("processes", totals->summary.processes);
    number("incomplete", totals->summary.incomplete_processes);
    puts("}");
    for (size_t i = 0; i < totals->calls->len; i++) {
        const TraceCallTotal *call = totals->calls->pdata[i];
        open_row("call", call->name);
        number("count", call->count);
        number("errors", call->errors);
        number("time_ns", call->time_ns);
        number("longest_ns", call->longest_ns);
        number("wait_ns", call->wait_ns);
        number("bytes", call->bytes);
        puts("}");
    }
    for (size_t i = 0; i < totals->kernels->len; i++) {
        const TraceKernelTotal *kernel = totals->kernels->pdata[i];
        open_row("kernel", kernel->name);
        number("count", kernel->count);
        number("timed", kernel->timed);
        number("device_ns", kernel->device_ns);
        puts("}");
    }
    return true;
}

static bool run(const char *action, const char *path, GError **err)
{
    if (g_str_equal(action, "totals"))
        return print_totals(path, err);
    if (g_str_equal(action, "dvdt"))
        return trace_write_dvdt(path, stdout, err);
    if (g_str_equal(action, "timeline"))
        return trace_write_timeline(path, stdout, err);
    if (g_str_equal(action, "trim"))
        return trace_trim(path, err);
    return trace_read(path, print_call, NULL, NULL, err);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) err = NULL;

    if (argc != 3)
        return 2;
    if (run(argv[1], argv[2], &err))
        return 0;
    fprintf(stderr, "error: %s\n", err->message);
    return 3; /* the sanitizers exit with 1 */
}
