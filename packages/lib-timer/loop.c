/* The clock, and loops that choose their own batch size. */
#include "cktimer.h"

#include <stdlib.h>
#include <time.h>

#define WANTED_BATCHES 20
/* One interrupted batch can use up the budget, and must not be the median. */
#define FEWEST_SHORT_BATCHES 3
/* Thousands of times the cost of reading the clock. */
#define SHORTEST_BATCH_SECONDS 1e-4
#define FASTEST_GROWTH 10
#define LARGEST_BATCH 1e15

double cktimer_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

CkTimerLoop cktimer_loop(double seconds)
{
    return (CkTimerLoop){.budget = seconds > 0 ? seconds : 0};
}

/* Aims a little past the wanted length, so that noise does not call for yet another try. */
static void calibrate(CkTimerLoop *loop, double seconds)
{
    double wanted = loop->budget / WANTED_BATCHES;

    wanted = wanted > SHORTEST_BATCH_SECONDS ? wanted : SHORTEST_BATCH_SECONDS;
    loop->calibrated = seconds >= wanted || (double)loop->batch_size > LARGEST_BATCH;
    if (loop->calibrated)
        return;

    double growth = seconds * FASTEST_GROWTH > wanted ? 1.2 * wanted / seconds : FASTEST_GROWTH;
    loop->batch_size = (long long)((double)loop->batch_size * growth) + 1;
}

/*
 * A slow first pass or an interruption can end the calibration early, which the next batch
 * shows. Returns whether this one counts.
 */
static bool confirm(CkTimerLoop *loop, double seconds)
{
    if (!loop->batch_count &&
        seconds < loop->budget / WANTED_BATCHES / 2 + SHORTEST_BATCH_SECONDS / 2)
        calibrate(loop, seconds);
    return loop->calibrated;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void summarise(CkTimerLoop *loop)
{
    int count = loop->batch_count;
    double size = (double)loop->batch_size;

    qsort(loop->batches, (size_t)count, sizeof *loop->batches, ascending);
    loop->fastest = loop->batches[0] / size;
    loop->median = (loop->batches[(count - 1) / 2] + loop->batches[count / 2]) / 2 / size;
    loop->mean = loop->spent / count / size;
}

static bool is_finished(const CkTimerLoop *loop)
{
    int fewest = loop->batch_size > 1 ? FEWEST_SHORT_BATCHES : 1;

    return loop->batch_count == CKTIMER_MAX_BATCHES ||
           (loop->batch_count >= fewest && loop->spent >= loop->budget);
}

bool cktimer_next_batch(CkTimerLoop *loop)
{
    double seconds = cktimer_now() - loop->started;

    if (is_finished(loop))
        return false;
    if (!loop->batch_size) {
        loop->batch_size = 1;
    } else if (!loop->calibrated) {
        calibrate(loop, seconds);
    } else if (confirm(loop, seconds)) {
        loop->batches[loop->batch_count++] = seconds;
        loop->spent += seconds;
    }
    if (is_finished(loop)) {
        summarise(loop);
        return false;
    }
    loop->passes += loop->batch_size;
    loop->left = loop->batch_size - 1;
    loop->started = cktimer_now();
    return true;
}
