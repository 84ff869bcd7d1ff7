#include "stats/bootstrap.h"

#include <glib.h>
#include <math.h>

#include "base/random.h"
#include "stats/distribution.h"
#include "stats/interval.h"

#define MOST_RESAMPLES 19999
#define FEWEST_RESAMPLES 999
#define DRAW_BUDGET 2e8
/* With so few values there are few resamples, and chance would move the ends by whole steps. */
#define MOST_VALUES_ENUMERATED 6
/* Sums of the same values in another order differ by rounding alone. */
#define TIE_FRACTION 1e-13

static double resample(Sample a, Sample b, bool paired, uint64_t *state)
{
    double sum_a = 0, sum_b = 0;

    for (size_t i = 0; i < b.count; i++) {
        uint32_t pick = random_below(state, (uint32_t)b.count);
        sum_b += b.values[pick];
        sum_a += paired ? a.values[pick] : 0;
    }
    for (size_t i = 0; !paired && i < a.count; i++)
        sum_a += a.values[random_below(state, (uint32_t)a.count)];
    return sum_b / (double)b.count / (a.count ? sum_a / (double)a.count : 1);
}

/* The mean of the resample whose picks are the digits of `number` in base n. */
static double numbered_resample(Sample sample, size_t number)
{
    double sum = 0;

    for (size_t i = 0; i < sample.count; i++, number /= sample.count)
        sum += sample.values[number % sample.count];
    return sum / (double)sample.count;
}

static double mean_without(Sample sample, double mean, size_t left_out)
{
    return mean + (mean - sample.values[left_out]) / (double)(sample.count - 1);
}

/* Adds one sample's part of the jackknife's second and third moments. */
static void add_influence(Sample a, Sample b, bool drop_a, bool drop_b, double moments[2])
{
    size_t count = drop_b ? b.count : a.count;
    double mean_a = a.count ? sample_mean(a) : 1, mean_b = sample_mean(b), n = (double)count;
    g_autofree double *estimates = g_new(double, count);

    for (size_t i = 0; i < count; i++)
        estimates[i] = (drop_b ? mean_without(b, mean_b, i) : mean_b) /
                       (drop_a ? mean_without(a, mean_a, i) : mean_a);

    double centre = sample_mean((Sample){estimates, count});
    for (size_t i = 0; i < count; i++) {
        double influence = (n - 1) * (centre - estimates[i]) / n;
        moments[0] += influence * influence;
        moments[1] += influence * influence * influence;
    }
}

static Interval bca(Sample a, Sample b, bool paired, double confidence)
{
    double value = sample_mean(b) / (a.count ? sample_mean(a) : 1), moments[2] = {0, 0}, below = 0;

    if (b.count < 2 || a.count == 1)
        return (Interval){value, NAN, NAN};
    add_influence(a, b, paired, true, moments);
    if (a.count && !paired)
        add_influence(a, b, true, false, moments);
    if (moments[0] == 0)
        return (Interval){value, value, value};

    bool exact = !a.count && b.count <= MOST_VALUES_ENUMERATED;
    size_t count = exact ? (size_t)lround(pow((double)b.count, (double)b.count))
                         : (size_t)CLAMP(DRAW_BUDGET / (double)(a.count + b.count),
                                         FEWEST_RESAMPLES, MOST_RESAMPLES);
    g_autofree double *estimates = g_new(double, count);
    uint64_t state = 1;
    for (size_t i = 0; i < count; i++) {
        estimates[i] = exact ? numbered_resample(b, i) : resample(a, b, paired, &state);
        /* As in Efron's definition and R's boot, a tie is not below. */
        below += estimates[i] < value - fabs(value) * TIE_FRACTION;
    }
    sort_values(estimates, count);

    double bias = normal_quantile(fmax(below, 0.5) / (double)count),
           acceleration = moments[1] / (6 * pow(moments[0], 1.5));
    double z = normal_quantile((1 + confidence) / 2), ends[2];
    for (int side = 0; side < 2; side++) {
        double shifted = bias + (side ? z : -z);
        double p = normal_cdf(bias + shifted / (1 - acceleration * shifted));
        /* All resamples are the distribution itself, which has nothing between its values. */
        ends[side] = exact && isfinite(p) ? estimates[MIN((size_t)(p * (double)count), count - 1)]
                                          : sorted_quantile((Sample){estimates, count}, p);
    }
    return (Interval){value, ends[0], ends[1]};
}

Interval bca_mean(Sample sample, double confidence)
{
    return bca((Sample){NULL, 0}, sample, false, confidence);
}

Interval bca_ratio(Sample a, Sample b, bool paired, double confidence)
{
    Interval plain = ratio_of_means(a, b, paired, confidence);
    return isnan(plain.low) ? plain : bca(a, b, paired, confidence);
}
