#include "stats/blocks.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "stats/distribution.h"
#include "stats/places.h"

#define ERROR_RATE 0.05

/* The values that share a key. Sums are of offsets from one value, so equal values stay exact. */
typedef struct {
    double key; /* first, for compare_numbers */
    double count, sum, squares;
} Cell;

static GArray *gather(Sample values, const int *layouts, bool by_place)
{
    GArray *cells = g_array_sized_new(false, false, sizeof(Cell), (guint)values.count);
    guint kept = 0;

    for (size_t i = 0; i < values.count; i++) {
        double offset = values.values ? values.values[i] - values.values[0] : 0;
        Cell cell = {by_place ? place_of(layouts[i]) : layouts[i], 1, offset, offset * offset};
        g_array_append_val(cells, cell);
    }
    g_array_sort(cells, compare_numbers);
    for (guint i = 0; i < cells->len; i++) {
        Cell cell = g_array_index(cells, Cell, i),
             *last = kept ? &g_array_index(cells, Cell, kept - 1) : NULL;
        if (last && last->key == cell.key)
            *last = (Cell){cell.key, last->count + 1, last->sum + cell.sum,
                           last->squares + cell.squares};
        else
            g_array_index(cells, Cell, kept++) = cell;
    }
    return g_array_set_size(cells, kept);
}

size_t count_layouts(const int *layouts, size_t count)
{
    g_autoptr(GArray) cells = gather((Sample){NULL, count}, layouts, false);
    return cells->len;
}

static int count_strata(const GArray *cells)
{
    int layouts[PLACES] = {0};

    for (guint i = 0; i < cells->len; i++)
        layouts[place_of((int)g_array_index(cells, Cell, i).key)]++;
    for (int place = 0; place < PLACES; place++) {
        if (layouts[place] < 2)
            return 1;
    }
    return PLACES;
}

/* A stratified sample of clusters, with Welch's degrees of freedom. Satterthwaite's are far too few
 * for strata as small as these. */
Interval mean_over_layouts(Sample values, const int *layouts, double confidence)
{
    g_autoptr(GArray) cells = gather(values, layouts, false);
    int strata = count_strata(cells);
    double mean = values.count ? values.values[0] : NAN, variance = 0, spread = 0;

    for (int stratum = 0; stratum < strata; stratum++) {
        double count = 0, sum = 0, clusters = 0, residuals = 0;
        for (int pass = 0; pass < 2; pass++) {
            for (guint i = 0; i < cells->len; i++) {
                Cell cell = g_array_index(cells, Cell, i);
                if (place_of((int)cell.key) % strata != stratum)
                    continue;
                if (pass) {
                    residuals += pow(cell.sum - cell.count * sum / count, 2);
                    continue;
                }
                count += cell.count;
                sum += cell.sum;
                clusters++;
            }
        }

        double term = residuals * clusters / (clusters - 1) / pow(count * strata, 2);
        mean += sum / count / strata;
        variance += term;
        spread += term * term / (clusters + 1);
    }

    double degrees = fmin(variance * variance / spread - 2, (double)cells->len - strata);
    double half = variance == 0 ? 0 : t_critical(confidence, degrees) * sqrt(variance);
    return (Interval){mean, mean - half, mean + half};
}

/* Half the width of the interval of mean(b) / scale_b - mean(a) / scale_a. */
static double half_width(Sample a, Sample b, double scale_a, double scale_b, const int *layouts,
                         double confidence)
{
    g_autofree double *differences = g_new(double, a.count);

    for (size_t i = 0; i < a.count; i++)
        differences[i] = b.values[i] / scale_b - a.values[i] / scale_a;

    Interval mean = mean_over_layouts((Sample){differences, a.count}, layouts, confidence);
    return mean.high - mean.value;
}

Interval ratio_over_layouts(Sample a, Sample b, const int *layouts, double confidence)
{
    double mean_a = mean_over_layouts(a, layouts, confidence).value,
           mean_b = mean_over_layouts(b, layouts, confidence).value, ratio = mean_b / mean_a;

    if (!(mean_a > 0 && mean_b > 0))
        return ratio_of_means(a, b, true, confidence);

    double spread = exp(half_width(a, b, mean_a, mean_b, layouts, confidence));
    Interval plain = {ratio, ratio / spread, ratio * spread};
    return hangs_on_outliers(plain, a, b)
               ? allow_for_outliers(plain, mean_a, mean_b,
                                    half_width(a, b, 1, 1, layouts, confidence))
               : plain;
}

/* The extremes must differ by more than any two of so many cells would by chance. */
static double range_of_cells(Sample values, const int *layouts, bool by_place)
{
    g_autoptr(GArray) cells = gather(values, layouts, by_place);
    double k = cells->len, degrees = (double)values.count - k, within = 0;
    Cell low = {0}, high = {0};

    for (guint i = 0; i < cells->len; i++) {
        Cell cell = g_array_index(cells, Cell, i);
        within += cell.squares - cell.sum * cell.sum / cell.count;
        low = !i || cell.sum / cell.count < low.sum / low.count ? cell : low;
        high = !i || cell.sum / cell.count > high.sum / high.count ? cell : high;
    }
    if (k < 2 || degrees < k)
        return NAN;

    double range = high.sum / high.count - low.sum / low.count,
           error = sqrt(fmax(0, within) / degrees * (1 / low.count + 1 / high.count));
    return range > t_critical(1 - ERROR_RATE / (k * (k - 1)), degrees) * error
               ? range / (values.values[0] + low.sum / low.count)
               : 0;
}

double layout_effect(Sample values, const int *layouts)
{
    return fmax(range_of_cells(values, layouts, true), range_of_cells(values, layouts, false));
}
