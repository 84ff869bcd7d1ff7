/* The mean of values that may resemble their neighbours. */
#pragma once

#include "stats/interval.h"

/*
 * The variance with which a t interval of their mean holds, whatever memory the values may have.
 * It is never under that of independent values, and close to it if they look independent.
 */
double wandering_mean_variance(Sample values);

/* Fills `means` with those of `count` equal batches. The few values that are left over go unused.
 */
void batch_means(Sample values, double *means, size_t count);
