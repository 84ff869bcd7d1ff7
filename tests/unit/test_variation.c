/* Seeded simulations of steps that wander, and of recordings whose levels differ. */
#include <glib.h>
#include <math.h>

#include "base/random.h"
#include "stats/stretches.h"
#include "suites.h"

#define TRIALS 400
#define MOST_VALUES 2000
#define MOST_STRETCHES 5

/* Deviations are parts of the mean: of a step of the level, of each value, and of each stretch. */
typedef struct {
    size_t length;
    double memory, step, noise, shift;
    size_t stretches[2]; /* of each side; 0 is 1 */
} Process;

typedef struct {
    double fooled, fooled_before, doubling_found;
    double widening; /* the median, against an interval that takes the values as independent */
} Rates;

static double normal(uint64_t *state)
{
    double u = ((double)(random_next(state) >> 11) + 0.5) * 0x1p-53,
           v = (double)(random_next(state) >> 11) * 0x1p-53;
    return sqrt(-2 * log(u)) * cos(2 * G_PI * v);
}

static Sample draw(const Process *process, double *values, uint64_t *state)
{
    double level = process->step * normal(state) / sqrt(1 - pow(process->memory, 2));
    double shift = process->shift * normal(state);

    for (size_t i = 0; i < process->length; i++) {
        level = process->memory * level + process->step * normal(state);
        values[i] = exp(shift + level + process->noise * normal(state));
    }
    return (Sample){values, process->length};
}

static bool differs(Interval ratio)
{
    return ratio.low > 1 || ratio.high < 1;
}

static Rates simulate(Process process, MeanEstimate (*estimate)(Stretches))
{
    double values[2][MOST_VALUES], widenings[TRIALS];
    uint64_t state = 1;
    Rates rates = {0};

    for (int trial = 0; trial < TRIALS; trial++) {
        Sample all[2], samples[MOST_STRETCHES];
        MeanEstimate means[2];
        for (int side = 0; side < 2; side++) {
            size_t count = MAX(process.stretches[side], 1);
            for (size_t i = 0; i < count; i++)
                samples[i] = draw(&process, values[side] + i * process.length, &state);
            all[side] = (Sample){values[side], count * process.length};
            means[side] = estimate((Stretches){samples, count});
        }

        Interval plain = ratio_of_means(all[0], all[1], false, 0.95);
        Interval ratio = widen_ratio(plain, means[0], means[1], 0.95);
        rates.fooled += (double)differs(ratio) / TRIALS;
        rates.fooled_before += (double)differs(plain) / TRIALS;
        rates.doubling_found += (double)(2 * ratio.low > 1) / TRIALS;
        widenings[trial] = log(ratio.high / ratio.low) / log(plain.high / plain.low);
    }
    rates.widening = sample_median((Sample){widenings, TRIALS});
    g_test_message("%zu values, memory %g: fooled %.3f (as independent %.3f), 2x %.3f, width %.2f",
                   process.length, process.memory, rates.fooled, rates.fooled_before,
                   rates.doubling_found, rates.widening);
    return rates;
}

static void steps_that_wander_seldom_differ(void)
{
    static const Process processes[] = {
        {20, .memory = 0.5, .step = 0.015},    {20, .memory = 0.95, .step = 0.015},
        {100, .memory = 0.3, .step = 0.015},   {100, .memory = 0.8, .step = 0.015},
        {100, .memory = 0.95, .step = 0.015},  {100, .memory = 0.99, .step = 0.015},
        {2000, .memory = 0.99, .step = 0.015}, {200, .memory = 0.95, .step = 0.01, .noise = 0.03},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(processes); i++) {
        Rates rates = simulate(processes[i], estimate_from_runs);
        g_assert_cmpfloat(rates.fooled_before, >, 0.12);
        g_assert_cmpfloat(rates.fooled, <, 0.07);
        g_assert_cmpfloat(rates.doubling_found, >, 0.9);
    }
}

/* It cannot show its memory, so the error rate is not kept, but most of the errors are avoided. */
static void a_log_far_shorter_than_its_memory(void)
{
    for (size_t length = 10; length <= 30; length += 10) {
        Rates rates =
            simulate((Process){length, .memory = 0.99, .step = 0.015}, estimate_from_runs);
        g_assert_cmpfloat(rates.fooled, <, rates.fooled_before / 2);
    }
}

/* The variance of the mean of a long AR(1) series is (1 + r) / (1 - r) times the plain one. */
static void a_long_series_is_widened_by_about_its_memory(void)
{
    Rates rates =
        simulate((Process){MOST_VALUES, .memory = 0.8, .step = 0.015}, estimate_from_runs);
    g_assert_cmpfloat_with_epsilon(rates.widening, sqrt(1.8 / 0.2), 0.6);
}

static void independent_steps_stay_sharp(void)
{
    for (size_t length = 20; length <= MOST_VALUES; length *= 10) {
        Rates rates = simulate((Process){length, .noise = 0.05}, estimate_from_runs);
        g_assert_cmpfloat(rates.widening, <, 1.1);
    }
}

/* Nothing within such a run shows how far off its level is. */
static void several_runs_are_the_units(void)
{
    static const size_t counts[][2] = {{3, 3}, {2, 5}, {1, 4}};

    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        Process process = {30, .noise = 0.01, .shift = 0.05,
                           .stretches = {counts[i][0], counts[i][1]}};
        Rates rates = simulate(process, estimate_from_runs);
        g_assert_cmpfloat(rates.fooled_before, >, 0.5);
        g_assert_cmpfloat(rates.fooled, <, 0.1);
        g_assert_cmpfloat(rates.doubling_found, >, 0.9);
    }
}

static void recordings_seldom_differ_from_themselves(void)
{
    static const Process processes[] = {
        {20, .noise = 0.02, .shift = 0.015},
        {20, .noise = 0.15, .shift = 0.1},
        {20, .memory = 0.9, .step = 0.03},
        {200, .memory = 0.98, .step = 0.01, .noise = 0.03},
        {20, .noise = 0.01, .shift = 0.05, .stretches = {4, 4}},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(processes); i++) {
        Rates rates = simulate(processes[i], estimate_from_recordings);
        g_assert_cmpfloat(rates.fooled_before, >, 0.4);
        g_assert_cmpfloat(rates.fooled, <, 0.07);
        g_assert_cmpfloat(rates.doubling_found, >, 0.95);
    }
}

UNIT_SUITE()
{
    g_test_add_func("/variation/wandering-steps", steps_that_wander_seldom_differ);
    g_test_add_func("/variation/short-log", a_log_far_shorter_than_its_memory);
    g_test_add_func("/variation/long-series", a_long_series_is_widened_by_about_its_memory);
    g_test_add_func("/variation/independent-steps", independent_steps_stay_sharp);
    g_test_add_func("/variation/several-runs", several_runs_are_the_units);
    g_test_add_func("/variation/recordings", recordings_seldom_differ_from_themselves);
}
