#include "report/paper_table.h"

#include <math.h>

#include "base/text.h"
#include "report/flaws.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/means.h"
#include "report/sections/ratio_chart.h"
#include "report/sections/search.h"

#define NO_FIGURE "–"
#define LONGEST_LEVEL 200
#define FIGURES 3
#define LEAST_PLAIN 1e-4
#define MOST_PLAIN 1e9
/* Of the greatest mean to the least, past which each has its own unit. */
#define WIDEST_SPREAD 1e4

typedef struct {
    const VariantSummary *variant;
    const char *metric;
    const Comparison *comparison; /* with its baseline, or NULL */
    bool is_baseline;
} PaperRow;

typedef struct {
    Composer *c;
    GArray *rows;
    GPtrArray *factors, *comparisons;
    GHashTable *flaws;
    GPtrArray *marks;   /* the flaws that occur, in the order of their signs */
    const char *metric; /* NULL if the rows have several */
    bool one_scale;
    Scale scale;
} PaperTable;

static const char *const signs[] = {"†", "‡", "§", "¶"};

static PaperRow *row_at(const PaperTable *t, guint index)
{
    return &g_array_index(t->rows, PaperRow, index);
}

/* Along the first factor. The ratios by which a search chose its winner would flatter it. */
static void gather_rows(PaperTable *t, const char *metric)
{
    const Findings *findings = t->c->findings;
    g_autoptr(GHashTable) by_candidate = g_hash_table_new(g_str_hash, g_str_equal),
                          baselines = g_hash_table_new(g_str_hash, g_str_equal);
    bool fair = !findings->search || search_was_confirmed(t->c);

    LIST_EACH (Comparison, one, fair ? findings->comparisons : NULL) {
        if (!text_equal(one->metric, metric) ||
            !text_equal(one->factor, ((Comparison *)findings->comparisons->pdata[0])->factor))
            continue;
        g_hash_table_insert(by_candidate, one->candidate, one);
        g_hash_table_add(baselines, one->baseline);
    }
    LIST_EACH (const VariantSummary, variant, t->c->listed) {
        PaperRow row = {variant, metric, g_hash_table_lookup(by_candidate, variant->name),
                        g_hash_table_contains(baselines, variant->name)};
        if (findings->case_factors && !list_has_text(variant->judged_by, metric))
            continue;
        t->metric = !t->rows->len || text_equal(t->metric, metric) ? metric : NULL;
        g_array_append_val(t->rows, row);
        if (row.comparison && !isnan(row.comparison->ratio.value))
            g_ptr_array_add(t->comparisons, (void *)row.comparison);
    }
}

static void choose_scale(PaperTable *t)
{
    double least = INFINITY, most = 0;

    for (guint i = 0; i < t->rows->len; i++) {
        double mean = fabs(summary_mean(row_at(t, i)->variant, row_at(t, i)->metric));
        least = mean > 0 ? fmin(least, mean) : least;
        most = fmax(most, mean);
    }
    if (!t->metric || !(most > 0) || most / least > WIDEST_SPREAD)
        return;
    t->scale = scale_for(sqrt(least) * sqrt(most), findings_unit(t->c->findings, t->metric));
    t->one_scale = least / t->scale.factor >= LEAST_PLAIN && most / t->scale.factor < MOST_PLAIN;
}

/* To three figures of the mean, or up to five where that tells its interval's ends apart. */
static const char *figure(PaperTable *t, double value, Interval mean)
{
    double size = mean.value != 0 ? fabs(mean.value) / t->scale.factor : 1;
    double plain = FIGURES - 1 - floor(log10(size)),
           width = (mean.high - mean.low) / t->scale.factor;
    double decimals = width > 0 ? CLAMP(-floor(log10(width)), plain, plain + 2) : plain;

    return words(t->c, "%s%.*f", value < 0 ? "−" : "", (int)fmax(decimals, 0),
                 fabs(value) / t->scale.factor);
}

static void add_mean(PaperTable *t, TextTable *table, const PaperRow *row)
{
    Composer *c = t->c;
    const MetricSummary *figures = figures_of(row->variant, row->metric);
    const char *unit = findings_unit(c->findings, row->metric);
    Interval mean = figures->mean;

    add_cell(table, isnan(mean.value) ? NO_FIGURE
                    : t->one_scale    ? figure(t, mean.value, mean)
                                      : quantity_of(c, mean.value, unit));
    add_cell(table, isnan(mean.low + mean.high) || is_too_noisy(c, figures) ? NO_FIGURE
                    : t->one_scale ? words(c, "[%s, %s]", figure(t, mean.low, mean),
                                           figure(t, mean.high, mean))
                                   : name_of(c, keep(c, format_range(mean.low, mean.high, unit))));
}

static void add_ratio(PaperTable *t, TextTable *table, const PaperRow *row)
{
    Composer *c = t->c;
    Interval ratio = row->comparison ? row->comparison->ratio : (Interval){NAN, NAN, NAN};

    add_cell(table, !isnan(ratio.value) ? keep(c, format_ratio(ratio.value))
                    : row->is_baseline  ? "base"
                                        : NO_FIGURE);
    add_cell(table, isnan(ratio.value + ratio.low + ratio.high)
                        ? row->is_baseline ? "" : NO_FIGURE
                        : words(c, "[%s, %s]", keep(c, format_ratio(ratio.low)),
                                keep(c, format_ratio(ratio.high))));
}

static const char *sign_of(PaperTable *t, const VariantSummary *variant)
{
    const char *flaw = g_hash_table_lookup(t->flaws, variant->name);
    guint place = 0;

    gather(t->c, t->marks, flaw);
    return flaw && g_ptr_array_find_with_equal_func(t->marks, flaw, g_str_equal, &place)
               ? signs[place % G_N_ELEMENTS(signs)]
               : "";
}

/* In full, since a paper has no list of long names to point to. */
static void add_names(PaperTable *t, TextTable *table, const PaperRow *row)
{
    Composer *c = t->c;
    const char *sign = sign_of(t, row->variant);

    if (!t->factors->len)
        add_cell(table, words(c, "%s%s", variant_label(c, row->variant), sign));
    LIST_EACH (const char, factor, t->factors) {
        const char *level = level_of(row->variant, factor),
                   *name = labels_level(c->detail.labels, factor, level);
        add_cell(table,
                 words(c, "%s%s", clip_to(c, name ? name : level_label(level), LONGEST_LEVEL),
                       factor == c->factors->pdata[0] ? sign : ""));
    }
    if (!t->metric)
        add_cell(table, name_of(c, row->metric));
}

static void add_head(PaperTable *t, TextTable *table)
{
    Composer *c = t->c;
    const char *mean =
        t->metric && labels_name(c->detail.labels, t->metric) ? name_of(c, t->metric) : "mean";

    if (!t->factors->len)
        add_column(table, "variant", COLUMN_TEXT);
    LIST_EACH (const char, factor, t->factors)
        add_column(table, factor_name(c, factor), COLUMN_TEXT);
    if (!t->metric)
        add_column(table, "metric", COLUMN_TEXT);
    if (t->one_scale && *t->scale.unit)
        mean = words(c, "%s (%s)", mean, clip(c, t->scale.unit));
    add_columns(table, WORDS(mean, "95% CI"), COLUMN_NUMERIC);
    if (t->comparisons->len)
        add_columns(table, WORDS("ratio", words(c, "%s CI", confidence_of(c, t->comparisons))),
                    COLUMN_NUMERIC);
}

static void add_method_note(PaperTable *t)
{
    Composer *c = t->c;
    int fewest = G_MAXINT, most = 0;
    const char *noun = "run";
    bool duets = false;

    for (guint i = 0; i < t->rows->len; i++) {
        const PaperRow *row = row_at(t, i);
        int count = figures_of(row->variant, row->metric)->n;
        fewest = count ? MIN(fewest, count) : fewest;
        most = MAX(most, count);
        noun = row->variant->steps ? name_of(c, row->variant->steps->name) : noun;
        duets = duets || (row->comparison && row->comparison->duet);
    }
    add_text(c, BLOCK_REMARK, "Mean%s over %s%d %s%s.%s%s%s",
             t->metric ? words(c, " %s", name_of(c, t->metric)) : "s",
             fewest < most ? words(c, "%d to ", fewest) : "", most, noun, text_plural(most),
             t->comparisons->len ? " Ratios are to the base." : "",
             t->comparisons->len && !text_equal(confidence_of(c, t->comparisons), "95%")
                 ? " Their intervals are widened to hold together at 95%."
                 : "",
             duets ? " They are of CPU time, in duets." : "");
}

static void add_notes(PaperTable *t)
{
    Composer *c = t->c;

    add_method_note(t);
    for (guint i = 0; i < t->marks->len; i++)
        add_text(c, BLOCK_REMARK, "%s Not compared: it %s.", signs[i % G_N_ELEMENTS(signs)],
                 (char *)t->marks->pdata[i]);
    if (c->listed->len < c->variants->len)
        add_text(c, BLOCK_REMARK, "These are %u of %u variants.", c->listed->len, c->variants->len);
    if (c->findings->selection)
        add_text(c, BLOCK_REMARK, "Selected with: %s.", c->findings->selection);
}

Document *compose_paper_table(const Findings *findings, Detail detail)
{
    g_auto(Composer) c = composer_new(findings, detail);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(PaperRow));
    g_autoptr(GPtrArray) factors = g_ptr_array_new(), comparisons = g_ptr_array_new(),
                         marks = g_ptr_array_new();
    g_autoptr(GHashTable) flaws = flaws_of_variants(findings);
    PaperTable t = {&c, rows, factors, comparisons, flaws, marks, .metric = NULL};

    /* In the order in which the rows run through them. */
    LIST_EACH (const char, factor, findings->factors)
        LIST_EACH (char, naming, c.factors)
            if (text_equal(naming, factor))
                g_ptr_array_add(factors, naming);
    LIST_EACH (const char, metric, findings->compared_metrics)
        gather_rows(&t, metric);
    choose_scale(&t);

    TextTable *table = add_table(&c, NO_LIMIT);
    add_head(&t, table);
    for (guint i = 0; i < rows->len; i++) {
        add_names(&t, table, row_at(&t, i));
        add_mean(&t, table, row_at(&t, i));
        if (comparisons->len)
            add_ratio(&t, table, row_at(&t, i));
    }
    add_notes(&t);
    c.document->title = labels_title(detail.labels) ? clip(&c, detail.labels->title) : NULL;
    return g_steal_pointer(&c.document);
}
