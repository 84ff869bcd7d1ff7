#include "launch/counters.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_CORE_KINDS 8
/* PERF_PMU_TYPE_SHIFT, which headers before Linux 5.13 lack. */
#define PMU_TYPE_SHIFT 32
/* The fraction of a run that unscaled counts must have seen. */
#define NEARLY_ALL 0.99

static const uint64_t events[COUNTERS] = {
    [COUNTER_INSTRUCTIONS] = PERF_COUNT_HW_INSTRUCTIONS,
    [COUNTER_CYCLES] = PERF_COUNT_HW_CPU_CYCLES,
    [COUNTER_CACHE_MISSES] = PERF_COUNT_HW_CACHE_MISSES,
    [COUNTER_BRANCH_MISSES] = PERF_COUNT_HW_BRANCH_MISSES,
};

/* A hybrid CPU has a PMU for each kind of core, and a counter sees only its own PMU's cores. */
static uint64_t pmu_types[MAX_CORE_KINDS];
static int core_kinds = -1;

static struct {
    int descriptors[MAX_CORE_KINDS], opened;
    bool missing;
} counters[COUNTERS];

/* 0 unless it is a PMU of cores, as those with a file `cpus` are. */
static uint64_t core_pmu_type(DIR *pmus, const char *name)
{
    char path[NAME_MAX + sizeof "/type"], text[32] = "";

    snprintf(path, sizeof path, "%s/cpus", name);
    if (faccessat(dirfd(pmus), path, F_OK, 0) != 0)
        return 0;
    snprintf(path, sizeof path, "%s/type", name);

    int fd = openat(dirfd(pmus), path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        (void)!read(fd, text, sizeof text - 1);
        close(fd);
    }
    return strtoull(text, NULL, 10);
}

static void find_core_kinds(void)
{
    const char *root = getenv("CKX_SYSFS");
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/bus/event_source/devices", root && *root ? root : "/sys");
    core_kinds = 0;

    DIR *pmus = opendir(path);
    if (!pmus)
        return;
    for (const struct dirent *pmu; core_kinds < MAX_CORE_KINDS && (pmu = readdir(pmus));) {
        uint64_t type = core_pmu_type(pmus, pmu->d_name);
        if (type)
            pmu_types[core_kinds++] = type;
    }
    closedir(pmus);
}

/* The counter stays off in the launcher. A child inherits it, and its exec switches it on. */
static void open_counter(int counter, uint64_t pmu_type)
{
    struct perf_event_attr request = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof request,
        .config = pmu_type << PMU_TYPE_SHIFT | events[counter],
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    int fd = (int)syscall(SYS_perf_event_open, &request, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd >= 0)
        counters[counter].descriptors[counters[counter].opened++] = fd;
}

void counters_start(void)
{
    if (core_kinds < 0)
        find_core_kinds();
    for (int i = 0; i < COUNTERS; i++) {
        if (counters[i].missing)
            continue;
        for (int kind = 0; core_kinds > 1 && kind < core_kinds; kind++)
            open_counter(i, pmu_types[kind]);
        /* Also for a kernel that cannot be told which PMU is meant, and picks one. */
        if (!counters[i].opened)
            open_counter(i, 0);
        counters[i].missing = !counters[i].opened;
    }
}

void counters_read(int64_t values[COUNTERS])
{
    for (int i = 0; i < COUNTERS; i++) {
        uint64_t count = 0, enabled = 0, running = 0;
        while (counters[i].opened) {
            int fd = counters[i].descriptors[--counters[i].opened];
            struct {
                uint64_t count, enabled, running;
            } reading;
            if (read(fd, &reading, sizeof reading) == sizeof reading) {
                count += reading.count;
                running += reading.running;
                enabled = reading.enabled > enabled ? reading.enabled : enabled;
            }
            close(fd);
        }
        /*
         * A counter that shared the hardware saw only part of the run, and is scaled up. On a
         * hybrid CPU nothing says on which kind of core the rest was spent, so there is no count.
         */
        if (running && core_kinds <= 1)
            values[i] = (int64_t)((double)count * ((double)enabled / (double)running));
        else if (running && (double)running >= NEARLY_ALL * (double)enabled)
            values[i] = (int64_t)count;
    }
}
