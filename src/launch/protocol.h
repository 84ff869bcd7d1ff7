/*
 * What ckx and its launcher say to each other over a socket.
 * Both are built together, so the structs travel as they are.
 */
#pragma once

#include <stdint.h>

#define LAUNCH_CHANNEL_FD 3
/* Kills the job that is under way, and leaves the launcher to reply. */
#define LAUNCH_CUT_SHORT SIGUSR1
#define LAUNCH_MAX_CPUS 1024
/* What one job may print into its files, stdout and stderr together. */
#define LAUNCH_MAX_OUTPUT_GIB 2

enum {
    COUNTER_INSTRUCTIONS,
    COUNTER_CYCLES,
    COUNTER_CACHE_MISSES,
    COUNTER_BRANCH_MISSES,
    COUNTERS
};

/* How the memory of a tree of processes is watched. */
typedef enum { SAMPLE_NEVER, SAMPLE_LIGHTLY, SAMPLE_CLOSELY } MemorySampling;

/*
 * Followed by `size` bytes of NUL-terminated strings: the program, its folder, the files for stdout
 * and stderr (empty: the launcher's own) and for stdin (empty: none), the arguments, and the
 * environment.
 */
typedef struct {
    uint32_t size, argument_count, variable_count;
    uint32_t pinned, counted, interactive, sampling;
    uint32_t
        patient;     /* give what the program leaves running a moment to end, as part of its time */
    uint32_t serves; /* it runs until ckx closes its side of the socket, and is the last job */
    int64_t timeout_ns;                /* 0 for none */
    uint8_t cpus[LAUNCH_MAX_CPUS / 8]; /* a bit for each CPU, if pinned */
} LaunchRequest;

typedef enum { STEP_NONE, STEP_FOLDER, STEP_INPUT, STEP_OUTPUT, STEP_PIN, STEP_EXEC } LaunchStep;

typedef enum { FLOOD_NONE, FLOOD_PAST_LIMIT, FLOOD_FILLING_DISK } LaunchFlood;

typedef struct {
    int32_t failed_step, failed_errno; /* why the program never started */
    int32_t wait_status, timed_out;
    int32_t flood;  /* why it was stopped for printing too much */
    int32_t strays; /* descendants that outlived the program and were ended */
    int32_t tree,
        memory_samples; /* whether it was several processes, and how often they were looked at */
    int32_t died;       /* a server ended before it was asked to, or crashed */
    /* A process ignored SIGCHLD, so the kernel threw away what its children used. */
    int32_t usage_is_partial;
    int64_t began_ns; /* by CLOCK_MONOTONIC */
    int64_t wall_ns, user_us, system_us, peak_rss_kib;
    int64_t page_faults, context_switches;
    int64_t bytes_read, bytes_written; /* -1 if the kernel does not count them */
    int64_t counters[COUNTERS];        /* -1 where the machine has none */
} LaunchReply;
