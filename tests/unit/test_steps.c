/* Steps in series, against least squares by hand and seeded simulations. */
#include <glib.h>
#include <math.h>

#include "stats/steps.h"
#include "stats/wandering_noise.h"
#include "suites.h"

#define COUNT 200
#define TRIALS 100

static void test_a_jump_in_white_noise_is_a_difference_of_means(void)
{
    static const double values[] = {1, 3, 2, 7, 9};
    g_autoptr(NoiseFilter) filter = noise_filter_new((NoiseShape){0, 0}, 5);
    Jump jump = noise_jumps(filter, (Sample){values, 5})[3];

    g_assert_cmpfloat_with_epsilon(jump.jump, 8 - 2, 1e-12);
    g_assert_cmpfloat_with_epsilon(1 / jump.precision, 1.0 / 3 + 1.0 / 2, 1e-12);
}

/* Its increments are independent, so only the one at the step tells of it. */
static void test_a_jump_in_a_random_walk_is_one_increment(void)
{
    static const double values[] = {1, 3, 2, 7, 9};
    g_autoptr(NoiseFilter) filter = noise_filter_new((NoiseShape){1 - 1e-7, 1}, 5);

    g_assert_cmpfloat_with_epsilon(noise_jumps(filter, (Sample){values, 5})[3].jump, 7 - 2, 1e-4);
}

static void test_a_jump_gains_what_taking_it_out_saves(void)
{
    double values[] = {1, 3, 2, 7, 9, 8, 6};
    g_autoptr(NoiseFilter) filter = noise_filter_new((NoiseShape){0.8, 0.6}, 7);
    double before = noise_squares(filter, (Sample){values, 7});
    Jump jump = noise_jumps(filter, (Sample){values, 7})[2];

    for (size_t i = 2; i < 7; i++)
        values[i] -= jump.jump;
    g_assert_cmpfloat_with_epsilon(before - noise_squares(filter, (Sample){values, 7}),
                                   jump_gain(jump), 1e-9);
}

static double normal(GRand *random)
{
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

/* Noise of 2% with a memory of 0.7, four outliers, and from `at` on a step of 6%. */
static void simulate(GRand *random, double *values, size_t at)
{
    double noise = 0.02 * normal(random);

    for (size_t i = 0; i < COUNT; i++) {
        values[i] = noise + (i >= at ? log(1.06) : 0);
        noise = 0.7 * noise + 0.02 * sqrt(1 - 0.7 * 0.7) * normal(random);
    }
    for (int i = 0; i < 4; i++)
        values[g_rand_int_range(random, 0, COUNT)] += g_rand_double_range(random, 0.1, 0.4);
}

static void test_rates_of_false_and_missed_steps(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double values[COUNT];
    int alarms = 0, found = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        int at = g_rand_int_range(random, 20, COUNT - 20);
        simulate(random, values, COUNT);

        g_auto(Segmentation) flat = find_steps((Sample){values, COUNT}, 1);
        simulate(random, values, (size_t)at);

        g_auto(Segmentation) stepped = find_steps((Sample){values, COUNT}, 1);
        alarms += flat.steps->len > 0;
        found += stepped.steps->len && abs((int)g_array_index(stepped.steps, Step, 0).at - at) <= 4;
    }
    g_assert_cmpint(alarms, <=, TRIALS / 20);
    g_assert_cmpint(found, >=, TRIALS * 9 / 10);
}

static void test_a_short_level_in_a_long_one_is_found(void)
{
    double values[COUNT] = {0};

    values[100] = values[101] = values[102] = 0.1;

    g_auto(Segmentation) found = find_steps((Sample){values, COUNT}, 1);
    g_assert_cmpuint(found.steps->len, ==, 2);
    g_assert_cmpuint(g_array_index(found.steps, Step, 0).at, ==, 100);
    g_assert_cmpuint(g_array_index(found.steps, Step, 1).at, ==, 103);
}

UNIT_SUITE()
{
    g_test_add_func("/steps/white", test_a_jump_in_white_noise_is_a_difference_of_means);
    g_test_add_func("/steps/walk", test_a_jump_in_a_random_walk_is_one_increment);
    g_test_add_func("/steps/gain", test_a_jump_gains_what_taking_it_out_saves);
    g_test_add_func("/steps/rates", test_rates_of_false_and_missed_steps);
    g_test_add_func("/steps/short-level", test_a_short_level_in_a_long_one_is_found);
}
