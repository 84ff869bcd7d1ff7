#include "report/sections/warnings.h"

#include <string.h>

#include "base/text.h"
#include "report/names.h"
#include "report/sections/means.h"
#include "report/sections/verdicts.h"

#define FAILURES_SHOWN 10
#define REASON_LINES_SHOWN 8
#define LONGEST_REASON 400
#define LONGEST_MISSING_LIST 300
#define MOST_WARNINGS_IN_REPORT 30
#define MOST_INVALID_IN_OPENING 3
#define MOST_WARNINGS_IN_OPENING 4
#define HEADING "Failures and warnings"

static guint count_failed(const Composer *c)
{
    guint count = 0;

    LIST_EACH (const VariantSummary, variant, c->variants)
        count += variant->status != ROW_OK;
    return count;
}

static const char *reason_of(Composer *c, const VariantSummary *variant)
{
    g_auto(GStrv) lines =
        text_split(variant->reason ? variant->reason : "no reason was recorded", "\n");
    g_autoptr(GPtrArray) shown = g_ptr_array_new();

    for (int i = 0; lines[i] && i < REASON_LINES_SHOWN; i++)
        g_ptr_array_add(shown, lines[i]);

    const char *reason = join_words(c, shown, "\n", "\n");
    return c->detail.full ? clip_to(c, reason, LONGEST_REASON) : reason;
}

static void add_failures(Composer *c, guint total)
{
    static const char *const outcomes[ROW_STATUSES] = {[ROW_UNAVAILABLE] = "Unavailable",
                                                       [ROW_FAILED] = "Failed",
                                                       [ROW_TIMEOUT] = "Timed out",
                                                       [ROW_WRONG_OUTPUT] = "Wrong output"};
    TextTable *table = add_table(c, FAILURES_SHOWN);

    set_indent(document_block(c->document, c->document->blocks->len - 1), 0, 2);
    table->layout = LAYOUT_LINES;
    table->line = "{1}: {0}: {2}";
    add_columns(table, WORDS("variant", "outcome", "reason"), COLUMN_TEXT);
    LIST_EACH (const VariantSummary, variant, c->findings->variants) {
        if (variant->status == ROW_OK || is_full(table))
            continue;
        add_cell(table, variant_label(c, variant));
        add_cell(table, c->detail.full ? runs_of(c, variant) : outcomes[variant->status]);
        add_cell(table, reason_of(c, variant));
    }
    note_left_out(c, count_rows(table), total);
}

/* A suite's summary has named the cases that were added or removed. */
static bool are_all_named(const Composer *c, const GPtrArray *missing)
{
    guint named = 0;

    LIST_EACH (const SuiteSummary, suite, c->findings->suites)
        named += list_length(suite->added) + list_length(suite->removed);
    return named >= list_length(missing);
}

static void add_missing(Composer *c, const GPtrArray *missing)
{
    size_t length = 0;

    LIST_EACH (const char, name, missing)
        length += strlen(name) + (length ? strlen("; ") : 0);
    add_gap(c);
    add_text(c, BLOCK_CAUTION, "Missing a counterpart, so not compared: %s",
             length <= LONGEST_MISSING_LIST || c->detail.all
                 ? join_words(c, missing, "; ", "; ")
                 : words(c,
                         "%u variant%s. --by and --baseline choose other comparisons, and --group "
                         "ignores factors.",
                         missing->len, text_plural(missing->len)));
}

static void add_warning(Composer *c, const Warning *warning)
{
    guint count = list_length(warning->variants);
    g_autoptr(GPtrArray) variants = g_ptr_array_new();

    LIST_EACH (const char, name, warning->variants)
        if (variant_called(c, name))
            g_ptr_array_add(variants, (void *)variant_called(c, name));

    const char *scope = variants->len ? set_label(c, variants)
                        : count == 1  ? clip(c, warning->variants->pdata[0])
                                      : words(c, "%u variants", count);
    add_text(c, BLOCK_CAUTION, "Warning%s: %s %s",
             count && count < c->variants->len ? words(c, " (%s)", scope) : "", warning->text,
             warning->remedy);
}

void compose_warnings(Composer *c)
{
    const Findings *findings = c->findings;
    guint failed = count_failed(c), warnings = list_length(findings->warnings);
    guint shown = MIN(warnings, most_shown(c, NO_LIMIT, MOST_WARNINGS_IN_REPORT));

    if (failed || warnings || !are_all_named(c, findings->missing))
        add_topic(c, HEADING);
    if (failed)
        add_failures(c, failed);
    if (!are_all_named(c, findings->missing))
        add_missing(c, findings->missing);
    add_gap(c);
    for (guint i = 0; i < shown; i++)
        add_warning(c, findings->warnings->pdata[i]);
    note_left_out(c, shown, warnings);
}

/* The variants that broke a bound, with the plan's word on it. Returns how many warnings that was.
 */
static guint gather_invalid(Composer *c, GPtrArray *sentences)
{
    guint count = 0;

    LIST_EACH (const Warning, warning, c->findings->warnings) {
        g_autoptr(GPtrArray) variants = g_ptr_array_new();
        LIST_EACH (const char, name,
                   text_equal(warning->kind, "unexpected_trend") ? warning->variants : NULL)
            if (variant_called(c, name))
                g_ptr_array_add(variants, (void *)variant_called(c, name));
        if (variants->len && count < MOST_INVALID_IN_OPENING) {
            gather(c, sentences,
                   words(c, "Invalid, and not ranked (%s): %s", set_label(c, variants),
                         clip(c, warning->remedy)));
            count++;
        }
    }
    return count;
}

static void gather_failed(Composer *c, GPtrArray *sentences, bool unavailable)
{
    g_autoptr(GPtrArray) variants = g_ptr_array_new();

    LIST_EACH (VariantSummary, variant, c->variants)
        if (variant->status != ROW_OK && unavailable == (variant->status == ROW_UNAVAILABLE))
            g_ptr_array_add(variants, variant);
    if (variants->len)
        gather(c, sentences,
               words(c, "%s: %s.", unavailable ? "Could not run here" : "Had runs that failed",
                     set_label(c, variants)));
}

static bool device_is_cpu(const Composer *c)
{
    bool any = false;

    LIST_EACH (const VariantSummary, variant, c->variants) {
        if (variant->device && !text_equal(variant->device->type, "CPU"))
            return false;
        any = any || variant->device;
    }
    return any;
}

/* Or a loaded machine would seem to be the only thing that could explain the outcome. */
static const char *replay_differences(Composer *c)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();

    LIST_EACH (const ReplayDifference, difference, c->findings->differences)
        gather(c, keys, name_of(c, difference->key));
    return keys->len ? words(c, "The replay differs from its original in: %s.",
                             keep(c, texts_briefly(keys)))
                     : NULL;
}

void compose_cautions(Composer *c)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new(), sentences = g_ptr_array_new();
    guint others = list_length(c->findings->warnings) - gather_invalid(c, lines);

    if (c->findings->selection)
        add_text(c, BLOCK_PARAGRAPH, "The runs were selected with: %s.", c->findings->selection);
    gather(c, lines, replay_differences(c));
    if (device_is_cpu(c))
        gather(c, sentences, "The OpenCL device is a CPU, not a GPU.");
    /* These bear on every figure. */
    LIST_EACH (const Warning, warning, c->findings->warnings) {
        bool steps = text_equal(warning->kind, "steps_not_independent");
        if (!steps &&
            !(warning->kind &&
              g_strv_contains(WORDS("loaded_machine", "unfinished", "selection"), warning->kind)))
            continue;
        if (sentences->len < MOST_WARNINGS_IN_OPENING) {
            gather(c, sentences,
                   steps ? words(c, "%s %s", warning->text, warning->remedy) : warning->text);
            others--;
        }
    }
    gather_failed(c, sentences, false);
    gather_failed(c, sentences, true);
    if (sentences->len && (others || count_failed(c)))
        gather(c, sentences, "More is under “" HEADING "”.");
    if (sentences->len)
        gather(c, lines, join_words(c, sentences, " ", " "));
    if (lines->len)
        add_text(c, BLOCK_CAUTION, "%s", join_words(c, lines, "\n", "\n"));
    if (!sentences->len && others)
        add_text(c, BLOCK_REMARK, "See also the warning%s under “" HEADING "”.",
                 text_plural(others));
}

static void add_passed_gate(Composer *c, const GateResult *gate)
{
    g_autoptr(GPtrArray) limits = g_ptr_array_new();
    int count = gate->comparisons / MAX(json_length(gate->metrics), 1);
    const Comparison *shortest = NULL;
    bool survivors = false;

    JSON_EACH (metric, gate->metrics)
        gather(c, limits,
               words(c, "%s %sat most %g%%", metric->string, limits->len ? "" : "is ",
                     json_value(metric)));
    LIST_EACH (const Comparison, comparison, c->findings->comparisons) {
        survivors = survivors || comparison->runs_left_out;
        if (comparison->could_miss_one_in && (!shortest || comparison->n < shortest->n))
            shortest = comparison;
    }
    add_text(c, BLOCK_PARAGRAPH, "Gate passed: %s worse than the baseline's%s%s.%s%s",
             join_words(c, limits, ", ", " and "),
             count > 1 ? words(c, ", in all %d comparisons", count) : "",
             survivors ? ", among the survivors" : "", shortest ? " " : "",
             shortest ? runs_missed(c, shortest) : "");
}

void compose_gate(Composer *c)
{
    const GateResult *gate = c->findings->gate;

    if (!gate)
        return;

    /* A report would otherwise cut the end of the sentence. */
    const char *reason = clip_to(c, gate->reason, most_shown(c, NO_LIMIT, 2 * LONGEST_REASON));
    add_gap(c);
    if (gate->outcome == GATE_PASSED)
        add_passed_gate(c, gate);
    else if (gate->outcome == GATE_UNDECIDED)
        add_text(c, BLOCK_CAUTION, "Gate undecided: %s. This is not a pass.", reason);
    else
        add_text(c, BLOCK_CAUTION, "Gate %s: %s.",
                 gate->outcome == GATE_TRIPPED ? "tripped" : "not judged", reason);
    if (gate->outcome == GATE_TRIPPED && gate->command) {
        add_text(c, BLOCK_PARAGRAPH, "To find the functions that changed:");
        add_text(c, BLOCK_CODE, "%s", gate->command);
    }
}
