#include "report/sections/replay.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/shell.h"
#include "base/text.h"
#include "report/names.h"
#include "report/sections/conclusions.h"
#include "report/sections/restore.h"

#define LINES_SHOWN 24
#define DIFFERENCES_SHOWN 16
#define MOST_COMMANDS 12
#define LONGEST_KEY 300
#define DIGEST_SHOWN 12
#define DATE_LENGTH 10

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

static void add_means_table(Composer *c, const ReplayOf *original)
{
    const char *metric = original->metric ? original->metric : "";
    const char *unit = findings_unit(c->findings, metric);
    TextTable *table = NULL;
    guint total = 0;

    LIST_EACH (const VariantSummary, variant, c->listed) {
        double then = json_number(original->means, variant->name),
               now = summary_mean(variant, metric);
        if (isnan(then))
            continue;
        if (!total++) {
            add_text(c, BLOCK_SUBHEADING, "Mean %s, then and now", name_of(c, metric));
            table = add_table(c, NO_LIMIT);
            add_name_columns(c, table);
            add_columns(table, WORDS("then", "now"), COLUMN_NUMERIC);
        }
        if (is_full(table))
            continue;
        add_name_cells(c, table, variant);
        add_quantity(c, table, then, unit);
        add_quantity(c, table, now, unit);
    }
    if (table)
        note_left_out(c, count_rows(table), total);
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
        add_conclusion_table(c);
    if (c->detail.full)
        add_means_table(c, original);
    else if (!list_length(findings->conclusions))
        add_means_then(c, original);
    if (!c->detail.full)
        add_text(c, findings_overturned(findings) ? BLOCK_CAUTION : BLOCK_PARAGRAPH, "%s",
                 conclusions_summary(c));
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
    add_text(c, BLOCK_PARAGRAPH,
             "This page was written by ckx " PACKAGE_VERSION
             ", a free tool for performance experiments, and does not hold the "
             "record. Ask its sender for the archive that this makes, and for ckx's source if you "
             "lack it:");
    add_text(c, BLOCK_CODE, "ckx zip %s",
             keep(c, shell_quote(strchr(first, ':') ? strchr(first, ':') + 1 : first)));
    add_text(c, BLOCK_PARAGRAPH,
             "On Debian, “./quickstart” in that source builds ckx, and “ckx unzip ckr.zip” takes "
             "the archive in. Then, as on the sender's machine:");
    add_text(c, BLOCK_CODE, "%s", join_words(c, commands, "\n", "\n"));
}
