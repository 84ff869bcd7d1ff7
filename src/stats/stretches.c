#include "stats/stretches.h"

#include <glib.h>
#include <math.h>

#include "stats/distribution.h"
#include "stats/wander.h"

/*
 * What scatters the runs of a recording also moves its whole level, even where the runs look
 * independent. In recordings of 20 runs, the level's deviation was about this part of a run's.
 */
#define LEVEL_PER_SCATTER 0.8
#define RUNS_OF_ONE_MOMENT 20
/* A larger deviation, as a part of the mean, is believed only if the recording itself moved so far.
 */
#define MOST_UNSEEN_SHIFT 0.15
#define QUARTERS 4

static double count_values(Stretches stretches)
{
    double total = 0;

    for (size_t i = 0; i < stretches.count; i++)
        total += (double)stretches.samples[i].count;
    return total;
}

/* From the spread of the stretches' own means. One stretch gives no variance. */
static MeanEstimate estimate_between(Stretches stretches)
{
    double total = count_values(stretches), k = (double)stretches.count;
    double first = sample_mean(stretches.samples[0]), mean = first, variance = 0;

    for (size_t i = 1; i < stretches.count; i++)
        mean += (sample_mean(stretches.samples[i]) - first) * (double)stretches.samples[i].count /
                total;
    /* A long stretch draws the mean towards itself, and so hides that part of its own error. */
    for (size_t i = 0; i < stretches.count; i++) {
        double weight = (double)stretches.samples[i].count / total;
        variance += pow(weight * (sample_mean(stretches.samples[i]) - mean), 2) / (1 - weight);
    }
    return (MeanEstimate){mean, k > 1 ? variance : NAN, k - 1, stretches.count};
}

MeanEstimate estimate_from_runs(Stretches runs)
{
    Sample only = runs.samples[0];

    return runs.count > 1 ? estimate_between(runs)
                          : (MeanEstimate){sample_mean(only), wandering_mean_variance(only),
                                           (double)only.count - 1, 1};
}

/* Of one recording's mean, as against that of another time. */
static double moment_variance(Sample runs)
{
    double n = (double)runs.count, scatter = sample_variance(runs), quarters[QUARTERS];
    /* A longer recording has seen more moments, though far fewer than it has runs. */
    double unseen = pow(LEVEL_PER_SCATTER, 2) * scatter * sqrt(fmin(1, RUNS_OF_ONE_MOMENT / n));
    double level = fmax(unseen, wandering_mean_variance(runs) - scatter / n);
    double most = pow(MOST_UNSEEN_SHIFT * sample_mean(runs), 2);

    if (runs.count >= 2 * QUARTERS) {
        batch_means(runs, quarters, QUARTERS);
        most = fmax(most, sample_variance((Sample){quarters, QUARTERS}) - QUARTERS * scatter / n);
    }
    return scatter / n + fmin(level, most);
}

/* Welch and Satterthwaite's, for the sum of two variances. */
static double joint_degrees(double first, double first_degrees, double second,
                            double second_degrees)
{
    return pow(first + second, 2) /
           (first * first / first_degrees + second * second / second_degrees);
}

MeanEstimate estimate_from_recordings(Stretches recordings)
{
    MeanEstimate estimate = estimate_between(recordings);
    double total = count_values(recordings), within = 0;
    double degrees = total - (double)recordings.count;

    for (size_t i = 0; i < recordings.count; i++) {
        Sample runs = recordings.samples[i];
        if (runs.count > 1)
            within += pow((double)runs.count / total, 2) * moment_variance(runs);
    }
    /* A few recordings may agree by chance, so their spread can only add to what each one shows. */
    if (!(estimate.variance > within))
        return (MeanEstimate){estimate.mean, within, degrees, recordings.count};
    if (within > 0)
        estimate.degrees =
            joint_degrees(within, degrees, estimate.variance - within, estimate.degrees);
    return estimate;
}

Interval widen_mean(Interval mean, MeanEstimate estimate, double confidence)
{
    double half = t_critical(confidence, estimate.degrees) * sqrt(estimate.variance);

    return isnan(mean.low) ? mean
                           : (Interval){mean.value, fmin(mean.low, mean.value - half),
                                        fmax(mean.high, mean.value + half)};
}

static double relative_variance(MeanEstimate estimate)
{
    return estimate.variance / (estimate.mean * estimate.mean);
}

Interval widen_ratio(Interval ratio, MeanEstimate a, MeanEstimate b, double confidence)
{
    MeanEstimate fewer = a.stretches < b.stretches ? a : b,
                 more = a.stretches < b.stretches ? b : a;
    double first = relative_variance(fewer), second = relative_variance(more);
    double degrees = joint_degrees(first, fewer.degrees, second, more.degrees);

    if (isnan(ratio.low) || isnan(first + second))
        return ratio;
    /* A lone stretch may be off by as much as any one of the other side's. */
    if (fewer.stretches == 1 && more.stretches > 1 && second * (double)more.stretches > first) {
        first = second * (double)more.stretches;
        degrees = more.degrees;
    }

    double spread =
        first + second > 0 ? exp(t_critical(confidence, degrees) * sqrt(first + second)) : 1;
    return (Interval){ratio.value, fmin(ratio.low, b.mean / a.mean / spread),
                      fmax(ratio.high, b.mean / a.mean * spread)};
}
