#include "report/brief.h"

#include <math.h>
#include <string.h>

#include "analysis/status.h"
#include "base/text.h"
#include "plan/plan.h"
#include "report/flaws.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/explanation.h"
#include "report/sections/replay.h"
#include "report/sections/search.h"
#include "report/sections/verdicts.h"

/* Three of text, the table's head, three empty ones and the checksum's two. */
#define FIXED_LINES 10
#define LONGEST_LINE 600
#define LONGEST_REASON 160
#define MOST_NAMED 3
#define NO_GATE "No gate"
#define NOT_A_PASS "This is not a pass."

typedef struct {
    Composer *c;
    GHashTable *flaws;
    GPtrArray *notes; /* text, then a command or NULL, for each item below the table */
} Brief;

static const char *first_line(Composer *c, const char *text, long most)
{
    const char *line = text ? words(c, "%.*s", (int)strcspn(text, "\n"), text) : "";
    return clip_to(c, line, most);
}

static const char *passed_sentence(Composer *c, const GateResult *gate)
{
    g_autoptr(GPtrArray) limits = g_ptr_array_new();
    const Comparison *shortest = NULL;
    bool survivors = false;

    JSON_EACH (metric, gate->metrics)
        gather(c, limits, words(c, "%g%% in %s", json_value(metric), name_of(c, metric->string)));
    LIST_EACH (const Comparison, one, c->findings->comparisons) {
        survivors = survivors || one->runs_left_out;
        if (one->could_miss_one_in && (!shortest || one->n < shortest->n))
            shortest = one;
    }
    return words(c, "Any loss is shown to be at most %s%s.%s%s",
                 clip(c, join_words(c, limits, ", ", " and ")),
                 survivors ? ", among the runs that did not fail" : "", shortest ? " " : "",
                 shortest ? runs_missed(c, shortest) : "");
}

static bool is_finished(const Findings *findings)
{
    LIST_EACH (const RecordingSummary, recording, findings->recordings)
        if (!recording->complete)
            return false;
    return true;
}

static bool was_gated(const Findings *findings)
{
    LIST_EACH (const RecordedPlan, recorded, findings->plans) {
        g_autoptr(Plan) plan = plan_read(recorded->plan);
        if (list_length(plan->gate))
            return true;
    }
    return false;
}

/* As the exit status of the command that made the runs. Returns it in two words. */
static const char *outcome_of(Composer *c, const char **sentence)
{
    const GateResult *gate = c->findings->gate;
    g_autofree char *problem = NULL;
    CkxCode code = analysis_status(c->findings, true, &problem);

    if (code != CKX_VERDICT && !is_finished(c->findings)) {
        *sentence = "A recording did not run to its end; ckx resume completes it. " NOT_A_PASS;
        return "Unfinished";
    }
    if (code == CKX_OK) {
        *sentence = gate ? passed_sentence(c, gate)
                         : "These runs were not held to a limit; --gate=PERCENT sets one.";
        return gate ? "Gate passed" : NO_GATE;
    }

    bool tripped = code == CKX_VERDICT && gate && gate->outcome == GATE_TRIPPED,
         undecided = code == CKX_NOT_SHOWN && gate && gate->outcome == GATE_UNDECIDED;
    const char *reason = first_line(c, tripped || undecided ? gate->reason : problem, LONGEST_LINE);
    /* Anything else that comes first is a name. */
    bool is_prose =
        text_after(reason, "the ") || text_after(reason, "a ") || text_after(reason, "it ");
    *sentence = words(c, "%.*s%s%s%s", is_prose, (char[]){g_ascii_toupper(*reason)},
                      reason + is_prose, g_str_has_suffix(reason, ".") ? "" : ".",
                      code == CKX_NOT_SHOWN ? " " NOT_A_PASS : "");
    return tripped                 ? "Gate tripped"
           : undecided             ? "Gate undecided"
           : code == CKX_NOT_SHOWN ? "Undecided"
                                   : "Failed";
}

/* 0 for one that has nothing to report. */
static int urgency_of(const Comparison *one)
{
    return one->gate == GATE_TRIPPED        ? 5
           : one->verdict == VERDICT_WORSE  ? 4
           : one->verdict == VERDICT_FAILED ? 3
           : one->gate == GATE_UNDECIDED    ? 2
                                            : verdict_differs(one->verdict);
}

static int most_urgent_first(const void *left, const void *right)
{
    const Comparison *a = *(Comparison *const *)left, *b = *(Comparison *const *)right;
    double first = fmax(fabs(log(a->ratio.value)), 0), second = fmax(fabs(log(b->ratio.value)), 0);

    return urgency_of(a) != urgency_of(b) ? urgency_of(b) - urgency_of(a)
                                          : (first < second) - (first > second);
}

/* The ratios by which a search chose its winner would flatter it. */
static GPtrArray *sorted_comparisons(const Composer *c)
{
    GPtrArray *sorted = g_ptr_array_new();

    if (c->findings->comparisons && (!c->findings->search || search_was_confirmed(c)))
        g_ptr_array_extend(sorted, c->findings->comparisons, NULL, NULL);
    g_ptr_array_sort(sorted, most_urgent_first);
    return sorted;
}

static bool goes_by_case(const Composer *c)
{
    return list_length(c->findings->suites) == 1;
}

static const char *subject_of(Composer *c, const Comparison *one)
{
    if (goes_by_case(c))
        return text_is_empty(one->case_name) ? "(the whole run)" : clip(c, one->case_name);
    return clip(c, candidate_phrase(c, one));
}

static void add_note(Brief *brief, const char *text, const char *command)
{
    g_ptr_array_add(brief->notes, (void *)clip_to(brief->c, text, LONGEST_LINE));
    g_ptr_array_add(brief->notes, (void *)command);
}

static void note_cause(Brief *brief, const GPtrArray *sorted)
{
    Composer *c = brief->c;
    const GateResult *gate = c->findings->gate;
    const Comparison *top = NULL;

    LIST_EACH (const Comparison, one, sorted)
        top = top || !(verdict_differs(one->verdict) || one->gate == GATE_TRIPPED) ? top : one;
    if (!top)
        return;

    const char *parts = largest_parts(c, top), *explanation = explanation_of(c, top);
    if (parts || explanation)
        add_note(brief,
                 words(c, "Why, for %s: %s%s", subject_of(c, top),
                       parts ? words(c, "Most of the difference is in %s. ", parts) : "",
                       explanation ? explanation : ""),
                 NULL);
    else if (gate && gate->command && !strchr(gate->command, '\n'))
        add_note(brief, "Why is not known. To find the functions that changed:", gate->command);
}

static void note_flaws(Brief *brief)
{
    Composer *c = brief->c;
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    guint total = g_hash_table_size(brief->flaws);

    LIST_EACH (const VariantSummary, variant, c->findings->variants) {
        const char *flaw = g_hash_table_lookup(brief->flaws, variant->name);
        if (flaw && named->len < MOST_NAMED)
            gather(c, named,
                   words(c, "%s %s%s", variant_label(c, variant), flaw,
                         variant->reason && !named->len
                             ? words(c, " (%s)", first_line(c, variant->reason, LONGEST_REASON))
                             : ""));
    }
    if (total)
        add_note(brief,
                 words(c, "Not counted, %u of %u variants: %s%s", total, c->variants->len,
                       join_words(c, named, "; ", "; "), total > named->len ? "; …" : "."),
                 NULL);
}

static void note_cautions(Brief *brief)
{
    Composer *c = brief->c;
    const GPtrArray *warnings = c->findings->warnings;
    guint count = list_length(warnings);

    if (count)
        add_note(brief,
                 words(c, "Warning%s: %s", count > 1 ? words(c, ", 1 of %u", count) : "",
                       ((const Warning *)warnings->pdata[0])->text),
                 NULL);
    if (c->findings->selection)
        add_note(brief, words(c, "The runs were selected with: %s.", c->findings->selection), NULL);
}

/* Takes the command from the section, and drops the rest of it. */
static void note_replay(Brief *brief)
{
    Composer *c = brief->c;
    g_autoptr(GPtrArray) commands = g_ptr_array_new();
    guint before = c->document->blocks->len;

    compose_replay_commands(c);
    for (guint i = before; i < c->document->blocks->len; i++) {
        const Block *block = document_block(c->document, i);
        g_auto(GStrv) lines = text_split(block->kind == BLOCK_CODE ? block->text : "", "\n");
        for (char **line = lines; *line; line++)
            gather(c, commands, text_after(*line, "ckx replay ") ? *line : NULL);
    }
    g_array_set_size(c->document->blocks, before);
    if (commands->len)
        add_note(brief, commands->len > 1 ? "To replay one of its recordings:" : "To replay this:",
                 commands->pdata[commands->len - 1]);
}

static const char *verdict_cell(Brief *brief, const Comparison *one)
{
    Composer *c = brief->c;
    const char *own = g_hash_table_lookup(brief->flaws, one->candidate),
               *other = g_hash_table_lookup(brief->flaws, one->baseline);
    const char *verdict = own     ? own
                          : other ? words(c, "the baseline %s", other)
                                  : verdict_word(c, one->metric, one->verdict);

    return one->gate == GATE_TRIPPED || one->gate == GATE_UNDECIDED
               ? words(c, "%s, gate %s", verdict, gate_names[one->gate])
               : verdict;
}

static void add_side(Brief *brief, TextTable *table, const char *variant, const char *metric)
{
    Composer *c = brief->c;

    add_quantity(c, table,
                 g_hash_table_contains(brief->flaws, variant)
                     ? NAN
                     : summary_mean(variant_called(c, variant), metric),
                 findings_unit(c->findings, metric));
}

static void add_rows(Brief *brief, const GPtrArray *sorted, guint count)
{
    Composer *c = brief->c;
    const Comparison *first = sorted->pdata[0];
    bool one_baseline = true, one_confidence = true;

    for (guint i = 0; i < count; i++) {
        const Comparison *one = sorted->pdata[i];
        one_baseline &= text_equal(one->baseline_level, first->baseline_level);
        one_confidence &= one->confidence == first->confidence && !isnan(one->confidence);
    }

    TextTable *table = add_table(c, count);
    add_columns(table, WORDS(goes_by_case(c) ? "case" : "variant", "metric"), COLUMN_TEXT);
    add_columns(
        table,
        WORDS(one_baseline ? words(c, "baseline (%s)", baseline_phrase(c, first)) : "baseline",
              "mean", "ratio",
              one_confidence
                  ? words(c, "%s interval", keep(c, format_confidence(first->confidence)))
                  : "interval"),
        COLUMN_NUMERIC);
    add_column(table, "verdict", COLUMN_TEXT);
    for (guint i = 0; i < count; i++) {
        const Comparison *one = sorted->pdata[i];
        add_cell(table, one_baseline ? subject_of(c, one)
                                     : words(c, "%s against %s", subject_of(c, one),
                                             baseline_phrase(c, one)));
        add_cell(table, name_of(c, one->metric));
        add_side(brief, table, one->baseline, one->metric);
        add_side(brief, table, one->candidate, one->metric);
        add_cell(table, keep(c, format_ratio(one->ratio.value)));
        add_cell(table, ratio_range(c, one->ratio));
        add_cell(table, verdict_cell(brief, one));
    }
}

/* "Not listed: 12 slower, 3 faster and 480 equivalent." */
static void add_rest(Composer *c, const GPtrArray *sorted, guint shown)
{
    g_autoptr(cJSON) counts = cJSON_CreateObject();
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    guint missing = list_length(c->findings->missing);

    for (guint i = shown; i < sorted->len; i++) {
        const Comparison *one = sorted->pdata[i];
        const char *word = one->verdict == VERDICT_FAILED
                               ? "without a ratio"
                               : verdict_word(c, one->metric, one->verdict);
        json_set_number(counts, word, json_int(counts, word, 0) + 1);
    }
    JSON_EACH (count, counts)
        gather(c, pieces, words(c, "%.0f %s", json_value(count), count->string));
    if (missing)
        gather(c, pieces, words(c, "%u with no counterpart to compare with", missing));
    if (pieces->len)
        add_text(c, BLOCK_ITEM, "Not listed: %s.", join_words(c, pieces, ", ", " and "));
}

/* All of them if they fit, and else only those with something to report. */
static guint count_to_list(const GPtrArray *sorted, guint room)
{
    guint count = 0;

    while (count < MIN(room, sorted->len) &&
           (sorted->len <= room || urgency_of(sorted->pdata[count])))
        count++;
    return count;
}

Document *compose_brief(const Findings *findings, Detail detail, const Document *report,
                        const char *changed_by)
{
    g_auto(Composer) composer = composer_new(findings, detail);
    Composer *c = &composer;
    g_autoptr(GHashTable) flaws = flaws_of_variants(findings);
    g_autoptr(GPtrArray) sorted = sorted_comparisons(c), notes = g_ptr_array_new();
    Brief brief = {c, flaws, notes};
    const char *sentence, *outcome = outcome_of(c, &sentence);

    number_long_names(c);
    c->document->title = words(c, "%s: %s", outcome, clip(c, report->title));
    c->document->headline =
        !was_gated(findings) ? sentence
        : text_equal(outcome, NO_GATE)
            ? "The gates that these runs were recorded with are not applied here. " NOT_A_PASS
        : changed_by
            ? words(
                  c,
                  "%s That is with --%s, and may not be the gate that the runs were recorded with.",
                  sentence, changed_by)
            : sentence;

    note_cause(&brief, sorted);
    note_flaws(&brief);
    note_cautions(&brief);
    note_replay(&brief);

    guint shown = count_to_list(sorted, BRIEF_LINES - FIXED_LINES - notes->len / 2 - 1);
    /* A headline speaks of the largest gain, which would belie a gate that another row failed. */
    if (!shown || !findings->gate || findings->case_factors)
        add_text(c, BLOCK_PARAGRAPH, "%s", report->headline);
    if (shown)
        add_rows(&brief, sorted, shown);
    add_rest(c, sorted, shown);
    for (guint i = 0; i < notes->len; i += 2) {
        add_text(c, BLOCK_ITEM, "%s", (char *)notes->pdata[i]);
        if (notes->pdata[i + 1])
            add_text(c, BLOCK_CODE, "%s", (char *)notes->pdata[i + 1]);
    }
    return g_steal_pointer(&c->document);
}
