/* A trace's totals by call and by kernel. */
#pragma once

#include "probe/opencl/trace/call.h"

typedef struct {
    char *name;
    uint64_t count;
    uint64_t errors;
    uint64_t time_ns, longest_ns; /* on the host */
    uint64_t wait_ns;             /* the part of time_ns in calls that wait for the device */
    uint64_t device_ns;
    uint64_t bytes;
} TraceCallTotal;

typedef struct {
    char *name;
    uint64_t count; /* successful launches */
    uint64_t timed; /* those that have device times */
    uint64_t device_ns;
} TraceKernelTotal;

typedef struct {
    TraceSummary summary;
    GPtrArray *calls, *kernels; /* sorted by name */
} TraceTotals;

/* Of all these traces together; the list ends with NULL. */
TraceTotals *trace_totals_read(const char *const *paths, GError **err);
void trace_totals_free(TraceTotals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceTotals, trace_totals_free)
