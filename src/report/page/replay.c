#include "report/page/replay.h"

#include <string.h>

#include "analysis/conclusions.h"
#include "base/shell.h"
#include "base/text.h"
#include "report/page/draft.h"
#include "report/page/names.h"
#include "report/replay_phrases.h"

#define LONGEST_TEXT 300
#define LONGEST_CLAIM 800
#define MOST_CLAIMS 20
#define MOST_COMMANDS 12
#define DIFFERENCES_IN_SIGHT 12

static const char *clipped(Draft *draft, char *text)
{
    return document_clip(draft->document, keep(draft, text), LONGEST_TEXT);
}

static void add_claim_lines(Draft *draft)
{
    g_autoptr(GPtrArray) claims = worst_outcomes_first(json_get(draft->findings, "claims"));

    if (claims->len)
        document_add(draft->document, BLOCK_HEADING, "The plan's claims");
    for (guint i = 0; i < MIN(claims->len, MOST_CLAIMS); i++) {
        bool held = text_equal(json_text(claims->pdata[i], "outcome"), "held");
        document_add(draft->document, held ? BLOCK_PARAGRAPH : BLOCK_CAUTION,
                     document_clip(draft->document, keep(draft, phrase_claim(claims->pdata[i])),
                                   LONGEST_CLAIM));
    }
    if (claims->len > MOST_CLAIMS)
        document_add(draft->document, BLOCK_REMARK,
                     words(draft, "And %u more.", claims->len - MOST_CLAIMS));
}

static void add_conclusion_sheet(Draft *draft, const GPtrArray *conclusions)
{
    Sheet *sheet = document_add_sheet(draft->document);

    sheet_add_column(sheet, "finding", false);
    sheet_add_column(sheet, "outcome", false);
    sheet_add_column(sheet, "ratio then", true);
    sheet_add_column(sheet, "ratio now", true);
    for (guint i = 0; i < conclusions->len && !sheet_is_full(sheet); i++) {
        const cJSON *conclusion = conclusions->pdata[i];
        sheet_add_text(sheet, clipped(draft, phrase_finding(draft->findings,
                                                            json_get(conclusion, "replayed"))));
        sheet_add_text(sheet, words(draft, "%s", json_text(conclusion, "outcome")));
        for (const char *const *side = WORDS("original", "replayed"); *side; side++)
            sheet_add_number(sheet, keep(draft, phrase_ratio(json_get(conclusion, *side))),
                             json_number(json_get(conclusion, *side), "ratio"));
    }
    note_rows_left_out(draft, sheet, conclusions->len);
}

static void add_difference_sheet(Draft *draft, const cJSON *differences)
{
    bool folded = json_length(differences) > DIFFERENCES_IN_SIGHT;

    document_add(draft->document, folded ? BLOCK_FOLD : BLOCK_SUBHEADING,
                 "What differs from the original");

    Sheet *sheet = document_add_sheet(draft->document);
    for (const char *const *heading = WORDS("what", "then", "now"); *heading; heading++)
        sheet_add_column(sheet, *heading, false);
    for (const cJSON *one = json_first(differences); one && !sheet_is_full(sheet);
         one = one->next) {
        sheet_add_text(sheet, clipped(draft, g_strdup(json_text(one, "key"))));
        sheet_add_text(sheet, clipped(draft, phrase_fact(one, "original")));
        sheet_add_text(sheet, clipped(draft, phrase_fact(one, "replayed")));
    }
    note_rows_left_out(draft, sheet, json_length(differences));
    if (folded)
        document_add(draft->document, BLOCK_FOLD_END, NULL);
}

/* With no ratio to carry over, the figures themselves are all that can be shown. */
static void add_means_then(Draft *draft, const cJSON *link)
{
    const char *metric = json_text_or(link, "metric", "");

    for (guint i = 0; i < MIN(draft->variants->len, MOST_CLAIMS); i++) {
        const cJSON *variant = draft->variants->pdata[i];
        double then = json_number(json_get(link, "means"), json_text(variant, "name")),
               now = json_number(variant_metric(variant, metric), "mean");
        if (!isnan(then) && !isnan(now))
            document_add(draft->document, BLOCK_PARAGRAPH,
                         words(draft, "The mean %s of %s was %s, and is %s.",
                               name_of(draft, metric), variant_label(draft, variant),
                               quantity_of(draft, then, metric), quantity_of(draft, now, metric)));
    }
}

void add_replay_outcomes(Draft *draft)
{
    const cJSON *findings = draft->findings, *differences = json_get(findings, "differences");
    g_autoptr(GPtrArray) conclusions = worst_outcomes_first(json_get(findings, "conclusions"));

    add_claim_lines(draft);
    if (!json_get(findings, "replay_of"))
        return;
    document_add(draft->document, BLOCK_HEADING, "Did the conclusions hold?");
    document_add(
        draft->document, overturned_conclusion(findings) ? BLOCK_CAUTION : BLOCK_PARAGRAPH,
        words(draft, "%s %s%s", clipped(draft, phrase_original(findings)),
              keep(draft, phrase_conclusions(findings)),
              json_first(differences) ? "" : " The machine and the software are the same."));
    if (json_yes(json_get(findings, "replay_of"), "outputs_checked"))
        document_add(draft->document, BLOCK_PARAGRAPH, OUTPUTS_AS_RECORDED);
    if (conclusions->len)
        add_conclusion_sheet(draft, conclusions);
    else
        add_means_then(draft, json_get(findings, "replay_of"));
    if (json_first(differences))
        add_difference_sheet(draft, differences);
}

/* A plan that was divided between machines has a recording for each share. */
static const char *sitting_of(const cJSON *recording)
{
    return json_text_or(json_get(recording, "share"), "of", json_text(recording, "id"));
}

static const char *target_of(const cJSON *recording)
{
    return json_text(json_get(recording, "share"), "target");
}

static char *replay_command(const Draft *draft, const cJSON *recording)
{
    const char *cid = json_text(recording, "experiment");
    bool one_sitting = !json_get(draft->findings, "selection"), one_target = one_sitting;

    JSON_EACH (other, json_get(draft->findings, "recordings")) {
        if (!text_equal(json_text(other, "experiment"), cid))
            continue;
        one_sitting &= text_equal(sitting_of(other), sitting_of(recording));
        one_target &= text_equal(target_of(other), target_of(recording));
    }

    g_autofree char *which = g_strconcat("--recording=", sitting_of(recording), NULL);
    g_autofree char *from = g_strconcat("--from=", target_of(recording), NULL);
    const char *argv[6] = {"ckx", "replay", cid}, **next = argv + 3;
    if (!one_sitting)
        *next++ = which;
    if (!one_target && target_of(recording))
        *next = from;
    return shell_join(argv);
}

void add_replay_commands(Draft *draft)
{
    g_autoptr(cJSON) commands = cJSON_CreateArray();
    const char *first = NULL;

    JSON_EACH (recording, json_get(draft->findings, "recordings")) {
        const char *cid = json_text(recording, "experiment");
        if (!cid || json_get(recording, "imported") || json_length(commands) == MOST_COMMANDS)
            continue;

        g_autofree char *line = replay_command(draft, recording);
        json_push_unique(commands, line);
        first = first ? first : cid;
    }
    if (!first)
        return;

    g_autofree char *name = shell_quote(strchr(first, ':') ? strchr(first, ':') + 1 : first);
    document_add(draft->document, BLOCK_HEADING, "To replay this");
    document_add(draft->document, BLOCK_CODE, keep(draft, json_join(commands, "\n")));
    document_add(
        draft->document, BLOCK_REMARK,
        words(draft,
              "For another machine, “ckx zip %s” makes an archive that “ckx unzip ckr.zip” "
              "takes in there.",
              name));
}
