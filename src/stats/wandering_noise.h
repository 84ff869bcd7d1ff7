/*
 * Least squares under noise that wanders: a first-order autoregression with white noise on top.
 * Variances are in units of the noise's own. Everything takes time in proportion to the values.
 */
#pragma once

#include <glib.h>

#include "stats/interval.h"

typedef struct {
    double memory;    /* the correlation of the wandering part with its last value */
    double wandering; /* its part of the variance */
} NoiseShape;

/* What a step just before one of the values would be. */
typedef struct {
    double jump;
    double precision; /* the inverse of its variance */
} Jump;

/* By how much it lessens the sum of squares. */
static inline double jump_gain(Jump jump)
{
    return jump.jump * jump.jump * jump.precision;
}

typedef struct NoiseFilter NoiseFilter;

/* For samples of up to so many values. */
NoiseFilter *noise_filter_new(NoiseShape shape, size_t most);
void noise_filter_free(NoiseFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NoiseFilter, noise_filter_free)

/* The variance of the difference between two neighbours. */
double noise_difference_variance(NoiseShape shape);
/* The sum of squares about the mean, once the noise is whitened. */
double noise_squares(NoiseFilter *filter, Sample sample);
/* Of the covariance of so many values. */
double noise_log_determinant(const NoiseFilter *filter, size_t count);
/* One for each value but the first. They last until the filter is used again. */
const Jump *noise_jumps(NoiseFilter *filter, Sample sample);
