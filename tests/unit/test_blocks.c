/* Intervals over code layouts, against hand calculations and seeded simulations. */
#include <glib.h>
#include <math.h>

#include "base/random.h"
#include "link/script.h"
#include "stats/blocks.h"
#include "stats/places.h"
#include "suites.h"

#define TRIALS 2000
#define MOST_ROUNDS 80

static double noise(uint64_t *state, double deviation)
{
    double sum = 0;

    for (int i = 0; i < 12; i++)
        sum += (double)(random_next(state) >> 11) * 0x1p-53;
    return (sum - 6) * deviation;
}

/* Each place has two values 2 apart, so the variance is 4 (2 / 2) / 16, with 4 degrees of freedom.
 */
static void test_two_blocks_by_hand(void)
{
    static const double values[] = {10, 20, 30, 40, 12, 22, 32, 42};
    static const int layouts[] = {1, 2, 3, 4, 5, 6, 7, 8};
    Interval mean = mean_over_layouts((Sample){values, 8}, layouts, 0.95);

    g_assert_cmpfloat_with_epsilon(mean.value, 26, 1e-9);
    g_assert_cmpfloat_with_epsilon(mean.high - mean.value, 2.776445 * 0.5, 1e-5);
    g_assert_cmpfloat_with_epsilon(layout_effect((Sample){values, 8}, layouts), 30.0 / 11, 1e-9);
}

/* However often they run, three layouts are three values: 1, 2 and 3. */
static void test_runs_of_one_layout_count_once(void)
{
    static const double values[] = {1, 2, 3, 1, 2, 3, 1, 2, 3};
    static const int layouts[] = {1, 2, 3, 1, 2, 3, 1, 2, 3};
    Interval mean = mean_over_layouts((Sample){values, 9}, layouts, 0.95);

    g_assert_cmpfloat_with_epsilon(mean.high - mean.value, 4.302653 / sqrt(3), 1e-5);
}

typedef struct {
    int differ, moved;
} Found;

/* Places cost what `cost` says, and each layout and each run add 1% of their own. */
static Found simulate(int rounds, int count, const double *cost, double ratio, double by_layout)
{
    uint64_t state = 7;
    Found found = {0};

    for (int trial = 0; trial < TRIALS; trial++) {
        double times[2][MOST_ROUNDS], own[MOST_ROUNDS];
        int layouts[MOST_ROUNDS], places[PLACES];
        for (int side = 0; side < 2; side++) {
            random_order(&state, places, PLACES);
            for (int i = 0; i < rounds; i++) {
                layouts[i] = i % count + 1;
                own[i] = i < count ? noise(&state, by_layout) : own[i % count];
                times[side][i] = (side ? ratio : 1) * cost[places[place_of(layouts[i])]] *
                                 (1 + own[i] + noise(&state, 0.01));
            }
        }

        Sample a = {times[0], (size_t)rounds}, b = {times[1], (size_t)rounds};
        Interval interval = ratio_over_layouts(a, b, layouts, 0.95);
        found.differ += interval.low > 1 || interval.high < 1;
        found.moved += layout_effect(a, layouts) > 0;
    }
    return found;
}

static const double flat[] = {1, 1, 1, 1}, ramp[] = {1, 1.2, 1.4, 1.6}, spike[] = {1, 1, 1, 1.6},
                    halves[] = {1, 1, 1.2, 1.2};

static void test_places_seldom_pass_for_a_difference(void)
{
    static const int designs[][2] = {{2, 20},  {3, 20},  {4, 20}, {6, 20}, {8, 20},
                                     {10, 20}, {80, 20}, {80, 8}, {40, 4}};
    const double *const costs[] = {flat, ramp, spike, halves};

    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(costs); j++)
            g_assert_cmpint(simulate(designs[i][0], designs[i][1], costs[j], 1, 0.01).differ, <=,
                            TRIALS * (designs[i][0] > 2 ? 7 : 15) / 100);
    }
}

static void test_blocks_see_through_the_places(void)
{
    g_assert_cmpint(simulate(12, 20, ramp, 1.05, 0.01).differ, >=, TRIALS * 99 / 100);
}

static void test_noise_is_not_blamed_on_layout(void)
{
    g_assert_cmpint(simulate(80, 20, flat, 1, 0).moved, <=, TRIALS * 6 / 100);
    g_assert_cmpint(simulate(12, 20, ramp, 1, 0).moved, ==, TRIALS);
}

static void test_inputs_in_either_linkers_trace(void)
{
    g_auto(GStrv) inputs =
        layout_inputs("/lib/Scrt1.o\nmain.o\n./libx.a\n(./libx.a)f.o\nliby.a(g.o)\n"
                      "/lib/libc.so.6\nld: warning: odd\nmy dir/a;b.o\ncrtendS.o\n");
    const char *const expected[] = {"main.?", "./libx.?:f.?", "liby.?:g.?", "my?dir/a?b.?", NULL};

    g_assert_cmpstrv(inputs, expected);
}

UNIT_SUITE()
{
    g_test_add_func("/blocks/by-hand", test_two_blocks_by_hand);
    g_test_add_func("/blocks/one-layout", test_runs_of_one_layout_count_once);
    g_test_add_func("/blocks/error-rate", test_places_seldom_pass_for_a_difference);
    g_test_add_func("/blocks/power", test_blocks_see_through_the_places);
    g_test_add_func("/blocks/effect", test_noise_is_not_blamed_on_layout);
    g_test_add_func("/blocks/trace", test_inputs_in_either_linkers_trace);
}
