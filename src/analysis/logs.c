#include "analysis/logs.h"

#include <math.h>

#include "analysis/values.h"
#include "base/shell_syntax.h"
#include "base/text.h"
#include "import/cell.h"
#include "table/metrics.h"

#define FEWEST_READINGS 3
#define FEWEST_READINGS_IN_DOUBT 6
#define START_SLACK 1.5
#define SURE_MULTIPLE 4
/* A total that starts again falls to less than this part of what it had reached. */
#define RESTART_FRACTION 0.6
#define STEADY_FACTOR 3

static bool is_from_log(const TableVariant *variant)
{
    LIST_EACH (const ImportedFile, file, variant->recording->header->imported)
        if (text_equal(file->format, "CSV"))
            return true;
    return false;
}

/* An option counts as it is given now, or else as it was at the import. */
typedef struct {
    const Plan *given;
    GHashTable *plans;
} LogOptions;

/* What a column's name says, which is the same for every variant. */
typedef struct {
    const char *name, *unit;
    bool says_total, hints_total, is_time, never_total;
} Heading;

static Heading heading_of(const char *name)
{
    /* _runtime is what Weights & Biases calls it. */
    bool says_total =
        text_equal(name, "_runtime") ||
        metric_has_word(name, WORDS("cumulative", "cum", "timestamp", "uptime", "since", "relative",
                                    "far", "clock", "ts", "unixtime"));

    return (Heading){
        .name = name,
        .unit = unit_of_metric(name),
        .says_total = says_total,
        .hints_total = metric_has_word(name, WORDS("elapsed", "total", "runtime")),
        .is_time =
            metric_has_word(name, WORDS("time", "elapsed", "runtime", "duration", "wall", "minutes",
                                        "hours", "date", "energy", "cycles", "instructions")),
        .never_total = direction_of_metric(name) == DIRECTION_HIGHER ||
                       (!says_total && metric_has_word(name, WORDS("loss", "mae", "error")))};
}

static const char *unit_for(const TableVariant *variant, const LogOptions *options,
                            const Heading *heading)
{
    const cJSON *imported = plan_of_recording(options->plans, variant->recording)->unit;
    return json_text_or(options->given->unit, heading->name,
                        json_text_or(imported, heading->name, heading->unit));
}

typedef struct {
    double step, value;
    guint row;
} Reading;

/* Of several readings at one step, the last. */
static GArray *readings_of(const TableVariant *variant, const char *metric)
{
    GArray *readings = g_array_sized_new(false, false, sizeof(Reading), variant->rows->len);
    const GArray *column = columns_find(&variant->metrics, metric);
    bool stepped = variant_step_name(variant);

    for (guint i = 0; i < column->len; i++) {
        Reading reading = {stepped ? variant_row(variant, i)->step : i,
                           g_array_index(column, double, i), i};
        if (isnan(reading.value) || isnan(reading.step))
            continue;
        if (readings->len &&
            g_array_index(readings, Reading, readings->len - 1).step == reading.step)
            g_array_set_size(readings, readings->len - 1);
        g_array_append_val(readings, reading);
    }
    return readings;
}

/* What was added for each step since the reading before; NaN across a restart. */
static double increment_at(const GArray *readings, guint index)
{
    const Reading *now = &g_array_index(readings, Reading, index), *before = now - 1;

    return now->step > before->step && now->value >= before->value
               ? (now->value - before->value) / (now->step - before->step)
               : NAN;
}

typedef struct {
    guint rises, restarts;
    bool sags;        /* it falls a little somewhere, as no total does */
    double multiple;  /* the most that it grows to between two restarts */
    double increment; /* the usual one, if most are alike; else NaN */
} Growth;

static Growth growth_of(const GArray *readings)
{
    g_autoptr(GArray) increments = g_array_new(false, false, sizeof(double));
    const Reading *all = (const Reading *)(void *)readings->data, *start = all;
    Growth growth = {.increment = NAN};

    for (guint i = 1; i < readings->len && !growth.sags; i++) {
        double increment = increment_at(readings, i);
        if (isnan(increment)) {
            growth.restarts++;
            growth.sags =
                all[i].step > all[i - 1].step && all[i].value > RESTART_FRACTION * all[i - 1].value;
            start = &all[i];
        } else if (increment > 0) {
            growth.rises++;
            growth.multiple = fmax(growth.multiple, all[i].value / start->value);
            g_array_append_val(increments, increment);
        }
    }
    if (growth.sags || !growth.rises)
        return growth;
    sort_values((double *)(void *)increments->data, increments->len);

    Sample sorted = sample_of(increments);
    if (sorted_quantile(sorted, 0.75) <= STEADY_FACTOR * sorted_quantile(sorted, 0.25))
        growth.increment = sorted_quantile(sorted, 0.5);
    return growth;
}

/* Whether the first reading is about what the steps up to it would have added. */
static bool starts_from_zero(const GArray *readings, double increment)
{
    const Reading *first = &g_array_index(readings, Reading, 0);
    return first->value <= START_SLACK * increment * fmax(first->step, first[1].step - first->step);
}

/* How many of a clock's units make a second, or 0 if these are no dates. */
static double ticks_a_second(const GArray *readings, const char *metric, const char *unit)
{
    double first = readings->len ? g_array_index(readings, Reading, 0).value : 0;
    bool stamped = metric_has_word(metric, WORDS("timestamp", "ts", "date", "unixtime", "clock"));

    for (int power = 0; power <= 9; power += 3) {
        double ticks = pow(10, power);
        /* 1.7e9 under a name such as time_ns is a duration. */
        bool fits = stamped || !power || !text_equal(unit, "ns");
        if (first >= EARLIEST_TIMESTAMP * ticks && first < 10 * EARLIEST_TIMESTAMP * ticks &&
            fits && (power || text_equal(unit, "s") || !*unit))
            return ticks;
    }
    return 0;
}

/* The second is too short to tell; the third may be a total, or a step that keeps slowing. */
typedef enum { TOTAL_NOT, TOTAL_POSSIBLE, TOTAL_DOUBTFUL, TOTAL_SURE } Certainty;

static Certainty is_total(const TableVariant *variant, const Heading *heading, const char *unit)
{
    const char *metric = heading->name;

    if (heading->never_total || !(heading->says_total || heading->is_time || is_time_unit(unit)))
        return TOTAL_NOT;

    g_autoptr(GArray) readings = readings_of(variant, metric);
    Growth growth = growth_of(readings);
    guint count = readings->len;
    if (growth.sags || !growth.rises || growth.rises < 2 * growth.restarts)
        return TOTAL_NOT;
    if (heading->says_total || ticks_a_second(readings, metric, unit))
        return TOTAL_SURE;

    bool hinted = heading->hints_total, from_zero = starts_from_zero(readings, growth.increment),
         long_enough = count >= FEWEST_READINGS_IN_DOUBT;
    /* Setting up may have taken longer than all the steps. */
    if (hinted && growth.multiple < 2 && !from_zero && growth.rises >= 2 * FEWEST_READINGS_IN_DOUBT)
        return TOTAL_DOUBTFUL;
    /* Without steps, rows that grow are more likely a sweep of sizes. */
    if ((!variant_step_name(variant) && !hinted) || (growth.multiple < 2 && !from_zero))
        return TOTAL_NOT;
    if (2 * growth.rises < count || (!long_enough && (growth.restarts || count < FEWEST_READINGS)))
        return TOTAL_POSSIBLE;
    if (from_zero ||
        (long_enough && (hinted || growth.multiple >= SURE_MULTIPLE) && !isnan(growth.increment)))
        return TOTAL_SURE;
    return long_enough ? TOTAL_DOUBTFUL : TOTAL_POSSIBLE;
}

/* The first reading has no other before it, and may include any amount of setting up. */
static void take_differences(TableVariant *variant, const char *metric, const char *unit)
{
    g_autoptr(GArray) readings = readings_of(variant, metric);
    double ticks = ticks_a_second(readings, metric, unit);
    GArray *column = variant_derive(variant, metric, ticks ? READ_CLOCK : READ_PER_STEP);

    for (guint i = 1; i < readings->len; i++)
        g_array_index(column, double, g_array_index(readings, Reading, i).row) =
            increment_at(readings, i) / (ticks && !is_time_unit(unit) ? ticks
                                         : ticks ? ticks * seconds_in_unit(unit)
                                                 : 1);
}

static bool names_column(GStrv names, const char *metric)
{
    for (char **name = names; *name; name++) {
        g_autofree char *column = column_name(*name);
        if (text_equal(column, metric))
            return true;
    }
    return false;
}

/* A log too short to tell by itself is of the same kind as the others. */
static void difference_metric(const Table *table, const LogOptions *options, const char *metric)
{
    g_autofree Certainty *certainties = g_new0(Certainty, table->variants->len);
    Heading heading = heading_of(metric);
    bool any_sure = false;

    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *variant = table_variant(table, i);
        if (!is_from_log(variant) || !columns_find(&variant->metrics, metric))
            continue;

        GStrv declared = *options->given->running_total
                             ? options->given->running_total
                             : plan_of_recording(options->plans, variant->recording)->running_total;
        certainties[i] = !*declared
                             ? is_total(variant, &heading, unit_for(variant, options, &heading))
                         : names_column(declared, metric) ? TOTAL_SURE
                                                          : TOTAL_NOT;
        any_sure |= certainties[i] == TOTAL_SURE;
    }
    for (guint i = 0; i < table->variants->len; i++) {
        TableVariant *variant = table_variant(table, i);
        if (any_sure && certainties[i] != TOTAL_NOT)
            take_differences(variant, metric, unit_for(variant, options, &heading));
        else if (certainties[i] == TOTAL_DOUBTFUL)
            json_set_format(json_object_at(&variant->description->doubts), metric,
                            "the %s of %s keeps growing, and may be a running total; give "
                            "--running_total=%s if it is, or --running_total=none",
                            metric, variant->name, shell_quoted(metric));
    }
}

void logs_take_differences(Table *table, const Plan *given)
{
    g_autoptr(GPtrArray) metrics = table_metrics(table);
    g_autoptr(GHashTable) plans = plan_cache_new();

    LIST_EACH (const char, metric, metrics)
        difference_metric(table, &(LogOptions){given, plans}, metric);
}

const char *log_run_column(const TableVariant *variant)
{
    LIST_EACH (const char, name, variant->metrics.names)
        if (g_strv_contains(WORDS("seed", "run", "run_id", "fold", "trial", "rep", "repeat"), name))
            return name;
    return NULL;
}

/* Several rows of that step are one run's batches, and give one mean, unless runs are numbered. */
static void keep_last_step(GArray *column, const TableVariant *variant, const char *metric,
                           guint from, guint to)
{
    const GArray *logged = variant_logged(variant, metric);
    double last = -INFINITY, *mean = NULL;
    bool several_runs = log_run_column(variant);
    guint count = 0;

    for (guint i = from; i < MIN(to, logged->len); i++) {
        if (row_counts(variant_row(variant, i)) && !isnan(g_array_index(logged, double, i)))
            last = fmax(last, variant_row(variant, i)->step);
    }
    for (guint i = from; i < MIN(to, logged->len); i++) {
        double value = g_array_index(logged, double, i);
        if (variant_row(variant, i)->step != last)
            continue;
        if (several_runs || isnan(value) || !row_counts(variant_row(variant, i))) {
            g_array_index(column, double, i) = value;
            continue;
        }
        mean = mean ? mean : &g_array_index(column, double, i);
        *mean = ++count == 1 ? value : *mean + (value - *mean) / count;
    }
}

/* Another run begins where the steps go back to their start; a resumed one does not go so far. */
guint log_end_of_run(const TableVariant *variant, guint start)
{
    double first = NAN, latest = NAN;

    for (guint i = start; i < variant->rows->len; i++) {
        double step = variant_row(variant, i)->step;
        if (step <= first && latest > first)
            return i;
        first = isnan(first) ? step : first;
        latest = isnan(step) ? latest : step;
    }
    return variant->rows->len;
}

static void take_final_values(TableVariant *variant, const char *metric)
{
    GArray *column = variant_derive(variant, metric, READ_AT_END);

    for (guint start = 0, end; start < variant->rows->len; start = end) {
        end = log_end_of_run(variant, start);
        keep_last_step(column, variant, metric, start, end);
    }
}

void logs_take_final_values(Table *table, const Plan *given)
{
    g_autoptr(GPtrArray) metrics = table_metrics(table);
    g_autoptr(GHashTable) plans = plan_cache_new();

    LIST_EACH (const char, metric, metrics) {
        Heading heading = heading_of(metric);
        if (metric_is_resource(metric))
            continue;
        LIST_EACH (TableVariant, variant, table->variants) {
            if (!variant_step_name(variant) || !columns_find(&variant->metrics, metric) ||
                variant_reading(variant, metric) != READ_AS_IS)
                continue;

            const char *unit = unit_for(variant, &(LogOptions){given, plans}, &heading);
            if (direction_from_unit(unit) == DIRECTION_UNKNOWN &&
                unit_named(unit).of != QUANTITY_SIZE)
                take_final_values(variant, metric);
        }
    }
}
