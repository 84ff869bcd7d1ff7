/*
 * Times the inside of a program and writes the timer file that ckx reads: see
 * docs/reference/timer.md. There is one set of results for the process. Loops and the clock may be
 * used from any thread, everything else from one thread at a time.
 */
#ifndef CKTIMER_H
#define CKTIMER_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The exit status by which a program says that this machine cannot run it. */
enum { CKTIMER_UNAVAILABLE = 77 };

/* Seconds on a monotonic clock. */
double cktimer_now(void);

/* A metric, a counter that starts at 0, the next step of a series, and a text. */
void cktimer_set(const char *name, double value);
void cktimer_add(const char *name, double amount);
void cktimer_append(const char *name, double value);
void cktimer_text(const char *name, const char *text);

/* A phase's times add up, as parts.NAME. Stopping returns the seconds since it last started. */
void cktimer_start(const char *phase);
double cktimer_stop(const char *phase);
/* Adds seconds that were measured some other way, as by a profiler. */
void cktimer_add_phase(const char *phase, double seconds);
/* Turns the totals so far into means, for phases that were part of so many passes. */
void cktimer_divide_phases(double passes);

/* In a traced run, has the timeline shade the stretch between two readings of cktimer_now(). */
void cktimer_mark_timed(double from, double to);

/*
 * Writes the results to $CKX_TIMER_FILE, or else tmp-ck-timer.json, and forgets them. If that
 * fails or a call above was misused, it says why on stderr, writes nothing and returns false.
 */
bool cktimer_write(void);

enum { CKTIMER_MAX_BATCHES = 64 };

/*
 * Repeats a body in batches that are long enough for the clock not to count:
 *
 *     CkTimerLoop loop = cktimer_loop(0.1);
 *     while (cktimer_next(&loop))
 *         cktimer_keep(work());
 *     cktimer_set("execution_time", loop.median);
 */
typedef struct {
    double median, mean, fastest; /* seconds for one pass, over the measured batches */
    long long passes;             /* all of them, calibration included */
    /* Private: */
    long long left, batch_size;
    double budget, spent, started, batches[CKTIMER_MAX_BATCHES];
    int batch_count;
    bool calibrated;
} CkTimerLoop;

/* Measures for about this many seconds, and for at least one pass after an untimed one. */
CkTimerLoop cktimer_loop(double seconds);
bool cktimer_next_batch(CkTimerLoop *loop);

static inline bool cktimer_next(CkTimerLoop *loop)
{
    return __builtin_expect(loop->left-- > 0, 1) || cktimer_next_batch(loop);
}

/* Makes the compiler compute a number or a pointer, and assume that any memory has changed. */
#define cktimer_keep(value) __asm__ volatile("" : : "g"(value) : "memory")

/*
 * A whole number, or the index of a word in a list that ends with NULL, from an environment
 * variable. Unset or empty, it is the fallback or the first word. A bad value ends the program.
 */
long cktimer_setting(const char *variable, long fallback, long least, long most);
int cktimer_choice(const char *variable, const char *const *words);

#ifdef __cplusplus
}
#endif

#endif
