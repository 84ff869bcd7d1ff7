#include "launch/counters.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

static const uint64_t events[COUNTERS] = {
    [COUNTER_INSTRUCTIONS] = PERF_COUNT_HW_INSTRUCTIONS,
    [COUNTER_CYCLES] = PERF_COUNT_HW_CPU_CYCLES,
    [COUNTER_CACHE_MISSES] = PERF_COUNT_HW_CACHE_MISSES,
    [COUNTER_BRANCH_MISSES] = PERF_COUNT_HW_BRANCH_MISSES,
};

static int descriptors[COUNTERS];
static bool missing[COUNTERS];

/* The counter stays off in the launcher. A child inherits it, and its exec switches it on. */
void counters_start(void)
{
    for (int i = 0; i < COUNTERS; i++) {
        struct perf_event_attr request = {
            .type = PERF_TYPE_HARDWARE,
            .size = sizeof request,
            .config = events[i],
            .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
            .disabled = 1,
            .inherit = 1,
            .enable_on_exec = 1,
            .exclude_kernel = 1,
            .exclude_hv = 1,
        };
        if (missing[i])
            continue;
        descriptors[i] =
            (int)syscall(SYS_perf_event_open, &request, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
        missing[i] = descriptors[i] < 0;
    }
}

void counters_read(int64_t values[COUNTERS])
{
    for (int i = 0; i < COUNTERS; i++) {
        struct {
            uint64_t count, enabled, running;
        } reading;
        if (missing[i])
            continue;
        /* A counter that shared the hardware saw only part of the run, and is scaled up. */
        if (read(descriptors[i], &reading, sizeof reading) == sizeof reading && reading.running)
            values[i] = (int64_t)((double)reading.count *
                                  ((double)reading.enabled / (double)reading.running));
        close(descriptors[i]);
    }
}
