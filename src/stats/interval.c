#include "stats/interval.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "stats/distribution.h"

double sample_mean(Sample sample)
{
    double sum = 0;

    /* Summing offsets from one value makes the mean of equal values exact. */
    for (size_t i = 1; i < sample.count; i++)
        sum += sample.values[i] - sample.values[0];
    return sample.count ? sample.values[0] + sum / (double)sample.count : NAN;
}

double sample_variance(Sample sample)
{
    double mean = sample_mean(sample), sum = 0;

    for (size_t i = 0; i < sample.count; i++)
        sum += (sample.values[i] - mean) * (sample.values[i] - mean);
    return sample.count > 1 ? sum / (double)(sample.count - 1) : NAN;
}

int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_values(double *values, size_t count)
{
    if (count)
        qsort(values, count, sizeof *values, compare_numbers);
}

double sorted_quantile(Sample sorted, double p)
{
    if (!sorted.count || isnan(p))
        return NAN;

    double place = p * (double)(sorted.count - 1);
    size_t below = (size_t)place, above = MIN(below + 1, sorted.count - 1);
    return sorted.values[below] +
           (place - (double)below) * (sorted.values[above] - sorted.values[below]);
}

/* Hoare's selection: puts that rank's value in its place, with none greater before it. */
static void place_rank(double *values, ptrdiff_t count, ptrdiff_t rank)
{
    uint64_t state = 1;

    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        double pivot = values[low + random_below(&state, (uint32_t)(high - low + 1))];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                double moved = values[i];
                values[i++] = values[j];
                values[j--] = moved;
            }
        }
        low = j < rank ? i : low;
        high = rank < i ? j : high;
    }
}

double sample_median(Sample sample)
{
    g_autofree double *values = g_memdup2(sample.values, sample.count * sizeof(double));
    ptrdiff_t count = (ptrdiff_t)sample.count;

    place_rank(values, count, count / 2);
    if (count % 2 == 0)
        place_rank(values, count / 2, count / 2 - 1);
    return !count      ? NAN
           : count % 2 ? values[count / 2]
                       : sorted_quantile((Sample){values + count / 2 - 1, 2}, 0.5);
}

Summary sample_summarise(Sample sample, double confidence)
{
    double n = (double)sample.count, mean = sample_mean(sample), sd = sqrt(sample_variance(sample));
    double half = t_critical(confidence, n - 1) * sd / sqrt(n);
    Summary summary = {{mean, mean - half, mean + half}, sd, NAN, sample_median(sample), NAN};

    for (size_t i = 0; i < sample.count; i++) {
        summary.min = fmin(summary.min, sample.values[i]);
        summary.max = fmax(summary.max, sample.values[i]);
    }
    return summary;
}

/* Half the width of the t interval of mean(b) / scale_b - mean(a) / scale_a. */
static double half_width(Sample a, Sample b, double scale_a, double scale_b, bool paired,
                         double confidence)
{
    double na = (double)a.count, nb = (double)b.count, variance, degrees;

    if (paired) {
        g_autofree double *differences = g_new(double, a.count);
        for (size_t i = 0; i < a.count; i++)
            differences[i] = b.values[i] / scale_b - a.values[i] / scale_a;
        variance = sample_variance((Sample){differences, a.count}) / na;
        degrees = na - 1;
    } else {
        double va = sample_variance(a) / (na * scale_a * scale_a),
               vb = sample_variance(b) / (nb * scale_b * scale_b);
        variance = va + vb;
        degrees = variance * variance / (va * va / (na - 1) + vb * vb / (nb - 1));
    }
    return variance == 0 ? 0 : t_critical(confidence, degrees) * sqrt(variance);
}

bool hangs_on_outliers(Interval ratio, Sample a, Sample b)
{
    if (!(ratio.low > 1 || ratio.high < 1))
        return false;

    double typical = sample_median(b) / sample_median(a);
    return !(ratio.low > 1 ? typical >= ratio.low : typical <= ratio.high);
}

Interval allow_for_outliers(Interval ratio, double mean_a, double mean_b, double error)
{
    double overlap = error - fabs(mean_b - mean_a);

    if (overlap >= 0 && ratio.low > 1)
        ratio.low = 1 / (1 + overlap / mean_b);
    else if (overlap >= 0)
        ratio.high = 1 + overlap / mean_a;
    return ratio;
}

Interval ratio_of_means(Sample a, Sample b, bool paired, double confidence)
{
    double mean_a = sample_mean(a), mean_b = sample_mean(b), ratio = mean_b / mean_a;

    /* The interval is formed on the log scale, which needs both means above zero. */
    if (!(mean_a > 0 && mean_b > 0))
        return (Interval){mean_a > 0 && mean_b == 0 ? 0 : NAN, NAN, NAN};

    double spread = exp(half_width(a, b, mean_a, mean_b, paired, confidence));
    Interval plain = {ratio, ratio / spread, ratio * spread};
    return hangs_on_outliers(plain, a, b)
               ? allow_for_outliers(plain, mean_a, mean_b,
                                    half_width(a, b, 1, 1, paired, confidence))
               : plain;
}

Interval ratio_of_zero(Sample baseline, double confidence)
{
    return (Interval){0, 0, sample_summarise(baseline, confidence).mean.low > 0 ? 0 : 1};
}

Interval fit_slope(Sample x, Sample y, double confidence)
{
    double mean_x = sample_mean(x), mean_y = sample_mean(y), xx = 0, xy = 0, residuals = 0;

    for (size_t i = 0; i < x.count; i++) {
        xx += (x.values[i] - mean_x) * (x.values[i] - mean_x);
        xy += (x.values[i] - mean_x) * (y.values[i] - mean_y);
    }

    double slope = xy / xx, degrees = (double)x.count - 2;
    for (size_t i = 0; i < x.count; i++)
        residuals += pow(y.values[i] - mean_y - slope * (x.values[i] - mean_x), 2);

    double half = t_critical(confidence, degrees) * sqrt(residuals / degrees / xx);
    return (Interval){slope, slope - half, slope + half};
}
