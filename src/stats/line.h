/* How samples change along x: a line through their means, an exponent, a drift in time. */
#pragma once

#include "stats/interval.h"

typedef struct {
    Interval slope, intercept;
    double r_squared; /* of the means */
} Line;

/*
 * The intervals come from the noise at each x, which need not be the same everywhere. Paired
 * samples have one value each from the same rounds.
 */
Line fit_line(Sample x, const Sample *samples, bool paired, double confidence);

/* The k for which x^k changes by this ratio between two values of x. */
Interval local_exponent(double from, double to, Interval ratio);

/* The mean of the last quarter of these values over that of the first, if they drift; else NaN. */
double drift_of(Sample values);
