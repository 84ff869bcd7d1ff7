/* One process's file from the tracer: its header, names and blocks, checked as they are read. */
#pragma once

#include "probe/opencl/trace/call.h"
#include "probe/opencl/tracer/format.h"

typedef struct {
    char *path;
    CltraceHeader header; /* in this machine's byte order; zeros for an empty file */
    bool incomplete;
    char *program;
    GPtrArray *call_names;
    GPtrArray *field_names; /* each begins with its type's letter */
    GArray *streams;        /* uint64_t: the offset of each stream's first block */
} TraceFile;

/* The paths of the tracer's files in a directory, sorted. */
GPtrArray *trace_file_list(const char *directory, GError **err);

TraceFile *trace_file_load(const char *path, GError **err);
void trace_file_free(TraceFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceFile, trace_file_free)

bool trace_file_read(const TraceFile *file, uint64_t offset, void *into, size_t size, GError **err);

/* Reads the header of a block, in this machine's byte order. */
bool trace_file_block(const TraceFile *file, uint64_t offset, CltraceBlock *block, GError **err);

/* Sets `err`, and returns false. */
bool trace_file_damaged(const TraceFile *file, uint64_t offset, const char *cause, GError **err);
