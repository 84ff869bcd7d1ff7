/* What ckx, ckx-profile and the timer library say to each other. All are built together. */
#pragma once

#include <limits.h>
#include <stdint.h>

#define TIMER_LIBRARY "libckx-sample.so"
/* The abstract socket to which that library sends its samples. */
#define TIMER_VARIABLE "CKX_SAMPLES"
/* How much of a stack is copied, from its innermost end. */
#define STACK_BYTES 16384

/* On the standard input of ckx-profile, before a run and after it. */
typedef struct {
    int32_t launcher; /* whose next child is the run; 0 once the run is over */
    char dir[PATH_MAX];
} ProfilerRequest;

typedef struct {
    char socket[64]; /* before a run: empty if it has perf events, and needs no library */
    double samples, seconds;
    char error[512];
} ProfilerReply;

typedef struct {
    uint64_t pc, sp, fp; /* the last two are 0 where stacks are not unwound */
} Registers;

/* Followed by the stack, from sp up. */
typedef struct {
    uint64_t image; /* differs after an exec or a dlclose */
    uint64_t weight_ns;
    Registers registers;
} TimerSample;
