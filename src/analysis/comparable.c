#include "analysis/comparable.h"

#include <math.h>
#include <string.h>

#include "analysis/logs.h"
#include "analysis/values.h"
#include "base/shell_syntax.h"
#include "base/text.h"
#include "table/shards.h"
#include "table/tails.h"

#define SURVIVORS "`ckx show` with --where=status=ok compares the survivors"
/* Fewer looks at a tree of processes say little of its peak. */
#define FEWEST_LIGHT_SAMPLES 10

static char *why_runs_were_lost(const TableVariant *variant)
{
    static const char *const verbs[ROW_STATUSES] = {[ROW_UNAVAILABLE] = "was unavailable",
                                                    [ROW_FAILED] = "failed",
                                                    [ROW_TIMEOUT] = "timed out",
                                                    [ROW_WRONG_OUTPUT] = "gave the wrong output"};
    RowStatus status = variant_status(variant, NULL);
    guint lost = 0, survivors = 0;

    if (status == ROW_OK)
        return NULL;
    for (guint i = 0; i < variant->rows->len; i++) {
        lost += variant_row(variant, i)->status != ROW_OK;
        survivors += row_counts(variant_row(variant, i));
    }
    if (!survivors || status == ROW_WRONG_OUTPUT)
        return g_strdup_printf("%s %s", variant->name,
                               status == ROW_UNAVAILABLE ? "is unavailable" : verbs[status]);
    return g_strdup_printf("%s %s in %u of %u runs; " SURVIVORS, variant->name, verbs[status], lost,
                           lost + survivors);
}

static double value_at(const GArray *column, guint row)
{
    return row < column->len ? g_array_index(column, double, row) : NAN;
}

/* The metrics that no row gives together with this one, as validation beside training. */
static GPtrArray *metrics_of_other_rows(const Columns *columns, const GArray *own)
{
    GPtrArray *others = g_ptr_array_new();

    LIST_EACH (const char, name, columns->names) {
        const GArray *other = columns_find(columns, name);
        guint row = 0;
        while (row < own->len && (isnan(value_at(own, row)) || isnan(value_at(other, row))))
            row++;
        if (row == own->len)
            g_ptr_array_add(others, (void *)other);
    }
    return others;
}

static bool any_has_value(const GPtrArray *columns, guint row)
{
    LIST_EACH (const GArray, column, columns)
        if (!isnan(value_at(column, row)))
            return true;
    return false;
}

typedef struct {
    guint values, not_finite, missing;
} Cells;

typedef struct {
    const TableVariant *variant;
    const GArray *column;
    GPtrArray *others; /* from metrics_of_other_rows, once they are needed */
} Survey;

/* A run must give the metric. A file's row need not if it is another kind of row. */
static bool owes_value(Survey *survey, guint row)
{
    if (!recording_is_imported(variant_row(survey->variant, row)->recording))
        return true;
    if (!survey->others)
        survey->others = metrics_of_other_rows(&survey->variant->metrics, survey->column);
    return !any_has_value(survey->others, row);
}

/* A log's step need not either, unless the metric falls silent for good while the run goes on. */
static void count_rows(Survey *survey, guint from, guint to, Cells *cells)
{
    guint given = 0, missing = 0, silence = 0, longest = 0;

    for (guint i = from; i < to; i++) {
        double value = value_at(survey->column, i);
        if (!row_counts(variant_row(survey->variant, i)))
            continue;
        if (!isnan(value) || value_was_not_finite(value)) {
            ++*(isnan(value) ? &cells->not_finite : &cells->values);
            given++;
            longest = MAX(longest, silence);
            silence = 0;
        } else if (owes_value(survey, i)) {
            missing++;
            silence++;
        }
    }
    cells->missing += !variant_step_name(survey->variant) ? missing
                      : given != 1 && silence > longest   ? silence
                                                          : 0;
}

static Cells count_cells(const TableVariant *variant, const char *metric)
{
    Survey survey = {variant, variant_logged(variant, metric), NULL};
    Cells cells = {0};

    for (guint from = 0, to; survey.column && from < variant->rows->len; from = to) {
        to = log_end_of_run(variant, from);
        count_rows(&survey, from, to, &cells);
    }
    g_clear_pointer(&survey.others, g_ptr_array_unref);
    /* CK compiles once for all of a point's runs. */
    if (recording_is_imported(variant->recording) &&
        (text_after(metric, "compilation_time") || text_after(metric, "obj_size") ||
         text_equal(metric, "binary_size")))
        cells.missing = 0;
    return cells;
}

static char *why_values_were_lost(const TableVariant *variant, const char *metric,
                                  const Question *question)
{
    Cells cells = count_cells(variant, metric);
    const char *step = variant_step_name(variant), *kind = step ? step : "run";
    guint all = cells.values + cells.not_finite + cells.missing;

    char *too_short = !cells.values || (cells.missing && !question->survivors)
                          ? tail_shortfall(variant, metric)
                          : NULL;
    if (too_short)
        return too_short;
    if (cells.not_finite && !(question->survivors && cells.values))
        return g_strdup_printf("the %s of %s is not finite in %u of %u %ss%s", metric,
                               variant->name, cells.not_finite, all, kind,
                               cells.values ? "; " SURVIVORS : "");
    if (!cells.values)
        return g_strdup_printf("%s has no value of %s", variant->name, metric);
    if (cells.missing && !question->survivors)
        return g_strdup_printf("%s has no value of %s in %u of %u %ss%s; " SURVIVORS, variant->name,
                               metric, cells.missing, all, kind,
                               step ? ", at the end of a run" : "");
    return NULL;
}

typedef enum { BY_WALL = 1, BY_OWN_CLOCK = 2 } Clocks;

/* What the rows that count say of how they were measured. */
typedef struct {
    Clocks clocks;
    const char *refusal; /* of a duet */
    guint left_processes;
    bool cpu_time, tree, largest_process, barely_sampled, unfinished;
} Methods;

static Clocks clock_of(const TableVariant *variant, guint row)
{
    double total = columns_get(&variant->metrics, "total_execution_time", row),
           time = isnan(total) ? columns_get(&variant->metrics, "execution_time", row) : total,
           wall = columns_get(&variant->metrics, "wall_time", row);

    if (isnan(wall))
        return time == columns_get(&variant->metrics, "real_time", row) ? BY_OWN_CLOCK : 0;
    return isnan(time) ? 0 : time == wall ? BY_WALL : BY_OWN_CLOCK;
}

static Methods methods_of(const TableVariant *variant, const char *metric)
{
    bool timed = text_equal(metric, "execution_time"), memory = text_equal(metric, "peak_rss");
    Methods methods = {0};

    for (guint i = 0; i < variant->rows->len; i++) {
        const Row *row = variant_row(variant, i);
        const Recording *recording = row->recording;
        if (!row_counts(row))
            continue;
        methods.left_processes += row->left_processes;
        methods.unfinished |= !recording->outcome && !recording->under_way;
        methods.refusal = recording->outcome && recording->outcome->refusal
                              ? recording->outcome->refusal
                              : methods.refusal;
        methods.cpu_time |= recording->header->duet && g_str_has_suffix(metric, "execution_time");
        methods.clocks |= timed && !recording->header->duet ? clock_of(variant, i) : 0;
        if (!memory || recording_is_imported(recording))
            continue;

        const char *sampling = recording->header->memory_sampling;
        methods.tree |= row->tree;
        methods.largest_process |= !sampling;
        methods.barely_sampled |= row->tree && text_equal(sampling, "light") &&
                                  row->memory_samples < FEWEST_LIGHT_SAMPLES;
    }
    return methods;
}

static char *why_badly_measured(const TableVariant *variant, const char *metric,
                                const Question *question)
{
    Methods methods = methods_of(variant, metric);
    const char *doubt = json_text(variant->description->doubts, metric);
    const cJSON *stated = json_get(variant->description->units, metric);

    if (methods.refusal)
        return g_strdup(methods.refusal);
    if (methods.left_processes && question->plan->leftovers != LEFTOVERS_IGNORE)
        return g_strdup_printf("%s left processes running, whose work was not measured; have it "
                               "wait for them, or give --leftovers=ignore if they are idle",
                               variant->name);
    if (methods.unfinished && !question->survivors)
        return g_strdup("the recording did not run to its end; `ckx resume` completes it, and "
                        "`ckx show` with --where=status=ok compares the runs so far");
    if (methods.clocks == (BY_WALL | BY_OWN_CLOCK))
        return g_strdup_printf("only some runs of %s report their own execution_time; have all "
                               "report it, or use --metric=wall_time",
                               variant->name);
    if (methods.barely_sampled)
        return g_strdup_printf("%s ran several processes, and their memory was sampled too seldom; "
                               "record it again with --metric=peak_rss",
                               variant->name);
    if (json_length(stated) > 1) {
        g_autofree char *units = json_join(stated, "\", \"");
        return g_strdup_printf("the runs of %s give %s in different units (\"%s\")", variant->name,
                               metric, units);
    }
    return g_strdup(doubt);
}

/* The variants of a finished recording all took part in every round. */
static char *why_rounds_are_missing(const TableVariant *variant, const Question *question)
{
    const Recording *recording = variant->recording;
    int missing = recording->rounds;

    if (!variant_has_rounds(variant) || !recording->outcome || question->selection->where)
        return NULL;
    for (guint i = 0; i < variant->rows->len; i++)
        missing -=
            variant_row(variant, i)->recording == recording && !variant_row(variant, i)->warmup;
    return missing > 0 ? g_strdup_printf("the record lacks %d of the runs of %s; " SURVIVORS,
                                         missing, variant->name)
                       : NULL;
}

static char *why_incomplete(const TableVariant *variant, const char *metric,
                            const Question *question)
{
    char *reason = why_runs_were_lost(variant);

    reason = reason ? reason : why_rounds_are_missing(variant, question);
    reason = reason ? reason : why_values_were_lost(variant, metric, question);
    return reason ? reason : why_badly_measured(variant, metric, question);
}

bool is_complete(const TableVariant *variant, const char *metric, const Question *question)
{
    g_autofree char *reason = why_incomplete(variant, metric, question);
    return !reason;
}

double trusted_mean(const TableVariant *variant, const char *metric, const Question *question)
{
    return is_complete(variant, metric, question) &&
                   !g_hash_table_contains(question->suspects, variant)
               ? variant_mean(variant, metric)
               : NAN;
}

/* A suite's execution_time is the sum of its cases, so both must have run the same ones. */
static char *why_cases_differ(const TableVariant *a, const TableVariant *b, const char *metric,
                              const Question *question)
{
    for (guint i = 0; text_equal(metric, "execution_time") && i < a->parts.names->len; i++) {
        const char *name = a->parts.names->pdata[i];
        g_autofree char *older = g_strconcat(name, ".real_time", NULL),
                        *newer = g_strconcat(name, ".execution_time", NULL);
        const char *own = columns_find(&a->metrics, older) || !a->cases ? older : newer;
        if (!columns_find(&a->metrics, own))
            continue;

        Cells cells = count_cells(b, own);
        if (!cells.values || (cells.missing && !question->survivors))
            return g_strdup_printf("%s skipped or lacks the case %s; --metric=CASE%s "
                                   "compares one that both ran",
                                   b->name, name, own + strlen(name));
    }
    return NULL;
}

static char *why_measured_differently(const TableVariant *a, const TableVariant *b,
                                      const char *metric, const Question *question)
{
    Methods first = methods_of(a, metric), second = methods_of(b, metric);
    const char *unit = variant_unit(a, metric, question),
               *other = variant_unit(b, metric, question);

    if (first.cpu_time && !second.cpu_time)
        return g_strdup_printf("%s was measured in CPU time, with --duet, and %s was not; measure "
                               "both in one benchmark",
                               a->name, b->name);
    if (first.clocks == BY_OWN_CLOCK && second.clocks == BY_WALL)
        return g_strdup_printf("%s reports its own execution_time, but %s is timed whole; have "
                               "both report one, or use --metric=wall_time",
                               a->name, b->name);
    if (first.tree && second.largest_process)
        return g_strdup_printf("the peak_rss of %s is that of all its processes, but the older "
                               "record of %s has only the largest; record it again",
                               a->name, b->name);
    if (!text_equal(unit, other) && *unit)
        return g_strdup_printf("%s gives %s in %s, but %s %s%s; --unit says what a bare number is "
                               "in",
                               a->name, metric, unit, b->name, *other ? "in " : "with no unit",
                               other);
    if (variant_has_converted(a, metric) && recording_has_bare_numbers(b->recording) &&
        !json_get(question->given_units, metric))
        return g_strdup_printf("the older record of %s has %s without the unit that was printed "
                               "after it; record it again",
                               b->name, metric);
    if (variant_reading(a, metric) >= READ_PER_STEP && variant_step_name(b) &&
        !text_equal(variant_step_name(a), variant_step_name(b)))
        return g_strdup_printf("%s counts other steps than %s; import both with one --step",
                               a->name, b->name);
    return why_cases_differ(a, b, metric, question);
}

bool are_measured_alike(const TableVariant *a, const TableVariant *b, const char *metric,
                        const Question *question)
{
    g_autofree char *one_way = why_measured_differently(a, b, metric, question),
                    *other_way = why_measured_differently(b, a, metric, question);
    return !one_way && !other_way;
}

static double total_of(const cJSON *counts)
{
    double total = 0;

    JSON_EACH (count, counts)
        total += json_value(count);
    return total;
}

static bool are_in_proportion(const cJSON *a, const cJSON *b)
{
    double total_a = total_of(a), total_b = total_of(b);

    JSON_EACH (count, a) {
        if (!count->string ||
            json_value(count) * total_b != json_number(b, count->string) * total_a)
            return false;
    }
    return true;
}

/* Where a file's rows pool the levels of some setting, the mix can pass for a difference. */
static char *why_mixed_differently(const TableVariant *a, const TableVariant *b, const char *metric,
                                   const Question *question)
{
    JSON_EACH (levels, a->description->mix) {
        const char *column = levels->string;
        if (!column || text_equal(column, metric) || list_has_text(question->compared, column) ||
            direction_of_metric(column) != DIRECTION_UNKNOWN ||
            are_in_proportion(levels, json_get(b->description->mix, column)))
            continue;
        return g_strdup_printf("%s and %s have different mixes of %s; import with it in --by to "
                               "compare within each level, or with --ignore=%s",
                               a->name, b->name, column, shell_quoted(column));
    }
    return NULL;
}

static char *why_not_own_build(const TableVariant *a, const TableVariant *b)
{
    const BuildDigests *first = a->description->built, *second = b->description->built;

    if (!first || !second || a->recording != b->recording ||
        !text_equal(first->code, second->code) || text_equal(first->recipe, second->recipe))
        return NULL;
    return g_strdup_printf("%s and %s are the same binary; see that the build passes its settings "
                           "on, and starts afresh (make -B, a CMake folder for each)",
                           a->name, b->name);
}

/* What is wrong with the first as against the second. */
static char *why_unlike(const TableVariant *a, const TableVariant *b, const char *metric,
                        const Question *question)
{
    const char *suspicion = g_hash_table_lookup(question->suspects, a);
    char *reason = suspicion ? g_strdup_printf("%s does not do the work that the plan expects: %s",
                                               a->name, suspicion)
                             : why_measured_differently(a, b, metric, question);

    reason = reason ? reason : why_mixed_differently(a, b, metric, question);
    return reason ? reason : why_not_own_build(a, b);
}

char *why_incomparable(const TableVariant *a, const TableVariant *b, const char *metric,
                       const Question *question)
{
    char *reason = why_runs_were_lost(a);

    /* A lost run explains more than whatever the other side lacks. */
    reason = reason ? reason : why_runs_were_lost(b);
    reason = reason ? reason : why_incomplete(a, metric, question);
    reason = reason ? reason : why_incomplete(b, metric, question);
    reason = reason ? reason : why_unlike(a, b, metric, question);
    reason = reason ? reason : why_unlike(b, a, metric, question);
    if (!reason && !variants_share_rounds(a, b) && shards_mix_nodes(a, b))
        return g_strdup_printf("%s and %s ran on different nodes; run the plan with this --by and "
                               "--baseline, so that they share one",
                               a->name, b->name);
    return reason;
}

guint runs_left_out(const TableVariant *a, const TableVariant *b, const char *metric)
{
    Cells first = count_cells(a, metric), second = count_cells(b, metric);

    return a->failures_left_out + b->failures_left_out + first.not_finite + first.missing +
           second.not_finite + second.missing;
}
