#include "report/sections/suite.h"

#include <math.h>

#include "base/text.h"
#include "plan/variant.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/comparisons.h"
#include "report/sections/means.h"
#include "report/sections/ratio_chart.h"
#include "report/sections/verdicts.h"

#define CHANGES_SHOWN 20
#define OTHERS_SHOWN 10
#define CASES_SHOWN 30
#define NAMES_SHOWN 10
#define NAMES_IN_REPORT 20
#define LONGEST_LABEL 60
#define WHOLE_RUN "(the whole run)"

static bool belongs_to(const SuiteSummary *suite, const Comparison *comparison)
{
    JSON_EACH (level, suite->within)
        if (!text_equal(json_text(comparison->within, level->string), level->valuestring))
            return false;
    return text_equal(comparison->factor, suite->factor) &&
           text_equal(comparison->candidate_level, suite->candidate_level);
}

/* Losses come before gains, and then what holds up a gate. */
static int urgency_of(const Comparison *comparison)
{
    return comparison->verdict == VERDICT_WORSE || comparison->gate == GATE_TRIPPED ? 4
           : verdict_differs(comparison->verdict)                                   ? 3
           : comparison->verdict == VERDICT_FAILED                                  ? 2
           : comparison->gate == GATE_UNDECIDED                                     ? 1
                                                                                    : 0;
}

static int most_urgent_first(const void *left, const void *right)
{
    const Comparison *a = *(Comparison *const *)left, *b = *(Comparison *const *)right;
    double first = fabs(log(a->ratio.value)), second = fabs(log(b->ratio.value));

    return urgency_of(a) != urgency_of(b) ? urgency_of(b) - urgency_of(a)
                                          : (first < second) - (first > second);
}

typedef enum { UNCHANGED = 1, CHANGED = 2 } Which;

static GPtrArray *comparisons_of(const Composer *c, const SuiteSummary *suite, int which)
{
    GPtrArray *chosen = g_ptr_array_new();

    LIST_EACH (Comparison, one, c->findings->comparisons)
        if (belongs_to(suite, one) &&
            which &
                (verdict_differs(one->verdict) || one->gate == GATE_TRIPPED ? CHANGED : UNCHANGED))
            g_ptr_array_add(chosen, one);
    g_ptr_array_sort(chosen, most_urgent_first);
    return chosen;
}

static const char *sides_of(Composer *c, const SuiteSummary *suite)
{
    const char *within = settings_name(c, suite->within, NULL);

    return words(c, "%s against %s%s%s", level_phrase(c, suite->factor, suite->candidate_level),
                 level_phrase(c, suite->factor, suite->baseline_level), *within ? " with " : "",
                 within);
}

/* "of 10 cases, 1 slower and 9 equivalent" */
static const char *tally_of(Composer *c, const SuiteSummary *suite)
{
    g_autoptr(GPtrArray) all = comparisons_of(c, suite, CHANGED | UNCHANGED),
                         pieces = g_ptr_array_new();
    int counts[VERDICTS] = {0};

    if (!suite->cases)
        return "no case is in both";
    LIST_EACH (const Comparison, one, all)
        counts[one->verdict] += one->main;
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++) {
        if (counts[verdict])
            gather(c, pieces,
                   words(c, "%d %s", counts[verdict],
                         verdict == VERDICT_FAILED
                             ? "without a ratio"
                             : verdict_word(c, suite->metric ? suite->metric : "", verdict)));
    }
    return words(c, "of %d case%s, %s", suite->cases, text_plural(suite->cases),
                 join_words(c, pieces, ", ", " and "));
}

/* The metrics that tripped the gate where the tally shows no loss; "" if there are none. */
static const char *untallied_trips(Composer *c, const SuiteSummary *suite)
{
    g_autoptr(GPtrArray) changed = comparisons_of(c, suite, CHANGED), metrics = g_ptr_array_new();

    LIST_EACH (const Comparison, one, changed)
        if (one->gate == GATE_TRIPPED && !(one->main && verdict_differs(one->verdict)) &&
            !list_has_text(metrics, name_of(c, one->metric)))
            gather(c, metrics, name_of(c, one->metric));
    return metrics->len ? join_words(c, metrics, ", ", " and ") : "";
}

static const char *verdict_on(Composer *c, const SuiteSummary *suite)
{
    const char *tripped = untallied_trips(c, suite);

    if (!*tripped)
        return words(c, "%s: %s.", sides_of(c, suite), tally_of(c, suite));
    return words(c, "%s: the gate tripped on %s; by %s, %s.", sides_of(c, suite), tripped,
                 !suite->metric              ? "their main metrics"
                 : is_time(c, suite->metric) ? "time"
                                             : name_of(c, suite->metric),
                 tally_of(c, suite));
}

const char *suite_headline(Composer *c)
{
    const SuiteSummary *telling = NULL;

    LIST_EACH (const SuiteSummary, suite, c->findings->suites) {
        if (*untallied_trips(c, suite))
            return verdict_on(c, suite);
        telling = !telling || suite->changed > telling->changed ? suite : telling;
    }
    return telling ? verdict_on(c, telling) : NULL;
}

/* Long names differ at either end, so the middle goes. */
static const char *label_of(Composer *c, const char *label)
{
    long length = label ? g_utf8_strlen(label, -1) : 0, half = LONGEST_LABEL / 2;

    if (!length)
        return WHOLE_RUN;
    if (c->detail.all || c->detail.full || length <= LONGEST_LABEL ||
        !g_utf8_validate(label, -1, NULL))
        return clip(c, label);
    return words(c, "%s…%s", keep(c, g_utf8_substring(label, 0, half - 1)),
                 g_utf8_offset_to_pointer(label, length - half));
}

static void add_row(Composer *c, TextTable *table, const Comparison *one, GHashTable *variants)
{
    const char *verdict = verdict_word(c, one->metric, one->verdict),
               *unit = findings_unit(c->findings, one->metric);
    bool flagged = one->gate == GATE_TRIPPED || one->gate == GATE_UNDECIDED;

    add_cell(table, label_of(c, one->case_name));
    if (c->findings->compared_metrics->len > 1)
        add_cell(table, name_of(c, one->metric));
    add_quantity(c, table, summary_mean(g_hash_table_lookup(variants, one->baseline), one->metric),
                 unit);
    add_quantity(c, table, summary_mean(g_hash_table_lookup(variants, one->candidate), one->metric),
                 unit);
    add_number(table, keep(c, format_ratio(one->ratio.value)), one->ratio.value);
    add_number(table, ratio_range(c, one->ratio), one->ratio.low);
    add_cell(table, flagged ? words(c, "%s, gate %s", verdict, gate_names[one->gate]) : verdict);
}

static void add_cases(Composer *c, const GPtrArray *comparisons, guint most)
{
    g_autoptr(GHashTable) variants = findings_variants_by_name(c->findings);
    TextTable *table = add_table(c, c->detail.top ? (guint)c->detail.top : most);

    add_column(table, "case", COLUMN_TEXT);
    if (c->findings->compared_metrics->len > 1)
        add_column(table, "metric", COLUMN_TEXT);
    add_columns(table, WORDS("baseline", "candidate", "ratio"), COLUMN_NUMERIC);
    add_column(table, words(c, "%s interval", confidence_of(c, comparisons)), COLUMN_NUMERIC);
    add_column(table, "verdict", COLUMN_TEXT);
    LIST_EACH (const Comparison, one, comparisons) {
        if (!is_full(table))
            add_row(c, table, one, variants);
    }
    note_left_out(c, count_rows(table), comparisons->len);
}

static void add_geometric_mean(Composer *c, const SuiteSummary *suite)
{
    if (isnan(suite->ratio.value))
        return;

    const char *what = !suite->metric              ? "cost, with rates turned over"
                       : is_time(c, suite->metric) ? "time"
                                                   : name_of(c, suite->metric);
    const char *surety =
        isnan(suite->ratio.low)
            ? "no interval"
            : words(c, "%s interval %s", keep(c, format_confidence(suite->confidence)),
                    ratio_range(c, suite->ratio));
    set_indent(add_text(c, BLOCK_PARAGRAPH, "Geometric mean of %d case%s: %s× the %s (%s).",
                        suite->in_mean, text_plural(suite->in_mean),
                        keep(c, format_ratio(suite->ratio.value)), what, surety),
               2, 4);
}

static void add_names(Composer *c, const char *what, const GPtrArray *labels)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    guint total = list_length(labels), most = most_shown(c, NAMES_SHOWN, NAMES_IN_REPORT);

    for (guint i = 0; i < MIN(total, most); i++)
        g_ptr_array_add(shown, (void *)label_of(c, labels->pdata[i]));
    if (total)
        set_indent(add_text(c, BLOCK_PARAGRAPH, "%s, and so not compared: %s%s.", what,
                            join_words(c, shown, ", ", ", "),
                            total > most ? words(c, " and %u more", total - most) : ""),
                   2, 4);
}

static void add_changes(Composer *c, const SuiteSummary *suite)
{
    g_autoptr(GPtrArray) changed = comparisons_of(c, suite, CHANGED);
    const char *verdict = verdict_on(c, suite);

    if (!c->detail.full || c->findings->suites->len > 1)
        add_text(c, c->detail.full ? BLOCK_SUBHEADING : BLOCK_HEADING, "%s", verdict);
    if (changed->len) {
        add_cases(c, changed, CHANGES_SHOWN);
        add_gap(c);
    }
    add_geometric_mean(c, suite);
    add_names(c, "Added", suite->added);
    add_names(c, "Removed", suite->removed);
}

void compose_suite_changes(Composer *c)
{
    LIST_EACH (const SuiteSummary, suite, c->findings->suites)
        add_changes(c, suite);
}

static void add_charts(Composer *c, const char *factor)
{
    LIST_EACH (const char, metric, c->findings->compared_metrics) {
        g_autoptr(GPtrArray) drawn = g_ptr_array_new();
        LIST_EACH (Comparison, one, c->findings->comparisons)
            if (text_equal(one->metric, metric) && text_equal(one->factor, factor) &&
                !isnan(one->ratio.value))
                g_ptr_array_add(drawn, one);
        if (drawn->len)
            add_ratio_chart(c, drawn);
    }
}

static void add_others(Composer *c, const SuiteSummary *suite)
{
    g_autoptr(GPtrArray) others = comparisons_of(c, suite, UNCHANGED);

    if (!others->len)
        return;
    add_text(c, BLOCK_FOLD, "Not shown to have changed%s:",
             c->findings->suites->len > 1 ? words(c, ", in %s", sides_of(c, suite)) : "");
    add_cases(c, others, OTHERS_SHOWN);
    end_fold(c);
}

/* With nothing to compare them with, each case has the mean of its own metric. */
static void add_means(Composer *c)
{
    add_gap(c);

    TextTable *table = add_table(c, c->detail.top ? (guint)c->detail.top : CASES_SHOWN);
    guint total = 0;
    add_name_columns(c, table);
    add_column(table, "metric", COLUMN_TEXT);
    add_columns(table, WORDS("mean", "95% interval"), COLUMN_NUMERIC);
    add_column(table, "samples", c->detail.full ? COLUMN_NUMERIC : COLUMN_UNTITLED);
    LIST_EACH (const VariantSummary, variant, c->findings->variants) {
        LIST_EACH (const char, metric, variant->judged_by) {
            const MetricSummary *figures = figures_of(variant, metric);
            total++;
            if (is_full(table))
                continue;
            add_name_cells(c, table, variant);
            add_cell(table, name_of(c, metric));
            add_quantity(c, table, figures->mean.value, findings_unit(c->findings, metric));
            add_number(table, interval_of(c, figures), figures->mean.low);
            add_cell(table, runs_of(c, variant));
        }
    }
    note_left_out(c, count_rows(table), total);
}

void compose_suite_cases(Composer *c)
{
    const GPtrArray *suites = c->findings->suites;

    if (c->detail.full)
        add_topic(c, "Every case");
    if (!list_length(suites)) {
        add_means(c);
        return;
    }
    if (c->detail.full)
        add_charts(c, ((const SuiteSummary *)suites->pdata[0])->factor);
    LIST_EACH (const SuiteSummary, suite, suites)
        add_others(c, suite);
    add_gap(c);
    if (c->findings->comparisons->len)
        add_comparison_notes(c, c->findings->comparisons);
    if (c->findings->sort || c->detail.all)
        add_means(c);
}
