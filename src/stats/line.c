#include "stats/line.h"

#include <glib.h>
#include <math.h>

#include "stats/distribution.h"

#define DRIFT_FRACTION 0.05
#define DRIFT_CONFIDENCE 0.999
#define DRIFT_MIN_RUNS 8

/* Each round gives one estimate, so whatever slowed a whole round counts once. */
static Interval sum_by_round(Sample weights, const Sample *samples, double confidence)
{
    size_t rounds = samples[0].count;
    g_autofree double *sums = g_new0(double, rounds);

    for (size_t i = 0; i < weights.count; i++) {
        for (size_t round = 0; round < rounds; round++)
            sums[round] += weights.values[i] * samples[i].values[round];
    }
    return sample_summarise((Sample){sums, rounds}, confidence).mean;
}

/* With Welch and Satterthwaite's degrees of freedom. */
static Interval sum_of_means(Sample weights, const Sample *samples, double confidence)
{
    double sum = 0, variance = 0, spread = 0;

    for (size_t i = 0; i < weights.count; i++) {
        double weight = weights.values[i], n = (double)samples[i].count;
        double term = weight * weight * sample_variance(samples[i]) / n;
        sum += weight * sample_mean(samples[i]);
        variance += term;
        spread += term * term / (n - 1);
    }

    double half =
        variance == 0 ? 0 : t_critical(confidence, variance * variance / spread) * sqrt(variance);
    return (Interval){sum, sum - half, sum + half};
}

/* Least squares makes both the slope and the intercept weighted sums of the means. */
Line fit_line(Sample x, const Sample *samples, bool paired, double confidence)
{
    g_autofree double *for_slope = g_new(double, x.count), *for_intercept = g_new(double, x.count),
                      *means = g_new(double, x.count);
    double n = (double)x.count, centre = sample_mean(x), variance = sample_variance(x);
    Interval (*sum)(Sample, const Sample *, double) = paired ? sum_by_round : sum_of_means;

    for (size_t i = 0; i < x.count; i++) {
        for_slope[i] = (x.values[i] - centre) / (variance * (n - 1));
        for_intercept[i] = 1 / n - centre * for_slope[i];
        means[i] = sample_mean(samples[i]);
    }

    Line line = {.slope = sum((Sample){for_slope, x.count}, samples, confidence),
                 .intercept = sum((Sample){for_intercept, x.count}, samples, confidence)};
    line.r_squared =
        line.slope.value * line.slope.value * variance / sample_variance((Sample){means, x.count});
    return line;
}

Interval local_exponent(double from, double to, Interval ratio)
{
    double span = from > 0 && to > from ? log(to / from) : NAN;
    return (Interval){log(ratio.value) / span, log(ratio.low) / span, log(ratio.high) / span};
}

double drift_of(Sample values)
{
    if (values.count < DRIFT_MIN_RUNS)
        return NAN;

    g_autofree double *order = g_new(double, values.count);
    for (size_t i = 0; i < values.count; i++)
        order[i] = (double)i;

    Interval slope = fit_slope((Sample){order, values.count}, values, DRIFT_CONFIDENCE);
    double change = slope.value * (double)(values.count - 1) / sample_mean(values);
    if (!((slope.low > 0 || slope.high < 0) && fabs(change) > DRIFT_FRACTION))
        return NAN;

    /* The fitted line can end below zero, so the size is told from the runs themselves. */
    size_t quarter = values.count / 4;
    return sample_mean((Sample){values.values + values.count - quarter, quarter}) /
           sample_mean((Sample){values.values, quarter});
}
