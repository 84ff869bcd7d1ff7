/*
 * A series is taken to be a level that wanders (AR(1)) plus fresh noise. A short one says little of
 * its own memory, and the best guess is too low just where that matters most. So every memory is
 * weighed by how well it explains the series, and the interval is made to hold over all of them.
 */
#include "stats/wander.h"

#include <glib.h>
#include <math.h>

#include "stats/distribution.h"

/* Longer series are cut into batches, which bounds the work. */
#define MOST_POINTS 256
/* Memory fades over a batch, but a long series may wander as slowly as this all the same. */
#define LONGEST_BATCH_MEMORY 0.95
#define ERROR_RATE 0.05
#define BISECTIONS 30
/*
 * In deviations of the values. A short, smooth series fits any memory, and without a bound on its
 * level's deviation, two that lie far apart and never come near each other would not differ.
 */
#define FARTHEST_LEVEL 2.8

typedef struct {
    double value, weight;
} Prior;

/* With less weight on having no memory, short independent series lose their sharpness. */
#define INDEPENDENT_WEIGHT 0.88

/* How much of the level is left one step later. */
static const Prior memories[] = {{0.3, 0.18},  {0.5, 0.18},  {0.7, 0.09},  {0.8, 0.09}, {0.9, 0.09},
                                 {0.95, 0.09}, {0.98, 0.09}, {0.99, 0.09}, {0.997, 0.1}};
/* How much of the variance is the level's. */
static const Prior shares[] = {{1, 0.7}, {0.8, 0.15}, {0.4, 0.15}};

#define MODELS (1 + G_N_ELEMENTS(memories) * G_N_ELEMENTS(shares))

typedef struct {
    double log_weight, variance; /* the latter of the series' mean */
} Fit;

void batch_means(Sample values, double *means, size_t count)
{
    size_t size = values.count / count;

    for (size_t i = 0; i < count; i++)
        means[i] = sample_mean((Sample){values.values + i * size, size});
}

/* The restricted likelihood, by a Kalman filter on the series and on a constant beside it. */
static Fit fit_model(Sample series, double memory, double share, double prior)
{
    double n = (double)series.count, doubt = share, level = 0, constant = 0;
    double xx = 0, xc = 0, cc = 0, log_determinant = 0, echo = share, echoes = 0;

    for (size_t i = 0; i < series.count; i++) {
        double variance = doubt + 1 - share, gain = doubt / variance;
        double x = series.values[i] - series.values[0] - level, c = 1 - constant;

        xx += x * x / variance;
        xc += x * c / variance;
        cc += c * c / variance;
        log_determinant += log(variance);
        level = memory * (level + gain * x);
        constant = memory * (constant + gain * c);
        doubt = memory * memory * doubt * (1 - gain) + share * (1 - memory * memory);
        echo *= memory;
        echoes += echo * (1 - (double)(i + 1) / n);
    }

    double scale = (xx - xc * xc / cc) / (n - 1);
    return (Fit){log(prior) - (log_determinant + log(cc) + (n - 1) * log(scale)) / 2,
                 scale * (1 + 2 * echoes) / n};
}

/* The variance whose normal interval is missed as often as it should be, over all the models. */
static double covering_variance(const Fit fits[MODELS])
{
    double z = normal_quantile(1 - ERROR_RATE / 2), best = -INFINITY, low = INFINITY, high = 0;
    double weights[MODELS], total = 0;

    for (size_t i = 0; i < MODELS; i++) {
        best = fmax(best, fits[i].log_weight);
        low = fmin(low, fits[i].variance);
        high = fmax(high, fits[i].variance);
    }
    for (size_t i = 0; i < MODELS; i++)
        total += weights[i] = exp(fits[i].log_weight - best);
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = sqrt(low) * sqrt(high), missed = 0;
        for (size_t i = 0; i < MODELS; i++)
            missed += weights[i] * 2 * normal_cdf(-z * sqrt(middle / fits[i].variance));
        *(missed > ERROR_RATE * total ? &low : &high) = middle;
    }
    return high;
}

double wandering_mean_variance(Sample values)
{
    double plain = sample_variance(values) / (double)values.count, means[MOST_POINTS];

    if (!(plain > 0) || values.count < 3)
        return plain;

    size_t size = (values.count + MOST_POINTS - 1) / MOST_POINTS;
    Sample series = {means, values.count / size};
    batch_means(values, means, series.count);
    if (!(sample_variance(series) > 0))
        return plain;

    double longest =
        fmax(pow(memories[G_N_ELEMENTS(memories) - 1].value, (double)size), LONGEST_BATCH_MEMORY);
    Fit fits[MODELS] = {fit_model(series, 0, 0, INDEPENDENT_WEIGHT)}, *next = fits + 1;
    for (size_t i = 0; i < G_N_ELEMENTS(memories); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(shares); j++)
            *next++ = fit_model(series, fmin(memories[i].value, longest), shares[j].value,
                                (1 - INDEPENDENT_WEIGHT) * memories[i].weight * shares[j].weight);
    }

    double covering = covering_variance(fits);
    return CLAMP(covering, plain, pow(FARTHEST_LEVEL, 2) * sample_variance(values));
}
