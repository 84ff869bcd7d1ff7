#include "report/sections/comparisons.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/explanation.h"
#include "report/sections/method.h"
#include "report/sections/ratio_chart.h"
#include "report/sections/verdicts.h"

#define MOST_FACTORS_IN_REPORT 4
#define NOTES_SHOWN 4
#define MOST_REASONS 6
#define MOST_NAMED 3
#define LONGEST_CAVEAT 400
#define DIFFERENCES_IN_SIGHT 12
#define MOST_DIFFERENCES 100

static void add_sentence(Composer *c, const Comparison *comparison)
{
    const char *sentence = verdict_sentence(c, comparison);

    /* Another metric's verdict may read just the same. */
    if (text_equal(sentence, c->document->headline) && text_equal(comparison->metric, c->metric))
        return;
    set_indent(add_text(c, BLOCK_PARAGRAPH, "%s", sentence), 2, 2);
    add_verdict_notes(c, comparison);
}

/* What a row's verdict leaves out, or NULL. */
static const char *note_on(Composer *c, const Comparison *comparison)
{
    const char *more = rounds_needed(c, comparison), *parts = largest_parts(c, comparison);
    const char *note = more || !parts ? more : words(c, "most of the difference is in %s", parts),
               *explanation = explanation_of(c, comparison);

    if (!explanation)
        return note;
    /* It goes on from a colon, and gets its last full stop from there. */
    return words(c, "%s%s%c%.*s", note ? note : "", note ? "; " : "",
                 g_ascii_isupper(explanation[1]) ? *explanation : g_ascii_tolower(*explanation),
                 (int)strlen(explanation) - 2, explanation + 1);
}

static void add_note(Composer *c, const Comparison *comparison)
{
    const char *note = comparison ? note_on(c, comparison) : NULL;

    if (note)
        add_text(c, BLOCK_ITEM, "%s: %s.", candidate_phrase(c, comparison), note);
}

/* A note on every row of a long table would bury it. */
static void add_brief_notes(Composer *c, const GPtrArray *comparisons)
{
    const Comparison *hardest = NULL, *largest = NULL;
    double most_rounds = 0, widest = 0;

    LIST_EACH (const Comparison, comparison, comparisons) {
        double size = fabs(log(comparison->ratio.value));
        if (comparison->more_rounds > most_rounds) {
            hardest = comparison;
            most_rounds = comparison->more_rounds;
        }
        if (size > widest &&
            (comparison->cause || comparison->profile || largest_parts(c, comparison))) {
            largest = comparison;
            widest = size;
        }
    }
    add_note(c, largest);
    if (hardest)
        add_text(c, BLOCK_ITEM, "For the least clear row, %s; --all has a note on each.",
                 rounds_needed(c, hardest));
}

static void add_row(Composer *c, TextTable *table, const cJSON *within,
                    const Comparison *comparison)
{
    const char *verdict = verdict_in_row(c, comparison);
    bool flagged = comparison->gate == GATE_TRIPPED || comparison->gate == GATE_UNDECIDED;
    double level;

    add_number(table, level_name(c, comparison->factor, comparison->candidate_level),
               text_to_number(level_label(comparison->candidate_level), &level) ? level : NAN);
    add_level_cells(c, table, within, comparison->within);
    add_number(table, keep(c, format_ratio(comparison->ratio.value)), comparison->ratio.value);
    add_number(table, ratio_range(c, comparison->ratio), comparison->ratio.low);
    add_cell(table, flagged || (c->detail.full && comparison->gate != GATE_NONE)
                        ? words(c, "%s, gate %s", verdict, gate_names[comparison->gate])
                        : verdict);
}

/* A ratio without an interval says why it has none. */
static const char *note_cell(Composer *c, const Comparison *comparison)
{
    const char *note = note_on(c, comparison);
    return note || isnan(comparison->ratio.value) ? note : comparison->reason;
}

static void add_ratio_table(Composer *c, const GPtrArray *comparisons)
{
    const Comparison *first = comparisons->pdata[0];
    g_autoptr(cJSON) within = cJSON_CreateObject();
    bool with_notes = false;

    /* The first may lack a factor that tells the later ones apart. */
    LIST_EACH (const Comparison, comparison, comparisons)
        json_merge(within, comparison->within);
    add_text(c, BLOCK_FOLD,
             "Compared with %s (a ratio of 2 is twice its %s):", baseline_phrase(c, first),
             is_time(c, first->metric) ? "time" : "value");

    TextTable *table = add_table(c, NO_LIMIT);
    add_column(table, factor_name(c, first->factor), COLUMN_TEXT);
    add_level_columns(c, table, within);
    add_column(table, "ratio", COLUMN_NUMERIC);
    add_column(table, words(c, "%s interval", confidence_of(c, comparisons)), COLUMN_NUMERIC);
    add_column(table, "verdict", COLUMN_TEXT);
    /* A report has room for the notes in a column. */
    LIST_EACH (const Comparison, comparison, c->detail.full ? comparisons : NULL)
        with_notes = with_notes || note_cell(c, comparison);
    if (with_notes)
        add_column(table, "note", COLUMN_TEXT);
    LIST_EACH (const Comparison, comparison, comparisons) {
        if (is_full(table))
            break;
        add_row(c, table, within, comparison);
        if (with_notes)
            add_cell(table, clip(c, note_cell(c, comparison)));
    }
    note_left_out(c, count_rows(table), comparisons->len);
    end_fold(c);
    if (c->detail.full || c->listed->len < c->variants->len)
        return;
    add_gap(c);
    if (comparisons->len > NOTES_SHOWN && !c->detail.all) {
        add_brief_notes(c, comparisons);
        return;
    }
    LIST_EACH (const Comparison, comparison, comparisons)
        add_note(c, comparison);
}

/* The verdicts on variants without a row are counted, so that none goes unmentioned. */
static void add_tally(Composer *c, const GPtrArray *comparisons, const char *metric)
{
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    int counts[VERDICTS] = {0};

    LIST_EACH (const Comparison, comparison, comparisons)
        counts[comparison->verdict]++;
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++) {
        if (counts[verdict])
            gather(c, pieces, words(c, "%d %s", counts[verdict], verdict_word(c, metric, verdict)));
    }
    set_indent(add_text(c, BLOCK_PARAGRAPH, "Of all %u comparison%s: %s.", comparisons->len,
                        text_plural(comparisons->len), join_words(c, pieces, ", ", ", ")),
               2, 2);
}

static void add_caveat(Composer *c, BlockKind kind, const char *text)
{
    if (!text_equal(text, c->document->headline))
        set_indent(add_text(c, kind, "%s", clip_to(c, text, LONGEST_CAVEAT)), 2, 4);
}

/* Most reasons start with a variant's name, and the rest may be the same for many. */
static const char *without_name(const Comparison *comparison)
{
    const char *reason = comparison->reason ? comparison->reason : "";
    const char *a = text_after(reason, comparison->baseline),
               *b = text_after(reason, comparison->candidate);

    return b && *b == ' ' ? b : a && *a == ' ' ? a : reason;
}

static void add_reason(Composer *c, const GPtrArray *comparisons, const Comparison *first)
{
    g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal);
    const char *reason = first->reason ? first->reason : "";

    LIST_EACH (const Comparison, one, comparisons)
        if (isnan(one->ratio.value) && one->reason && !text_equal(one->reason, reason) &&
            text_equal(without_name(one), without_name(first)))
            g_hash_table_add(others, one->reason);

    guint count = g_hash_table_size(others);
    add_caveat(
        c, BLOCK_CAUTION,
        words(c, "No ratio: %s.%s", reason,
              count ? words(c, " The same goes for %u more variant%s.", count, text_plural(count))
                    : ""));
}

static void add_reasons(Composer *c, const GPtrArray *comparisons)
{
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    bool survivors = false;
    int more = 0;

    LIST_EACH (const Comparison, comparison, comparisons) {
        const char *reason = without_name(comparison);
        survivors = survivors || comparison->runs_left_out;
        /* A report opens with why variants are invalid, and gives no reason twice. */
        if (!isnan(comparison->ratio.value) || list_has_text(reasons, reason) ||
            has_invalid_side(c, comparison))
            continue;
        if (reasons->len == MOST_REASONS) {
            more++;
            continue;
        }
        gather(c, reasons, reason);
        if (!comparison->reason || !list_has_text(c->said, comparison->reason))
            add_reason(c, comparisons, comparison);
        gather(c, c->said, c->detail.full ? comparison->reason : NULL);
    }
    if (more)
        add_caveat(c, BLOCK_PARAGRAPH,
                   words(c, "%d more have no ratio; --out=json gives each reason.", more));
    if (survivors)
        add_caveat(c, BLOCK_PARAGRAPH,
                   "Only the survivors are compared: runs that failed or gave no value are left "
                   "out, which may flatter a variant.");
}

static void add_outputs(Composer *c, const GPtrArray *comparisons)
{
    static const struct {
        Outputs outputs;
        const char *of_all, *of_some;
    } kinds[] = {
        {OUTPUTS_DIFFER, "Their outputs differ.", "The output differs from the baseline's"},
        {OUTPUTS_VARY, "The output varies from run to run, so it was not compared.",
         "The output varies from run to run, so it was not compared"},
        {OUTPUTS_AGREE, "Their outputs were checked, and agree.",
         "The output was checked, and agrees with the baseline's"},
        {OUTPUTS_SAME_BUT_FOR_FIGURES,
         "Their outputs are the same, but for the measured figures and their own paths.",
         "The output is the baseline's, but for the measured figures and its own path"},
        {OUTPUTS_SAME, "Their outputs are the same.", "The output is the same as the baseline's"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        guint count = 0;

        LIST_EACH (const Comparison, comparison, comparisons)
            if (comparison->outputs == kinds[i].outputs && count++ < MOST_NAMED)
                g_ptr_array_add(names, comparison->candidate);
        if (count == comparisons->len)
            add_caveat(c, BLOCK_PARAGRAPH, kinds[i].of_all);
        else if (count)
            add_caveat(
                c, BLOCK_PARAGRAPH,
                words(c, "%s: %s%s.", kinds[i].of_some, join_words(c, names, "; ", "; "),
                      count > MOST_NAMED ? words(c, " and %u more", count - MOST_NAMED) : ""));
    }
}

/* A gate that has passed says it for itself. */
static void add_runs_missed(Composer *c, const GPtrArray *comparisons)
{
    const GateResult *gate = c->findings->gate;
    const Comparison *shortest = NULL;

    LIST_EACH (const Comparison, one, gate && gate->outcome == GATE_PASSED ? NULL : comparisons)
        if (one->could_miss_one_in && (!shortest || one->n < shortest->n))
            shortest = one;
    if (shortest)
        add_caveat(c, BLOCK_PARAGRAPH, runs_missed(c, shortest));
}

static void add_reruns(Composer *c, const GPtrArray *comparisons)
{
    g_autoptr(GPtrArray) commands = g_ptr_array_new();
    guint count = 0;

    LIST_EACH (const Comparison, comparison, comparisons)
        if (comparison->rerun && count++ < MOST_NAMED)
            gather(c, commands, comparison->rerun);
    if (!count)
        return;
    set_indent(add_text(c, BLOCK_PARAGRAPH,
                        "To interleave them, run this where they were recorded%s:",
                        count > MOST_NAMED ? " (--out=json has a command for each pair)" : ""),
               2, 2);
    LIST_EACH (const char, command, commands)
        set_indent(add_text(c, BLOCK_CODE, "%s", command), 4, 4);
}

static const char *side_of(Composer *c, const cJSON *value)
{
    g_autofree char *text = json_scalar_text(value);
    return text && is_sha256(text) ? words(c, "content %.8s", text) : clip(c, level_label(text));
}

static void add_differences(Composer *c, const GPtrArray *comparisons)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new(), keys = g_ptr_array_new();
    guint most = c->detail.full ? MOST_DIFFERENCES : DIFFERENCES_IN_SIGHT;
    bool apart = false;

    LIST_EACH (const Comparison, comparison, comparisons) {
        apart = apart || comparison->differences;
        LIST_EACH (const FactDifference, difference, comparison->differences) {
            if (lines->len <= most)
                gather(c, lines,
                       words(c, "%s: %s, then %s", difference->key,
                             side_of(c, difference->baseline), side_of(c, difference->candidate)));
            if (keys->len < most)
                gather(c, keys, difference->key);
        }
    }
    if (!apart)
        return;

    bool folded = c->detail.full && lines->len;
    add_gap(c);
    set_indent(add_text(c, BLOCK_CAUTION,
                        "These runs were not interleaved, so a change in the machine's speed can "
                        "pass for a difference.%s",
                        folded       ? ""
                        : lines->len ? " What else differed:"
                                     : " Nothing else that was recorded differed."),
               2, 2);
    if (folded)
        add_text(c, BLOCK_FOLD, "What else differed");
    if (comparisons->len > 1 && lines->len > most) {
        set_indent(add_text(c, BLOCK_PARAGRAPH, "%s%s. Compare two to see how.",
                            join_words(c, keys, ", ", ", "), keys->len < most ? "" : " and more"),
                   4, 4);
    } else {
        for (guint i = 0; i < lines->len; i++)
            set_indent(add_text(c, BLOCK_ITEM, "%s",
                                i < most ? (char *)lines->pdata[i] : "and more: see --out=json"),
                       4, 6);
    }
    if (folded)
        end_fold(c);
    add_reruns(c, comparisons);
}

static int by_row(const void *left, const void *right, void *c)
{
    return (int)row_of(c, (*(Comparison *const *)left)->candidate) -
           (int)row_of(c, (*(Comparison *const *)right)->candidate);
}

/* Returns whether any has a ratio. */
static bool add_along(Composer *c, const char *metric, const char *factor)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new(), listed = g_ptr_array_new();
    bool any_ratio = false;

    LIST_EACH (Comparison, comparison, c->findings->comparisons) {
        if (!text_equal(comparison->metric, metric) || !text_equal(comparison->factor, factor))
            continue;
        any_ratio = any_ratio || !isnan(comparison->ratio.value);
        g_ptr_array_add(all, comparison);
        if (row_of(c, comparison->candidate))
            g_ptr_array_add(listed, comparison);
    }
    if (!all->len)
        return false;
    if (c->best_first || c->findings->sort)
        g_ptr_array_sort_with_data(listed, by_row, c);
    /* That a larger size takes longer is no news: the fit says how much. */
    if (c->detail.full && any_ratio &&
        !(text_equal(metric, c->metric) && c->findings->headline->kind == HEADLINE_SCALING))
        add_ratio_chart(c, all);
    add_gap(c);

    const Comparison *first = listed->len ? listed->pdata[0] : NULL;
    const Comparison *only = listed->len == 1 ? first : NULL;
    /* A report gives each comparison's gate, and only the table has a place for it. */
    if (only && !(c->detail.full && only->gate != GATE_NONE))
        add_sentence(c, only);
    else if (first)
        add_ratio_table(c, listed);
    if (listed->len < all->len)
        add_tally(c, all, metric);
    if (all->len > 1)
        add_gap(c);
    /* A sentence has said its own reason, but not what comparing survivors risks. */
    if (all->len > 1 || !only || (c->detail.full && (any_ratio || only->gate != GATE_NONE)))
        add_reasons(c, all);
    add_layouts(c, all, all->len == 1 && only && !(c->detail.full && only->gate != GATE_NONE));
    add_duets(c, all);
    add_runs_missed(c, all);
    add_outputs(c, all);
    add_differences(c, c->detail.full ? all : listed);
    return any_ratio;
}

void add_comparison_notes(Composer *c, const GPtrArray *comparisons)
{
    add_reasons(c, comparisons);
    add_layouts(c, comparisons, false);
    add_runs_missed(c, comparisons);
    add_differences(c, comparisons);
}

void compose_comparisons(Composer *c, const char *metric)
{
    guint shown = 0;

    LIST_EACH (const char, factor, c->factors)
        if (shown < most_shown(c, NO_LIMIT, MOST_FACTORS_IN_REPORT))
            shown += add_along(c, metric, factor);
}
