/* What the two readers share: building one call at a time, and handing it on. */
#pragma once

#include "probe/opencl/trace/call.h"

enum { TRACE_FIELD_LIMIT = 64 };

typedef struct {
    TraceCall call;
    TraceField fields[TRACE_FIELD_LIMIT];
    TraceVisitor visit;
    void *data;
    TraceSummary summary;
} TraceSink;

/* An empty field, whose text and arrays the sink will free. Null if there are too many. */
TraceField *trace_sink_add_field(TraceSink *sink, const char *name, TraceFieldType type);

/* Completes the call from its fields, visits it, and clears it for the next. */
bool trace_sink_emit(TraceSink *sink, GError **err);

void trace_sink_clear(TraceSink *sink);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TraceSink, trace_sink_clear)
