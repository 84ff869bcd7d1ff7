/*
 * Values that were measured in code layouts. Layouts take the four places in a cache line in turn,
 * so what the place does is the same in every block of four, and is no part of a mean's error.
 */
#pragma once

#include "stats/interval.h"

/* `layouts` has the number of each value's layout, from 1. Values of one layout count as one. */
size_t count_layouts(const int *layouts, size_t count);
/* Each place has the same weight once it has two layouts. Until then, places are just noise. */
Interval mean_over_layouts(Sample values, const int *layouts, double confidence);
/* Of pairs, as ratio_of_means. */
Interval ratio_over_layouts(Sample a, Sample b, const int *layouts, double confidence);
/* How much more the slowest layout takes than the fastest; 0 if that may be noise, NaN if unknown.
 */
double layout_effect(Sample values, const int *layouts);
