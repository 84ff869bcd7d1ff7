/* BCa intervals (Efron, 1987) for mean(b), or for mean(b) / mean(a) when there is an a. */
#pragma once

#include "stats/interval.h"

/* Bias-corrected and accelerated bootstrap intervals, seeded so that they repeat. */
Interval bca_mean(Sample sample, double confidence);
Interval bca_ratio(Sample a, Sample b, bool paired, double confidence);
