#include "table/metrics.h"

#include "base/text.h"
#include "plan/probe.h"

typedef struct {
    const char *name; /* one that ends with a dot stands for all that start with it */
    const char *unit;
    Direction better;
    const char *label;
} Metric;

static const Metric metrics[] = {
    {"execution_time", "s", DIRECTION_LOWER, "the time that the program reports, or wall time"},
    {"total_execution_time", "s", DIRECTION_LOWER, "the time of all repeats in one run"},
    {"wall_time", "s", DIRECTION_LOWER, "time from start to exit"},
    {"user_time", "s", DIRECTION_LOWER, "CPU time in user mode"},
    {"system_time", "s", DIRECTION_LOWER, "CPU time in the kernel"},
    {"wait_time", "s", DIRECTION_LOWER, "time with no thread ready to run"},
    {"parallel_time", "s", DIRECTION_UNKNOWN, "time with several threads ready to run"},
    {"untimed_time", "s", DIRECTION_LOWER, "wall time that the program's own clock leaves out"},
    {"parts.", "s", DIRECTION_LOWER, "the time of one part of a run"},
    {"peak_rss", "B", DIRECTION_LOWER, "peak resident memory"},
    {"page_faults", "", DIRECTION_LOWER, "page faults, minor and major"},
    {"context_switches", "", DIRECTION_LOWER, "times that a thread waited, or lost its CPU"},
    {"bytes_read", "B", DIRECTION_LOWER, "bytes read from files and pipes, cached or not"},
    {"bytes_written", "B", DIRECTION_LOWER, "bytes written to files and pipes"},
    {"server.startup_time", "s", DIRECTION_LOWER, "time until the server was ready"},
    {"server.cpu_time", "s", DIRECTION_LOWER, "the server's CPU time, from start to exit"},
    {"server.peak_rss", "B", DIRECTION_LOWER, "the server's peak resident memory"},
    {"instructions", "", DIRECTION_LOWER, "instructions retired"},
    {"cycles", "", DIRECTION_LOWER, "CPU cycles"},
    {"cache_misses", "", DIRECTION_LOWER, "cache misses"},
    {"branch_misses", "", DIRECTION_LOWER, "mispredicted branches"},
    {"cpu_frequency", "Hz", DIRECTION_UNKNOWN, "the fastest CPU's clock after a run"},
    {"temperature", "°C", DIRECTION_UNKNOWN, "the hottest zone after a run"},
    {"compilation_time", "s", DIRECTION_LOWER, "time to compile"},
    {"binary_size", "B", DIRECTION_LOWER, "the size of the executable"},
    {"code_size", "B", DIRECTION_LOWER, "the size of its code"},
};

static const Metric *find(const char *name)
{
    for (const Metric *row = metrics; row < metrics + G_N_ELEMENTS(metrics); row++) {
        const char *rest = *name == *row->name ? text_after(name, row->name) : NULL;
        if (rest && (!*rest || rest[-1] == '.'))
            return row;
    }
    return NULL;
}

const char *unit_of_metric(const char *metric)
{
    const Metric *row = find(metric);
    return row ? row->unit : unit_from_name(metric);
}

Direction direction_of_metric(const char *metric)
{
    const Metric *row = find(metric);
    return row                       ? row->better
           : probe_of_metric(metric) ? DIRECTION_LOWER
                                     : direction_from_name(metric);
}

const char *label_of_metric(const char *metric)
{
    const Metric *row = find(metric);
    return row ? row->label : NULL;
}
