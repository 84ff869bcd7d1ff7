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
