/* How well a mean is known when its values came in stretches, such as recordings or runs of a log.
 */
#pragma once

#include "stats/interval.h"

/* Each sample is in the order in which it was measured, and none is empty. */
typedef struct {
    const Sample *samples;
    size_t count;
} Stretches;

/* The mean of all the values, with the variance of that mean and its degrees of freedom. */
typedef struct {
    double mean, variance, degrees;
    size_t stretches;
} MeanEstimate;

/* Of steps. One run has only its own wandering to go by; several are the units. */
MeanEstimate estimate_from_runs(Stretches runs);
/* Of runs, where each recording met another moment of the machine. */
MeanEstimate estimate_from_recordings(Stretches recordings);

/* These extend an interval that took all the values as independent, to hold the estimates' too. */
Interval widen_mean(Interval mean, MeanEstimate estimate, double confidence);
Interval widen_ratio(Interval ratio, MeanEstimate a, MeanEstimate b, double confidence);
