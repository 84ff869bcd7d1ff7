#include "report/sections/conclusions.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/verdicts.h"

#define LINES_SHOWN 24

/* The most troubling come first. */
static const struct {
    ConclusionOutcome outcome;
    const char *one, *several;
} outcomes[] = {
    {CONCLUSION_REVERSED, "was reversed", "were reversed"},
    {CONCLUSION_VANISHED, "vanished", "vanished"},
    {CONCLUSION_APPEARED, "appeared", "appeared"},
    {CONCLUSION_WEAKENED, "weakened", "weakened"},
    {CONCLUSION_HELD, "held", "held"},
    {CONCLUSION_UNCONFIRMED, "is unconfirmed", "are unconfirmed"},
};

const char *conclusions_summary(Composer *c)
{
    const GPtrArray *conclusions = c->findings->conclusions;
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    guint total = list_length(conclusions);

    if (!total)
        return "No comparison was repeated.";
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        guint count = 0;
        LIST_EACH (const Conclusion, conclusion, conclusions)
            count += conclusion->outcome == outcomes[i].outcome;

        const char *fate = count == 1 ? outcomes[i].one : outcomes[i].several;
        if (count == total && total > 1)
            return words(c, "%s findings %s.", total == 2 ? "Both" : words(c, "All %u", total),
                         fate);
        if (count == total)
            return words(
                c, "%s %s.",
                outcomes[i].outcome == CONCLUSION_APPEARED ? "A difference" : "The finding", fate);
        if (count)
            gather(c, pieces, words(c, "%u %s", count, fate));
    }
    return words(c, "Of %u findings, %s.", total, join_words(c, pieces, ", ", " and "));
}

/* The most troubling, and of those the one that was the largest. */
static const Conclusion *most_telling(const Composer *c)
{
    const Conclusion *telling = NULL;

    for (size_t i = 0; !telling && i < G_N_ELEMENTS(outcomes); i++) {
        LIST_EACH (const Conclusion, one, c->findings->conclusions)
            if (one->outcome == outcomes[i].outcome &&
                (!telling ||
                 fabs(log(one->original->ratio.value)) > fabs(log(telling->original->ratio.value))))
                telling = one;
    }
    return telling;
}

/* "faster than", "equivalent to"... */
static const char *relation_of(Composer *c, const char *metric, Verdict verdict)
{
    return verdict_differs(verdict)          ? words(c, "%s than", verdict_word(c, metric, verdict))
           : verdict == VERDICT_EQUIVALENT   ? "equivalent to"
           : verdict == VERDICT_INCONCLUSIVE ? "not shown to differ from"
                                             : "not comparable with";
}

/* "new was faster than old, and is now slower than it" */
static const char *written_out(Composer *c, const Conclusion *conclusion)
{
    const Comparison *now = conclusion->replayed;
    const char *metric = now->metric, *within = settings_name(c, now->within, NULL);
    Verdict before = conclusion->original->verdict;
    const char *start = words(c, "%s%s%s", *within ? words(c, "with %s, ", within) : "",
                              list_length(c->findings->compared_metrics) > 1
                                  ? words(c, "by %s, ", name_of(c, metric))
                                  : "",
                              level_phrase(c, now->factor, now->candidate_level));

    if (before == now->verdict)
        return words(c, "%s is still %s %s%s", start, relation_of(c, metric, before),
                     baseline_phrase(c, now),
                     conclusion->outcome == CONCLUSION_WEAKENED ? ", but by less than half as much"
                                                                : "");
    return words(c, "%s was %s %s, and is now %s", start, relation_of(c, metric, before),
                 baseline_phrase(c, now),
                 verdict_differs(now->verdict)
                     ? verdict_word(c, metric, now->verdict)
                     : words(c, "%s it", relation_of(c, metric, now->verdict)));
}

const char *replay_headline(Composer *c, const char *finding)
{
    const Conclusion *telling = most_telling(c);
    const char *summary = conclusions_summary(c);
    const char *claim =
        findings_claim(c->findings, CLAIM_BROKEN) ? " A claim of the plan is broken." : "";

    if (!telling)
        return words(c, "In this replay: %s%s", finding, claim);
    if (c->findings->conclusions->len == 1)
        return words(c, "In this replay, %c%.*s: %s.%s", g_ascii_tolower(*summary),
                     (int)strlen(summary) - 2, summary + 1, written_out(c, telling), claim);
    return words(c, "In this replay, %c%s%s%s", g_ascii_tolower(*summary), summary + 1,
                 findings_overturned(c->findings)
                     ? words(c, " Most notably, %s.", written_out(c, telling))
                     : "",
                 claim);
}

static void add_figures(Composer *c, const char *when, const Comparison *names, Interval ratio,
                        double confidence, double candidate, double baseline)
{
    const char *unit = findings_unit(c->findings, names->metric);
    const char *size =
        isnan(ratio.value) ? "no ratio" : words(c, "%s×", keep(c, format_ratio(ratio.value)));

    if (!isnan(ratio.low))
        size = words(c, "%s, %s interval %s", size, keep(c, format_confidence(confidence)),
                     ratio_range(c, ratio));
    if (isnan(candidate + baseline))
        add_text(c, BLOCK_ITEM, "%s: %s", when, size);
    else
        add_text(c, BLOCK_ITEM, "%s: %s for %s, against %s for %s (%s)", when,
                 quantity_of(c, candidate, unit),
                 level_phrase(c, names->factor, names->candidate_level),
                 quantity_of(c, baseline, unit), baseline_phrase(c, names), size);
}

void add_then_and_now(Composer *c)
{
    const Conclusion *telling = most_telling(c);
    const Comparison *then = telling->original, *now = telling->replayed;
    /* The record keeps the original's means of one metric only. */
    const cJSON *means = text_equal(c->findings->replay_of->metric, now->metric)
                             ? c->findings->replay_of->means
                             : NULL;

    if (c->findings->conclusions->len > 1 && !findings_overturned(c->findings))
        add_text(c, BLOCK_PARAGRAPH, "For one, %s.", written_out(c, telling));
    add_figures(c, "Then", now, then->ratio, then->confidence,
                then->candidate ? json_number(means, then->candidate) : NAN,
                then->baseline ? json_number(means, then->baseline) : NAN);
    add_figures(c, "Now", now, now->ratio, now->confidence,
                summary_mean(variant_called(c, now->candidate), now->metric),
                summary_mean(variant_called(c, now->baseline), now->metric));
}

/* "faster then, slower now" */
static const char *change_of(Composer *c, const Conclusion *conclusion)
{
    const char *metric = conclusion->replayed->metric;
    const char *then = verdict_word(c, metric, conclusion->original->verdict),
               *now = verdict_word(c, metric, conclusion->replayed->verdict);

    return text_equal(then, now) ? words(c, "%s then and now", then)
                                 : words(c, "%s then, %s now", then, now);
}

/* "B over A", with the other factors' levels, and the metric if several were compared. */
static const char *finding_name(Composer *c, const Comparison *comparison)
{
    g_autoptr(GString) text = g_string_new(NULL);

    if (list_length(c->findings->compared_metrics) > 1)
        g_string_printf(text, "%s: ", comparison->metric);
    if (!g_strv_contains(WORDS("cmd", "cmd_key", "point"), comparison->factor))
        g_string_append_printf(text, "%s=", factor_label(comparison->factor));
    g_string_append_printf(text, "%s over %s", level_label(comparison->candidate_level),
                           level_label(comparison->baseline_level));
    JSON_EACH (other, comparison->within)
        g_string_append_printf(text, ", %s=%s", factor_label(other->string),
                               level_label(other->valuestring));
    return clip(c, text->str);
}

void add_conclusion_table(Composer *c)
{
    const GPtrArray *conclusions = c->findings->conclusions;

    add_text(c, BLOCK_SUBHEADING, "The ratios, with their intervals:");

    TextTable *table = add_table(c, LINES_SHOWN);
    table->layout = LAYOUT_GRID_OR_LINES;
    table->line = "{0}\n{3}: then {1}, now {2}";
    add_column(table, "finding", COLUMN_UNTITLED);
    add_columns(table,
                c->detail.full ? WORDS("ratio then", "ratio now", "outcome")
                               : WORDS("then", "now", "outcome"),
                COLUMN_TEXT);
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        LIST_EACH (const Conclusion, conclusion, conclusions) {
            if (conclusion->outcome != outcomes[i].outcome || is_full(table))
                continue;

            Interval then = conclusion->original->ratio, now = conclusion->replayed->ratio;
            add_cell(table, finding_name(c, conclusion->replayed));
            add_number(table, ratio_text(c, then), then.value);
            add_number(table, ratio_text(c, now), now.value);
            add_cell(table, c->detail.full
                                ? words(c, "%s: %s", conclusion_outcome_names[conclusion->outcome],
                                        change_of(c, conclusion))
                                : conclusion_outcome_names[conclusion->outcome]);
        }
    }
    note_left_out(c, count_rows(table), conclusions->len);
}
