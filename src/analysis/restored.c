#include "analysis/restored.h"

#include <string.h>

#include "analysis/causes.h"
#include "analysis/values.h"
#include "base/hash.h"
#include "base/shell_syntax.h"
#include "base/words.h"

static char *version_of(const Software *software)
{
    return software
               ? g_strjoin(" ", software->version ? software->version : "", software->build, NULL)
               : NULL;
}

static bool is_same(const Software *a, const Software *b)
{
    return text_equal(a->version, b->version) && text_equal(a->build, b->build);
}

/* The same package if it is there, or else another version of it; or NULL. */
static const Software *counterpart(const Usage *usage, const Software *software)
{
    const Software *found = NULL;

    LIST_EACH (const Software, other, usage->software) {
        if (other->origin == software->origin && text_equal(other->name, software->name) &&
            (!found || is_same(other, software)))
            found = other;
    }
    return found;
}

static void add_change(GPtrArray **changes, const Software *recorded, const Software *ran)
{
    const Software *either = recorded ? recorded : ran;
    g_autoptr(SoftwareChange) change = software_change_new();

    *change = (SoftwareChange){g_strdup(either->name ? either->name : ""), version_of(recorded),
                               version_of(ran), either->origin};
    LIST_EACH (const SoftwareChange, known, *changes) {
        if (text_equal(known->name, change->name) && text_equal(known->ran, change->ran) &&
            text_equal(known->recorded, change->recorded))
            return;
    }
    list_add(changes, g_steal_pointer(&change));
}

/* A file that was edited in an environment, or added to it, is named from its prefix. */
static bool is_in_environment(const Software *software)
{
    return software->origin == ORIGIN_FILE && software->name && !strchr("/~", *software->name) &&
           strchr(software->name, '/');
}

static RanOn gravity_of(const Software *software)
{
    return software->origin == ORIGIN_CONDA || software->origin == ORIGIN_PIP ||
                   is_in_environment(software)
               ? RAN_ON_OTHER
               : RAN_ON_OTHER_SYSTEM;
}

/* Sets *restorable if one of the recorded packages that differ could be installed again. */
static RanOn compare(const Usage *recorded, const Usage *ran, GPtrArray **changes, bool *restorable)
{
    RanOn outcome = RAN_ON_RECORDED;

    LIST_EACH (const Software, software, recorded->software) {
        const Software *now = counterpart(ran, software);
        if (now ? is_same(now, software) : ran->unseen != NULL)
            continue;
        add_change(changes, software, now);
        outcome = MAX(outcome, gravity_of(software));
        *restorable = *restorable || usage_pin(recorded, software);
    }
    LIST_EACH (const Software, software, recorded->unseen ? NULL : ran->software) {
        if (counterpart(recorded, software))
            continue;
        add_change(changes, NULL, software);
        /* A machine may well load more of the same environment, as for another CPU. */
        outcome =
            MAX(outcome, usage_pin(recorded, software) ? RAN_ON_RECORDED : gravity_of(software));
    }
    return outcome;
}

static void check_variant(RestoreResult *result, const Usage *recorded, const Usage *ran)
{
    const char *unseen = !recorded          ? "the record does not say what its runs used"
                         : !ran             ? "no run was observed"
                         : recorded->unseen ? recorded->unseen
                                            : ran->unseen;
    bool restorable = false;
    RanOn outcome =
        recorded && ran ? compare(recorded, ran, &result->differs, &restorable) : RAN_ON_UNKNOWN;

    result->ran_on = MAX(result->ran_on, MAX(outcome, unseen ? RAN_ON_UNKNOWN : RAN_ON_RECORDED));
    result->offered = result->offered || (restorable && result->mode == RESTORE_NO);
    if (!result->unseen)
        result->unseen = g_strdup(unseen);
}

static bool is_debian_word(const char *text)
{
    return text && g_regex_match_simple("^[a-z0-9][A-Za-z0-9.+:~-]*\\z", text, G_REGEX_RAW, 0);
}

static char *apt_command(const GPtrArray *changes)
{
    g_auto(GStrv) words = NULL;

    LIST_EACH (const SoftwareChange, change, changes) {
        if (change->origin != ORIGIN_DPKG || !is_debian_word(change->name) ||
            !is_debian_word(change->recorded))
            continue;

        g_autofree char *package = g_strconcat(change->name, "=", change->recorded, NULL);
        words_merge(&words, WORDS("sudo", "apt", "install", package));
    }
    return words ? shell_join(AS_WORDS(words)) : NULL;
}

/* The levels of `software` are innermost, so each variant's twin is the next. */
static void compare_levels(RestoreResult *result, const Table *table)
{
    const Usage *recorded = NULL;
    bool restorable = false;

    LIST_EACH (const TableVariant, variant, table->variants) {
        const Usage *usage = variant->description->usage;
        bool local = text_equal(json_text(variant->factors, SOFTWARE_FACTOR), LEVEL_LOCAL);
        if (local && recorded && usage)
            compare(recorded, usage, &result->local, &restorable);
        recorded = local ? NULL : usage;
    }
}

/* A script that only got the environment's new path is still the recorded one. */
static void drop_rewritten(GPtrArray *differences, const cJSON *rewritten)
{
    for (guint i = list_length(differences); i-- > 0;) {
        const ReplayDifference *difference = differences->pdata[i];
        g_auto(GStrv) values = text_split(difference->replayed, ";");
        bool same = difference->original && is_sha256(difference->original) && *values;
        WORDS_EACH (value, values)
            same = same && text_equal(json_text_or(rewritten, value, value), difference->original);
        if (same)
            replay_difference_free(g_ptr_array_steal_index(differences, i));
    }
}

/* The level `recorded` has the original's values too, which are no difference. */
static void drop_repeated(const GPtrArray *differences)
{
    LIST_EACH (ReplayDifference, difference, differences) {
        const char *rest =
            difference->original
                ? text_after(text_after(difference->replayed, difference->original), "; ")
                : NULL;
        if (rest)
            memmove(difference->replayed, rest, strlen(rest) + 1);
    }
}

void add_restore(Findings *findings, const Table *table, const Question *question)
{
    const cJSON *stored = json_get(table_recording(table, 0)->header->bundle, "restore");

    if (!findings->replay_of || !stored)
        return;

    g_autoptr(Restoration) restoration = restoration_read(stored);
    RestoreResult *result = findings->restore = restore_result_new();
    guint checked = 0;
    result->mode = restoration->mode;
    LIST_EACH (const TableVariant, variant, table->variants) {
        if (variant_status(variant, NULL) == ROW_UNAVAILABLE ||
            (result->mode != RESTORE_NO && !restoration_applies(restoration, variant->factors)))
            continue;
        check_variant(result, restoration_usage(restoration, variant->name),
                      variant->description->usage);
        checked++;
    }
    if (!checked)
        check_variant(result, &(Usage){0}, NULL);
    result->apt = apt_command(result->differs);
    drop_rewritten(findings->differences, restoration->rewritten);
    if (result->mode != RESTORE_BOTH)
        return;
    drop_repeated(findings->differences);
    compare_levels(result, table);
    add_causes(findings, restoration, question);
}
