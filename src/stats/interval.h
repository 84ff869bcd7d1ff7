/* Means, ratios of means and their intervals. What cannot be known is NaN. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const double *values;
    size_t count;
} Sample;

typedef struct {
    double value, low, high;
} Interval;

typedef struct {
    Interval mean;
    double sd, min, median, max;
} Summary;

double sample_mean(Sample sample);
double sample_variance(Sample sample);
double sample_median(Sample sample);
/* Of values already in ascending order, interpolating between neighbours. */
double sorted_quantile(Sample sorted, double p);
/* Ascending, for doubles and for structs that start with one. */
int compare_numbers(const void *left, const void *right);
void sort_values(double *values, size_t count);
Summary sample_summarise(Sample sample, double confidence);

/* mean(b) / mean(a). Paired samples have one value each from the same rounds. */
Interval ratio_of_means(Sample a, Sample b, bool paired, double confidence);
/*
 * For a candidate that is zero in every run, which the log scale cannot take. It is no higher than
 * the baseline, and lower if the baseline's mean is shown to be above zero.
 */
Interval ratio_of_zero(Sample baseline, double confidence);

/*
 * However slow one run is, it cannot make the relative error more than 1, so on the log scale it
 * would show a difference all by itself. The plain difference of the means is not fooled so:
 * `error` is half the width of its interval.
 */
bool hangs_on_outliers(Interval ratio, Sample a, Sample b);
Interval allow_for_outliers(Interval ratio, double mean_a, double mean_b, double error);

/* The slope of the least-squares line through the points. */
Interval fit_slope(Sample x, Sample y, double confidence);
