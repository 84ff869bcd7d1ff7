#include "probe/opencl/trace/call.h"

#include <string.h>

const TraceField *trace_call_field(const TraceCall *call, const char *name, TraceFieldType type)
{
    /* Backwards, so that the last of two fields of one name wins. */
    for (size_t i = call->field_count; i-- > 0;)
        if (call->fields[i].type == type && strcmp(call->fields[i].name, name) == 0)
            return &call->fields[i];
    return NULL;
}

uint64_t trace_call_number(const TraceCall *call, const char *name)
{
    const TraceField *field = trace_call_field(call, name, TRACE_NUMBER);

    if (!field)
        field = trace_call_field(call, name, TRACE_POINTER);
    return field ? field->number : 0;
}

TraceField *trace_sink_add_field(TraceSink *sink, const char *name, TraceFieldType type)
{
    if (sink->call.field_count == TRACE_FIELD_LIMIT)
        return NULL;
    TraceField *field = &sink->fields[sink->call.field_count++];
    *field = (TraceField){.name = name, .type = type};
    sink->call.fields = sink->fields;
    return field;
}

void trace_sink_clear(TraceSink *sink)
{
    for (size_t i = 0; i < sink->call.field_count; i++) {
        g_free(sink->fields[i].text);
        g_free(sink->fields[i].numbers);
        g_strfreev(sink->fields[i].texts);
    }
    sink->call = (TraceCall){0};
}

bool trace_sink_emit(TraceSink *sink, GError **err)
{
    TraceCall *call = &sink->call;

    call->blocking = trace_call_number(call, "blocking") != 0;
    call->bytes = trace_call_number(call, "bytes");
    call->has_device_times &= call->device.start <= call->device.end;
    if (g_str_equal(call->name, "clEnqueueNDRangeKernel") ||
        g_str_equal(call->name, "clEnqueueTask")) {
        const TraceField *name = trace_call_field(call, "name", TRACE_TEXT);
        call->kernel = name ? name->text : NULL;
    }
    sink->summary.calls++;
    sink->summary.unfinished_calls += !call->finished;

    bool ok = sink->visit(call, sink->data, err);
    trace_sink_clear(sink);
    return ok;
}
