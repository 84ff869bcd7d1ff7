/* One OpenCL call, and the sink in which either reader builds it and hands it on. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef enum {
    TRACE_NUMBER,   /* number */
    TRACE_POINTER,  /* number */
    TRACE_TEXT,     /* text, valid UTF-8 */
    TRACE_BYTES,    /* text, two hex digits a byte */
    TRACE_NUMBERS,  /* numbers, count */
    TRACE_POINTERS, /* numbers, count */
    TRACE_TEXTS,    /* texts, count */
} TraceFieldType;

typedef struct {
    const char *name;
    TraceFieldType type;
    uint64_t number;
    char *text;
    uint64_t *numbers;
    char **texts;
    size_t count;
} TraceField;

/* Nanoseconds on the device's own clock. */
typedef struct {
    uint64_t queued, submit, start, end;
} TraceDeviceTimes;

typedef struct {
    const char *name;
    const char *program;      /* the process's name; empty if unknown */
    uint32_t process, thread; /* 0 if unknown */
    int64_t start_ns, end_ns; /* since 1970, UTC; start_ns <= end_ns */
    int32_t result;           /* OpenCL's error code */
    bool finished;            /* false if the trace stops inside the call: no time, no result */
    bool blocking;            /* the call waits for the device */
    uint64_t bytes;           /* read, written, copied, filled or mapped */
    const char *kernel;       /* the name of the kernel that it launches, or null */
    bool has_device_times;    /* and then device.start <= device.end */
    TraceDeviceTimes device;
    const TraceField *fields;
    size_t field_count;
} TraceCall;

typedef struct {
    uint64_t calls;
    uint64_t unfinished_calls;
    unsigned processes;
    unsigned incomplete_processes; /* their file could not grow, so calls are missing */
} TraceSummary;

/* `call` lasts until the visitor returns. To stop reading, set `err` and return false. */
typedef bool (*TraceVisitor)(const TraceCall *call, void *data, GError **err);

/* Null unless the call has a field of that name and type. */
const TraceField *trace_call_field(const TraceCall *call, const char *name, TraceFieldType type);
/* The value of a number or pointer field, or 0. */
uint64_t trace_call_number(const TraceCall *call, const char *name);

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
