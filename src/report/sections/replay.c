#include "report/sections/replay.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/shell.h"
#include "base/text.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/restore.h"
#include "report/sections/verdicts.h"

#define LINES_SHOWN 24
#define DIFFERENCES_SHOWN 16
#define MOST_COMMANDS 12
#define LONGEST_KEY 300
#define DIGEST_SHOWN 12
#define DATE_LENGTH 10

/* The most troubling come first, in both. */
static const ClaimOutcome claim_order[] = {CLAIM_BROKEN, CLAIM_UNDECIDED, CLAIM_UNTESTED,
                                           CLAIM_HELD};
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

/* "0.80 (0.76 to 0.84)" */
static const char *ratio_text(Composer *c, Interval ratio)
{
    const char *value = isnan(ratio.value) ? "no ratio" : keep(c, format_ratio(ratio.value));
    return isnan(ratio.value + ratio.low) ? value
                                          : words(c, "%s (%s)", value, ratio_range(c, ratio));
}

/* "Held: the ratio of wall_time, [B] over [A], should be under 0.5 and is 0.13 (0.11 to 0.15)." */
static void add_claim(Composer *c, const ClaimResult *claim)
{
    const char *outcome = claim_outcome_names[claim->outcome];
    const char *bounds = isnan(claim->min) ? words(c, "under %g", claim->max)
                         : isnan(claim->max)
                             ? words(c, "over %g", claim->min)
                             : words(c, "between %g and %g", claim->min, claim->max);

    set_indent(
        add_text(c, claim->outcome == CLAIM_HELD ? BLOCK_PARAGRAPH : BLOCK_CAUTION,
                 "%c%s: %s ratio of %s%s should be %s%s%s.", g_ascii_toupper(*outcome), outcome + 1,
                 claim->says ? words(c, "“%s” The", claim->says) : "the", claim->metric,
                 claim->candidate ? words(c, ", [%s] over [%s],", claim->candidate, claim->baseline)
                                  : "",
                 bounds,
                 isnan(claim->ratio.value) ? ""
                                           : words(c, " and is %s", ratio_text(c, claim->ratio)),
                 claim->reason ? words(c, "; %s", claim->reason) : ""),
        2, 4);
}

void compose_claims(Composer *c)
{
    guint total = list_length(c->findings->claims), shown = 0;

    if (total)
        add_text(c, BLOCK_HEADING, "The plan's claims:");
    for (size_t i = 0; i < G_N_ELEMENTS(claim_order); i++) {
        LIST_EACH (const ClaimResult, claim, c->findings->claims) {
            if (claim->outcome != claim_order[i] ||
                shown == most_shown(c, LINES_SHOWN, LINES_SHOWN))
                continue;
            add_claim(c, claim);
            shown++;
        }
    }
    note_left_out(c, shown, total);
}

/* "Of 3 findings, 2 held and 1 was reversed." */
static const char *summary_of(Composer *c, const GPtrArray *conclusions)
{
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
            return words(c, "All %u findings %s.", total, fate);
        if (count == total)
            return words(
                c, "%s %s.",
                outcomes[i].outcome == CONCLUSION_APPEARED ? "A difference" : "The finding", fate);
        if (count)
            gather(c, pieces, words(c, "%u %s", count, fate));
    }
    return words(c, "Of %u findings, %s.", total, join_words(c, pieces, ", ", " and "));
}

static void add_summary(Composer *c)
{
    add_text(c, findings_overturned(c->findings) ? BLOCK_CAUTION : BLOCK_PARAGRAPH, "%s",
             summary_of(c, c->findings->conclusions));
}

static const char *fact_text(Composer *c, const char *value)
{
    return !value             ? "none"
           : is_sha256(value) ? words(c, "%.*s…", DIGEST_SHOWN, value)
                              : clip(c, level_label(value));
}

static void add_differences(Composer *c, const GPtrArray *differences)
{
    bool folded = c->detail.full && differences->len > DIFFERENCES_SHOWN;

    add_text(c, folded ? BLOCK_FOLD : BLOCK_PARAGRAPH, "What differs (then, now):");

    TextTable *table = add_table(c, DIFFERENCES_SHOWN);
    table->layout = LAYOUT_LINES;
    table->line = "{0}: {1} → {2}";
    add_columns(table, WORDS("what", "then", "now"), COLUMN_TEXT);
    LIST_EACH (const ReplayDifference, difference, differences) {
        if (is_full(table))
            break;
        add_cell(table, clip_to(c, difference->key, most_shown(c, NO_LIMIT, LONGEST_KEY)));
        add_cell(table, fact_text(c, difference->original));
        add_cell(table, fact_text(c, difference->replayed));
    }
    note_left_out(c, count_rows(table), differences->len);
    if (folded)
        end_fold(c);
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

static void add_conclusions(Composer *c, const GPtrArray *conclusions)
{
    add_text(c, BLOCK_SUBHEADING, "The ratios, with their intervals:");

    TextTable *table = add_table(c, LINES_SHOWN);
    table->layout = LAYOUT_GRID_OR_LINES;
    table->line = "{0}\n{3}: then {1}, now {2}";
    add_column(table, "finding", COLUMN_UNTITLED);
    add_columns(table, WORDS("then", "now", "outcome"), COLUMN_TEXT);
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        LIST_EACH (const Conclusion, conclusion, conclusions) {
            if (conclusion->outcome != outcomes[i].outcome || is_full(table))
                continue;

            Interval then = conclusion->original->ratio, now = conclusion->replayed->ratio;
            add_cell(table, finding_name(c, conclusion->replayed));
            add_number(table, ratio_text(c, then), then.value);
            add_number(table, ratio_text(c, now), now.value);
            add_cell(table, conclusion_outcome_names[conclusion->outcome]);
        }
    }
    note_left_out(c, count_rows(table), conclusions->len);
}

/* With no ratio to carry over, the figures themselves are all that can be shown. */
static void add_means_then(Composer *c, const ReplayOf *original)
{
    const char *metric = original->metric ? original->metric : "";
    const char *unit = findings_unit(c->findings, metric);

    for (guint i = 0; i < MIN(c->listed->len, most_shown(c, NO_LIMIT, LINES_SHOWN)); i++) {
        const VariantSummary *variant = c->listed->pdata[i];
        double then = json_number(original->means, variant->name),
               now = summary_mean(variant, metric);
        if (!isnan(then) && !isnan(now))
            add_text(c, BLOCK_PARAGRAPH, "The mean %s of %s was %s, and is %s.", metric,
                     variant_label(c, variant), quantity_of(c, then, unit),
                     quantity_of(c, now, unit));
    }
}

void compose_replay(Composer *c)
{
    const Findings *findings = c->findings;
    const ReplayOf *original = findings->replay_of;

    if (!original)
        return;

    const char *started = original->started ? original->started : "";
    g_autofree char *date =
        g_utf8_substring(started, 0, MIN(g_utf8_strlen(started, -1), DATE_LENGTH));
    add_topic(c, "Did the conclusions hold?");
    compose_cause(c);
    if (c->detail.full)
        add_summary(c);
    add_text(c, BLOCK_PARAGRAPH, "Replay of %s%s%s.",
             original->experiment ? original->experiment : "an experiment",
             *date ? ", recorded on " : "", date);
    if (list_length(findings->differences))
        add_differences(c, findings->differences);
    else
        add_text(c, BLOCK_PARAGRAPH, "The machine and the software are the same.");
    compose_restore(c);
    if (original->outputs_checked)
        add_text(c, BLOCK_PARAGRAPH, "The outputs were checked against the recorded ones.");
    if (list_length(findings->conclusions))
        add_conclusions(c, findings->conclusions);
    else
        add_means_then(c, original);
    if (!c->detail.full)
        add_summary(c);
}

/* A plan that was divided between machines has a recording for each shard. */
static const char *id_of_whole(const RecordingSummary *recording)
{
    return recording->shard && recording->shard->of ? recording->shard->of : recording->id;
}

static const char *target_of(const RecordingSummary *recording)
{
    return recording->shard ? recording->shard->target : NULL;
}

static const char *replay_command(Composer *c, const RecordingSummary *recording)
{
    bool one_id = !c->findings->selection, one_target = one_id;
    const char *argv[6] = {"ckx", "replay", recording->experiment}, **next = argv + 3;

    LIST_EACH (const RecordingSummary, other, c->findings->recordings) {
        if (!text_equal(other->experiment, recording->experiment))
            continue;
        one_id &= text_equal(id_of_whole(other), id_of_whole(recording));
        one_target &= text_equal(target_of(other), target_of(recording));
    }
    if (!one_id && id_of_whole(recording))
        *next++ = words(c, "--recording=%s", id_of_whole(recording));
    if (!one_target && target_of(recording))
        *next = words(c, "--from=%s", target_of(recording));
    return keep(c, shell_join(argv));
}

void compose_replay_commands(Composer *c)
{
    g_autoptr(GPtrArray) commands = g_ptr_array_new();
    const char *first = NULL;

    LIST_EACH (const RecordingSummary, recording, c->findings->recordings) {
        if (!recording->experiment || recording->imported || commands->len == MOST_COMMANDS)
            continue;
        gather(c, commands, replay_command(c, recording));
        first = first ? first : recording->experiment;
    }
    if (!first)
        return;
    add_text(c, BLOCK_HEADING, "To replay this");
    add_text(c, BLOCK_CODE, "%s", join_words(c, commands, "\n", "\n"));
    add_text(c, BLOCK_REMARK,
             "For another machine, “ckx zip %s” makes an archive that “ckx unzip ckr.zip” takes in "
             "there.",
             keep(c, shell_quote(strchr(first, ':') ? strchr(first, ':') + 1 : first)));
}
