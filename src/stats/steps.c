/*
 * Wandering noise looks like steps, and steps look like wandering. So the series is segmented once
 * for each of several shapes of noise, and the pair with the best penalised likelihood is kept.
 */
#include "stats/steps.h"

#include <math.h>

#include "stats/distribution.h"
#include "stats/wandering_noise.h"

#define LEAST_NOISE 1e-3
#define OUTLIER_DEVIATIONS 3
#define SD_PER_MAD 1.4826
#define SHORTEST_LEVEL 2
/* Twice the log-likelihood by which another place, or another shape, may be worse and still do. */
#define PLAUSIBLE_PLACE 7
#define PLAUSIBLE_SHAPE 4
/* So many values on each side tell how noisy it is around a step. */
#define NEIGHBOURHOOD 20

static const NoiseShape shapes[] = {
    {0, 0},       {0.3, 1},     {0.5, 0.6}, {0.5, 1},      {0.75, 0.3},   {0.75, 0.6}, {0.75, 0.85},
    {0.75, 1},    {0.9, 0.3},   {0.9, 0.6}, {0.9, 0.85},   {0.9, 1},      {0.97, 0.3}, {0.97, 0.6},
    {0.97, 0.85}, {0.97, 0.95}, {0.97, 1},  {0.997, 0.95}, {0.997, 0.99}, {0.997, 1},
};

static Sample part_of(Sample series, size_t from, size_t to)
{
    return (Sample){series.values + from, to - from};
}

/* Of single values, by the differences between neighbours, which few steps touch. */
static double short_range_noise(Sample series)
{
    g_autofree double *sizes = g_new(double, series.count);

    for (size_t i = 1; i < series.count; i++)
        sizes[i - 1] = fabs(series.values[i] - series.values[i - 1]);
    return fmax(SD_PER_MAD * sample_median((Sample){sizes, series.count - 1}) / G_SQRT2,
                LEAST_NOISE);
}

static bool strays_from(double value, Sample others, double limit)
{
    return !others.count || fabs(value - sample_median(others)) > limit;
}

/* A median of five passes over one or two stray values. One that fits either side is no stray. */
static double *without_outliers(Sample series, bool *outliers)
{
    double *cleaned = g_new(double, series.count),
           limit = OUTLIER_DEVIATIONS * short_range_noise(series);

    for (size_t i = 0; i < series.count; i++) {
        size_t reach = i >= 2 && i + 2 < series.count ? 2 : 1,
               middle = CLAMP(i, 1, series.count - 2);
        double median = sample_median(part_of(series, middle - reach, middle + reach + 1));
        double value = series.values[i];
        outliers[i] =
            fabs(value - median) > limit &&
            strays_from(value, part_of(series, i - MIN(i, 3), i), limit / 2) &&
            strays_from(value, part_of(series, i + 1, MIN(i + 4, series.count)), limit / 2);
        cleaned[i] = outliers[i] ? median : series.values[i];
    }
    return cleaned;
}

typedef struct {
    double gain; /* first, for compare_numbers */
    size_t from, at, to;
} Split;

/* The series under one shape of noise. */
typedef struct {
    Sample series;
    NoiseShape shape;
    NoiseFilter *filter;
    GArray *edges;   /* of size_t: 0, each step, and the series' length */
    double variance; /* of the noise */
    double deviance; /* twice the negative log-likelihood */
} Fit;

static void fit_clear(Fit *fit)
{
    g_clear_pointer(&fit->filter, noise_filter_free);
    g_clear_pointer(&fit->edges, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fit, fit_clear)

static size_t edge(const Fit *fit, guint index)
{
    return g_array_index(fit->edges, size_t, index);
}

static Split best_split(const Fit *fit, size_t from, size_t to)
{
    const Jump *jumps = noise_jumps(fit->filter, part_of(fit->series, from, to));
    Split best = {0, from, from, to};

    for (size_t i = SHORTEST_LEVEL; i + SHORTEST_LEVEL <= to - from; i++) {
        if (jump_gain(jumps[i]) > best.gain)
            best = (Split){jump_gain(jumps[i]), from, from + i, to};
    }
    return best;
}

/* Seeded binary segmentation: overlapping windows of every scale find short levels in long ones. */
static void propose_edges(Fit *fit, double least_gain)
{
    size_t count = fit->series.count;
    g_autoptr(GArray) splits = g_array_new(false, false, sizeof(Split));
    g_autofree bool *is_edge = g_new0(bool, count + 1);

    for (size_t width = count; width >= 2 * (size_t)SHORTEST_LEVEL; width = width * 2 / 3) {
        for (size_t to = width; to < count + width / 2; to += width / 2) {
            Split split = best_split(fit, MIN(to, count) - width, MIN(to, count));
            if (split.gain > least_gain)
                g_array_append_val(splits, split);
        }
    }
    g_array_sort(splits, compare_numbers);
    for (guint i = splits->len; i-- > 0;) {
        const Split *split = &g_array_index(splits, Split, i);
        if (!memchr(is_edge + split->from + 1, true, split->to - split->from - 1))
            is_edge[split->at] = true;
    }
    for (size_t i = 0; i <= count; i++) {
        if (is_edge[i] || i == 0 || i == count)
            g_array_append_val(fit->edges, i);
    }
}

/* Of the step at this edge, between its neighbours. */
static Jump jump_at(const Fit *fit, NoiseFilter *filter, guint index)
{
    size_t from = edge(fit, index - 1);
    return noise_jumps(filter,
                       part_of(fit->series, from, edge(fit, index + 1)))[edge(fit, index) - from];
}

static void evaluate(Fit *fit)
{
    size_t count = fit->series.count;
    g_autofree double *rest = g_new(double, count);
    double level = 0;

    for (guint k = 0; k + 1 < fit->edges->len; k++) {
        level += k ? jump_at(fit, fit->filter, k).jump : 0;
        for (size_t i = edge(fit, k); i < edge(fit, k + 1); i++)
            rest[i] = fit->series.values[i] - level;
    }

    double least = (double)count * 2 * pow(LEAST_NOISE, 2) / noise_difference_variance(fit->shape),
           squares = fmax(noise_squares(fit->filter, (Sample){rest, count}), least);
    fit->variance = squares / (double)(count - (fit->edges->len - 1));
    fit->deviance = (double)count * log(squares) + noise_log_determinant(fit->filter, count);
}

/* A noisy spell of the series must not be judged by its quiet ones. */
static double variance_near(const Fit *fit, Split split)
{
    Sample before =
               part_of(fit->series, split.at - MIN(NEIGHBOURHOOD, split.at - split.from), split.at),
           after = part_of(fit->series, split.at, MIN(split.at + NEIGHBOURHOOD, split.to));

    return fmax(fit->variance,
                (noise_squares(fit->filter, before) + noise_squares(fit->filter, after)) /
                    (double)(before.count + after.count - 2));
}

/* Moves each step to its best place between its neighbours, and drops those that do not pay. */
static bool prune(Fit *fit, double penalty)
{
    size_t *edges = (size_t *)(void *)fit->edges->data;
    guint kept = 1, before = fit->edges->len;

    for (guint k = 1; k + 1 < before; k++) {
        Split split = best_split(fit, edges[kept - 1], edges[k + 1]);
        if (split.gain > 0 && split.gain > penalty * variance_near(fit, split))
            edges[kept++] = split.at;
    }
    edges[kept++] = fit->series.count;
    g_array_set_size(fit->edges, kept);
    return kept < before;
}

static Fit fit_new(Sample series, NoiseShape shape)
{
    return (Fit){series, shape, noise_filter_new(shape, series.count),
                 .edges = g_array_new(false, false, sizeof(size_t))};
}

static double cost_of(const Fit *fit, double penalty)
{
    return fit->deviance + penalty * (fit->edges->len - 2);
}

/* With no step at all, if that is better. */
static Fit segment(Sample series, NoiseShape shape, double noise, double penalty)
{
    Fit fit = fit_new(series, shape), flat = fit_new(series, shape);

    propose_edges(&fit, penalty / 2 * 2 * noise * noise / noise_difference_variance(shape));
    do
        evaluate(&fit);
    while (prune(&fit, penalty));
    evaluate(&fit);
    g_array_append_vals(flat.edges, (size_t[]){0, series.count}, 2);
    evaluate(&flat);

    bool steps_pay = cost_of(&fit, penalty) < cost_of(&flat, penalty);
    fit_clear(steps_pay ? &flat : &fit);
    return steps_pay ? fit : flat;
}

static Step locate(const Fit *fit, guint index, const bool *outliers)
{
    size_t from = edge(fit, index - 1), at = edge(fit, index), to = edge(fit, index + 1);
    const Jump *jumps = noise_jumps(fit->filter, part_of(fit->series, from, to));
    Jump jump = jumps[at - from];
    Step step = {at, at, at, {jump.jump, jump.jump, jump.jump}};

    for (size_t i = from + 1; i < to; i++) {
        if (jumps[i - from].jump * jump.jump > 0 &&
            jump_gain(jumps[i - from]) > jump_gain(jump) - PLAUSIBLE_PLACE * fit->variance) {
            step.earliest = MIN(step.earliest, i);
            step.latest = MAX(step.latest, i);
        }
    }
    while (step.earliest > from + 1 && outliers[step.earliest - 1])
        step.earliest--;
    while (step.latest + 1 < to && outliers[step.latest])
        step.latest++;
    return step;
}

/* The shape is not known for sure, so an interval holds those of all the plausible ones. */
static void add_intervals(const Fit *best, GArray *steps)
{
    double t = t_critical(0.95, (double)(best->series.count - steps->len - 1));

    for (size_t s = 0; steps->len && s < G_N_ELEMENTS(shapes); s++) {
        g_auto(Fit) fit = fit_new(best->series, shapes[s]);
        g_array_append_vals(fit.edges, best->edges->data, best->edges->len);
        evaluate(&fit);
        for (guint k = 0; fit.deviance < best->deviance + PLAUSIBLE_SHAPE && k < steps->len; k++) {
            Interval *interval = &g_array_index(steps, Step, k).jump;
            Jump jump = jump_at(&fit, fit.filter, k + 1);
            double error = t * sqrt(fit.variance / jump.precision);
            interval->low = fmin(interval->low, jump.jump - error);
            interval->high = fmax(interval->high, jump.jump + error);
        }
    }
}

static void describe_levels(const Fit *fit, double penalty, Segmentation *result)
{
    Sample longest = {0};
    double squares = 0;

    for (guint k = 0; k + 1 < fit->edges->len; k++) {
        Sample part = part_of(fit->series, edge(fit, k), edge(fit, k + 1));
        double mean = sample_mean(part);
        for (size_t i = 0; i < part.count; i++) {
            result->levels[edge(fit, k) + i] = mean;
            squares += pow(part.values[i] - mean, 2);
        }
        longest = part.count > longest.count ? part : longest;
    }

    double count = (double)fit->series.count,
           /* A step that is let in also swells the noise that it is judged against. */
        needed = count * expm1(penalty / count),
           precision = noise_jumps(fit->filter, longest)[longest.count / 2].precision;
    result->noise = sqrt(squares / (count - (fit->edges->len - 1)));
    result->visible = (sqrt(needed) + 2) * sqrt(fit->variance / precision);
}

Segmentation find_steps(Sample series, double family)
{
    Segmentation result = {g_array_new(false, false, sizeof(Step)),
                           g_new(double, series.count),
                           g_new0(bool, series.count),
                           NAN,
                           NAN,
                           NAN};

    if (series.count < 2 * (size_t)SHORTEST_LEVEL) {
        for (size_t i = 0; i < series.count; i++)
            result.levels[i] = series.values[i];
        return result;
    }

    g_autofree double *values = without_outliers(series, result.outliers);
    Sample cleaned = {values, series.count};
    /* All but the last term are set by simulation: see tests/bench/history.py. */
    double count = (double)series.count,
           penalty = 7.5 + 1.6 * log(count) + 40 / count + 2 * log(family),
           noise = short_range_noise(cleaned);
    g_auto(Fit) best = segment(cleaned, shapes[0], noise, penalty);
    for (size_t s = 1; s < G_N_ELEMENTS(shapes); s++) {
        Fit fit = segment(cleaned, shapes[s], noise, penalty);
        bool is_better = cost_of(&fit, penalty) < cost_of(&best, penalty);
        fit_clear(is_better ? &best : &fit);
        best = is_better ? fit : best;
    }
    for (guint k = 1; k + 1 < best.edges->len; k++) {
        Step step = locate(&best, k, result.outliers);
        g_array_append_val(result.steps, step);
    }
    add_intervals(&best, result.steps);
    describe_levels(&best, penalty, &result);
    result.jitter = noise;
    return result;
}

void segmentation_clear(Segmentation *segmentation)
{
    g_clear_pointer(&segmentation->steps, g_array_unref);
    g_free(segmentation->levels);
    g_free(segmentation->outliers);
}
