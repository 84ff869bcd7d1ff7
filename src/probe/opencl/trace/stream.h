/* Decodes one stream of a trace file, a call at a time. */
#pragma once

#include "probe/opencl/trace/file.h"

typedef struct TraceStream TraceStream;

/* `clock_offset` turns the file's monotonic times into times since 1970, modulo 2^64. */
TraceStream *trace_stream_new(const TraceFile *file, uint64_t first_block, uint64_t clock_offset);
void trace_stream_free(TraceStream *stream);

/* Moves to the start of the next call. `*start_ns` is -1 at the end of the stream. */
bool trace_stream_next(TraceStream *stream, int64_t *start_ns, GError **err);

/* Reads the rest of that call into the sink. */
bool trace_stream_read_call(TraceStream *stream, TraceSink *sink, GError **err);
