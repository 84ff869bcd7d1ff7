/* Seeded simulations on times whose true ratio is known. */
#include <glib.h>
#include <math.h>

#include "base/random.h"
#include "stats/distribution.h"
#include "stats/rare.h"
#include "stats/verdict.h"
#include "suites.h"

#define MOST_RUNS 160

typedef struct {
    double a[MOST_RUNS], b[MOST_RUNS];
} Times;

static double normal(uint64_t *state)
{
    double u = ((double)(random_next(state) >> 11) + 0.5) * 0x1p-53,
           v = (double)(random_next(state) >> 11) * 0x1p-53;
    return sqrt(-2 * log(u)) * cos(2 * G_PI * v);
}

/* Log-normal with mean 1 and mean `ratio`; `shared` is noise that both runs of a round feel. */
static void draw(Times *times, size_t n, double ratio, double sigma, double shared, uint64_t *state)
{
    for (size_t i = 0; i < n; i++) {
        double common = shared * normal(state) - (shared * shared + sigma * sigma) / 2;
        times->a[i] = exp(common + sigma * normal(state));
        times->b[i] = ratio * exp(common + sigma * normal(state));
    }
}

static Interval ratio_of(const Times *times, size_t n, bool paired, double confidence)
{
    return ratio_of_means((Sample){times->a, n}, (Sample){times->b, n}, paired, confidence);
}

static bool holds(Interval interval, double truth)
{
    return interval.low <= truth && truth <= interval.high;
}

/* With one and two degrees of freedom there are closed forms; the rest are from SciPy. */
static void t_matches_known_values(void)
{
    static const double cases[][3] = {{0.95, 9, 2.2621571628},
                                      {0.99, 159, 2.6071034893},
                                      {0.95, 3.7, 2.8675207072},
                                      {0.95, 1e6, 1.9599663568}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpfloat_with_epsilon(t_critical(cases[i][0], cases[i][1]), cases[i][2], 1e-7);
    for (int nines = 1; nines < 7; nines++) {
        double p = 1 - pow(10, -nines);
        g_assert_cmpfloat_with_epsilon(t_critical(p, 1) / tan(G_PI * p / 2), 1, 1e-8);
        g_assert_cmpfloat_with_epsilon(t_critical(p, 2) / (p * sqrt(2 / (1 - p * p))), 1, 1e-8);
    }
}

static void intervals_cover_95_percent(void)
{
    enum { TRIALS = 3000 };
    static const size_t sizes[] = {3, 10, 30};
    uint64_t state = 4;
    Times times;

    for (size_t s = 0; s < 2 * G_N_ELEMENTS(sizes); s++) {
        size_t n = sizes[s / 2];
        double sigma = s % 2 ? 0.25 : 0.05;
        int covered[3] = {0};
        for (int trial = 0; trial < TRIALS; trial++) {
            draw(&times, n, 1.3, sigma, 0, &state);
            covered[0] += holds(sample_summarise((Sample){times.a, n}, 0.95).mean, 1);
            covered[1] += holds(ratio_of(&times, n, false, 0.95), 1.3);
            draw(&times, n, 1.3, sigma, 0.1, &state);
            covered[2] += holds(ratio_of(&times, n, true, 0.95), 1.3);
        }
        for (int kind = 0; kind < 3; kind++)
            g_assert_cmpfloat_with_epsilon((double)covered[kind] / TRIALS, 0.952, 0.022);
    }
}

static void many_candidates_share_the_error_rate(void)
{
    enum { TRIALS = 1500, CANDIDATES = 8, RUNS = 10 };
    uint64_t state = 5;
    int fooled[2] = {0};
    Times baseline, other;

    for (int trial = 0; trial < TRIALS; trial++) {
        bool any[2] = {false, false};
        draw(&baseline, RUNS, 1, 0.05, 0, &state);
        for (int candidate = 0; candidate < CANDIDATES; candidate++) {
            draw(&other, RUNS, 1, 0.05, 0, &state);
            for (int adjusted = 0; adjusted < 2; adjusted++) {
                double confidence = adjusted_confidence(adjusted ? CANDIDATES : 1, 1);
                any[adjusted] |= !holds(ratio_of_means((Sample){baseline.a, RUNS},
                                                       (Sample){other.b, RUNS}, true, confidence),
                                        1);
            }
        }
        fooled[0] += any[0];
        fooled[1] += any[1];
    }
    g_assert_cmpint(fooled[0], >, 0.2 * TRIALS);
    g_assert_cmpint(fooled[1], <, 0.06 * TRIALS);
}

/* The share of adaptive runs that end in a difference, or with a 5% gate, in its tripping. */
static double adaptive_rate(double ratio, bool gated)
{
    enum { TRIALS = 1500 };
    int looks[MAX_LOOKS], count = plan_looks(MOST_RUNS, looks), found = 0;
    uint64_t state = 6;
    Times times;

    for (int trial = 0; trial < TRIALS; trial++) {
        draw(&times, MOST_RUNS, ratio, 0.05, 0.1, &state);
        for (int look = 0; look < count; look++) {
            Interval interval = ratio_of(&times, looks[look], true, adjusted_confidence(1, count));
            Verdict verdict = verdict_of(interval, 0.02, DIRECTION_LOWER);
            GateOutcome gate = gate_of(interval, 0.05, false);
            found += gated ? gate == GATE_TRIPPED
                           : verdict == VERDICT_BETTER || verdict == VERDICT_WORSE;
            if (gated ? gate != GATE_UNDECIDED : verdict != VERDICT_INCONCLUSIVE)
                break;
        }
    }
    return (double)found / TRIALS;
}

static void adaptive_rounds_keep_their_error_rate(void)
{
    g_assert_cmpfloat(adaptive_rate(1, false), <=, 0.05);
    g_assert_cmpfloat(adaptive_rate(1.05, true), <=, 0.03);
    g_assert_cmpfloat(adaptive_rate(1.05, false), >=, 0.99);
    g_assert_cmpfloat(adaptive_rate(1.08, true), >=, 0.98);
}

/* With the look that ends the wait for rare runs, for which the intervals are not widened. */
static void every_look_together_keeps_the_error_rate(void)
{
    enum { TRIALS = 20000 };
    static const int limits[] = {79, 100, MOST_RUNS};
    uint64_t state = 8;

    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        int looks[MAX_LOOKS], fooled = 0;
        double confidence = adjusted_confidence(1, plan_looks(limits[i], looks));
        double critical[MOST_RUNS + 1];

        g_assert_true(is_look(limits[i], ROUNDS_TO_SEE_RARE_RUNS));
        for (int n = 1; n <= limits[i]; n++)
            critical[n] = is_look(limits[i], n) ? t_critical(confidence, n - 1) : INFINITY;
        for (int trial = 0; trial < TRIALS; trial++) {
            double sum = 0, squares = 0;
            bool differs = false;
            for (int n = 1; n <= limits[i] && !differs; n++) {
                double difference = normal(&state);
                sum += difference;
                squares += difference * difference;
                differs = fabs(sum) > critical[n] * sqrt((n * squares - sum * sum) / (n - 1));
            }
            fooled += differs;
        }
        g_test_message("up to %d rounds: %.2f%%", limits[i], 100.0 * fooled / TRIALS);
        g_assert_cmpint(fooled, <=, 0.05 * TRIALS);
    }
    /* Where the first look comes later, nothing has waited. */
    g_assert_false(is_look(10000, ROUNDS_TO_SEE_RARE_RUNS));
}

/* At its very threshold, a gate is wrong whichever way it is decided. */
static void a_gate_that_goes_on_keeps_the_error_rate(void)
{
    enum { TRIALS = 4000, LAST = 4 * MOST_RUNS };
    uint64_t state = 9;
    int passed = 0;

    g_assert_true(is_look(MOST_RUNS, LAST / 2) && is_look(MOST_RUNS, LAST));
    for (int trial = 0; trial < TRIALS; trial++) {
        double differences[LAST];
        for (int n = 1; n <= LAST; n++) {
            differences[n - 1] = normal(&state);
            if (is_look(MOST_RUNS, n) &&
                sample_summarise((Sample){differences, (size_t)n}, 0.99).mean.high < 0) {
                passed++;
                break;
            }
        }
    }
    g_assert_cmpint(passed, <=, 0.04 * TRIALS);
}

static void rare_runs_follow_the_binomial(void)
{
    for (size_t runs = 1; runs <= MOST_RUNS; runs++) {
        double one_in = rarest_run_seen(runs);
        g_assert_cmpfloat(pow(1 - 1 / one_in, (double)runs), <=, 0.05);
        g_assert_cmpfloat(pow(1 - 1 / (one_in + 1), (double)runs), >, 0.05);
    }
    g_assert_cmpint(rarest_run_seen(ROUNDS_TO_SEE_RARE_RUNS), ==, 20);
    g_assert_cmpint(rarest_run_seen(ROUNDS_TO_SEE_RARE_RUNS - 4), <, 20);
}

static void the_estimate_of_rounds_is_about_enough(void)
{
    enum { TRIALS = 2000, PILOT = 10 };
    double deviation = 0.05 * G_SQRT2,
           spread = exp(t_critical(0.95, PILOT - 1) * deviation / sqrt(PILOT));
    size_t total = PILOT + (size_t)rounds_to_settle((Interval){1.03, 1.03 / spread, 1.03 * spread},
                                                    PILOT, 0.95, 1, 0.02);
    uint64_t state = 7;
    int settled = 0;
    Times times;

    g_assert_cmpuint(total, <=, MOST_RUNS);
    for (int trial = 0; trial < TRIALS; trial++) {
        draw(&times, total, 1.03, 0.05, 0, &state);
        settled += verdict_of(ratio_of(&times, total, true, 0.95), 0.02, DIRECTION_LOWER) !=
                   VERDICT_INCONCLUSIVE;
    }
    g_assert_cmpfloat_with_epsilon((double)settled / TRIALS, 0.8, 0.05);
}

UNIT_SUITE()
{
    g_test_add_func("/stats/t", t_matches_known_values);
    g_test_add_func("/stats/coverage", intervals_cover_95_percent);
    g_test_add_func("/stats/bonferroni", many_candidates_share_the_error_rate);
    g_test_add_func("/stats/adaptive", adaptive_rounds_keep_their_error_rate);
    g_test_add_func("/stats/every-look", every_look_together_keeps_the_error_rate);
    g_test_add_func("/stats/rare-runs", rare_runs_follow_the_binomial);
    g_test_add_func("/stats/more-rounds", the_estimate_of_rounds_is_about_enough);
    g_test_add_func("/stats/gate-goes-on", a_gate_that_goes_on_keeps_the_error_rate);
}
