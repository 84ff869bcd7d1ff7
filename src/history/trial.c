#include "history/trial.h"

#include <math.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/text.h"
#include "base/words.h"
#include "bundle/revisions.h"
#include "history/confirmations.h"
#include "plan/override.h"
#include "run/pipeline.h"
#include "secret/secrets.h"
#include "store/git_tree.h"

/* These chose the nightly runs' revisions, rounds or verdicts. */
#define KEYS_LEFT_BEHIND                                                                           \
    WORDS("description", "rev", "revisions", "repetitions", "seed", "budget", "max_rounds", "by",  \
          "baseline", "gate", "claim", "claims", "questions", "pareto", "confirm", "only",         \
          "exclude", "fit", "scaling", "side_by_side", "same_output", "tolerance", "margin")

struct Trials {
    const Entry *experiment;
    const cJSON *overrides;
    SessionOptions options;
    GHashTable *done; /* {plan and commits: Findings}, since a suite's cases step together */
    char *recorded_in;

    const HistoryStep *step;
    cJSON *plan;
    char *folder, *project;
    const Findings *latest;
};

Trials *trials_new(const Entry *experiment, const cJSON *overrides, SessionOptions options)
{
    Trials trials = {experiment, overrides, options,
                     .done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                   (GDestroyNotify)findings_free)};
    return g_memdup2(&trials, sizeof trials);
}

static void drop_step(Trials *trials)
{
    g_clear_pointer(&trials->plan, cJSON_Delete);
    g_clear_pointer(&trials->folder, g_free);
    g_clear_pointer(&trials->project, g_free);
}

void trials_free(Trials *trials)
{
    drop_step(trials);
    g_hash_table_unref(trials->done);
    g_free(trials->recorded_in);
    g_free(trials);
}

const char *trials_project(const Trials *trials)
{
    return trials->project;
}

const char *trials_experiment(const Trials *trials)
{
    return trials->recorded_in;
}

const char *trials_build(const Trials *trials)
{
    return json_text(trials->overrides, "build");
}

const char *trials_stale_file(const Trials *trials)
{
    LIST_EACH (const FactDifference, difference, trials->step->differences) {
        const char *name = text_after(difference->key, "file ");
        LIST_EACH (const Software, software,
                   name && trials->latest ? trials->latest->software : NULL) {
            if (software->origin == ORIGIN_FILE && software->role == ROLE_PROGRAM &&
                text_equal(software->name, fs_last_part(name)))
                return name;
        }
    }
    return NULL;
}

static bool has_commit(const char *project, const char *commit)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    g_ptr_array_add(names, (void *)commit);

    g_autoptr(RevisionAnswer) answer =
        project ? git_ask_revisions("order", &(RevisionRequest){.project = project, .names = names},
                                    NULL)
                : NULL;
    return answer && list_length(answer->levels);
}

/* A clone that was made elsewhere has the recording's folder under another top. */
static char *same_folder_in(const char *project, const char *directory)
{
    for (const char *rest = directory; rest && *rest; rest = strchr(rest + 1, '/')) {
        g_autofree char *folder = fs_join(project, rest);
        if (!fs_leads_outside(rest + 1) && fs_is_dir(folder))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

static bool find_project(Trials *trials, const RecordingHeader *header, GError **err)
{
    const char *commit = trials->step->commits[1];
    g_autofree char *here = git_tree_top("."),
                    *there = header->directory || json_get(trials->plan, "program")
                                 ? revisions_project(trials->plan, trials->experiment->store,
                                                     header->directory)
                                 : NULL;

    if (has_commit(there, commit)) {
        trials->project = g_strdup(there);
        trials->folder = fs_real_path(header->directory ? header->directory : ".");
    } else if (!json_get(trials->plan, "program") && has_commit(here, commit)) {
        trials->project = g_strdup(here);
        trials->folder = same_folder_in(here, header->directory);
        trials->folder = trials->folder ? trials->folder : g_strdup(here);
    }
    trials->folder = trials->folder ? trials->folder : fs_real_path(".");
    return trials->project ||
           fail(err, "commit %.*s is in no project here; run this in a clone that has it", SHORT_ID,
                commit);
}

/* The cases of a suite are factors too, but not the plan's. */
static void keep_only_variant(cJSON *plan, const cJSON *factors)
{
    g_autoptr(cJSON) condition = cJSON_CreateObject();

    JSON_EACH (factor, factors) {
        if (json_at(plan, "vary", factor->string, NULL) ||
            (text_equal(factor->string, "cmd") && cJSON_IsArray(json_get(plan, "cmd"))))
            json_set_copy(condition, factor->string, factor);
    }
    if (json_first(condition))
        json_push(json_list_in(plan, "only"), g_steal_pointer(&condition));
}

static RecordingHeader *load_header(const Trials *trials, GError **err)
{
    const char *id = trials->step->recording;
    g_autofree char *dir = fs_join(trials->experiment->path, RECORDINGS_DIR, fs_last_part(id));
    g_autoptr(RecordingHeader) header = recording_load_header(dir, err);

    if (header && (header->imported || header->shard)) {
        error_set(err, CKX_FAILED, "its results %s, so there is no plan to run here",
                  header->imported ? "were imported" : "came from a --target");
        return NULL;
    }
    return g_steal_pointer(&header);
}

bool trials_take_step(Trials *trials, const HistoryStep *step, GError **err)
{
    drop_step(trials);
    trials->step = step;

    g_autoptr(RecordingHeader) header = load_header(trials, err);
    g_autoptr(cJSON) overrides = json_copy(trials->overrides);
    if (!header)
        return false;
    trials->plan =
        cJSON_IsObject(header->plan) ? g_steal_pointer(&header->plan) : cJSON_CreateObject();
    conceal_plan(secrets(), trials->plan);
    WORDS_EACH (key, KEYS_LEFT_BEHIND)
        json_remove(trials->plan, key);
    json_remove(json_get(trials->plan, "vary"), "rev");
    keep_only_variant(trials->plan, step->factors);
    json_set(trials->plan, "metric", json_from_words(WORDS(step->metric)));
    return plan_override(trials->plan, overrides, err) && find_project(trials, header, err);
}

/* A gate stops the rounds as soon as it can tell, and it asks whether the candidate is worse. */
static cJSON *plan_of(const Trials *trials, Trial trial, const char *baseline,
                      const char *candidate)
{
    const HistoryStep *step = trials->step;
    cJSON *plan = json_copy(trials->plan);
    double worse = step->verdict == VERDICT_BETTER ? 1 / trial.telling : trial.telling;

    json_set(json_object_in(plan, "vary"), "rev", json_from_words(WORDS(baseline, candidate)));
    json_set(plan, "by", json_from_words(WORDS("rev")));
    json_set_format(plan, "description", "Confirms a step in the %s of experiment:%s", step->metric,
                    trials->experiment->name);
    if (step->verdict == VERDICT_BETTER || step->verdict == VERDICT_WORSE)
        json_set_format(plan, "gate", "%s=%.3g", step->metric, fabs(worse - 1) * 100);
    return plan;
}

static const Comparison *comparison_in(const Findings *findings, const HistoryStep *step)
{
    LIST_EACH (const Comparison, comparison, findings ? findings->comparisons : NULL) {
        bool matches = text_equal(comparison->metric, step->metric);
        JSON_EACH (factor, step->factors)
            matches = matches && json_equal(factor, json_get(comparison->within, factor->string));
        if (matches)
            return comparison;
    }
    return NULL;
}

/* What keeps these commits from being measured is a reason. What stops the runs is an error. */
static bool measure(Trials *trials, cJSON *document, Findings **findings, char **reason,
                    GError **err)
{
    const Store *store = trials->experiment->store;
    g_autoptr(Cid) cid = confirmations_cid(trials->experiment);
    Destination destination = {cid->repo, cid->entry, NULL, NULL};
    g_autoptr(GError) failure = NULL;

    if (!destination_check(store, &destination, err))
        return false;

    Plan *plan = revisions_pin(document, store, trials->folder, false, &failure)
                     ? plan_parse(document, NULL, &failure)
                     : NULL;
    g_autoptr(Session) session =
        plan ? session_new(store, plan, trials->options, NULL, trials->folder, &failure) : NULL;
    *findings = session ? pipeline_run(session, &destination, &failure) : NULL;
    if (*findings && !trials->recorded_in)
        trials->recorded_in = g_strdup((*findings)->experiment);
    if (!failure)
        return true;
    g_clear_pointer(findings, findings_free);
    if (interrupt_signal() || tells_of_full_disk(failure->message)) {
        g_propagate_error(err, g_steal_pointer(&failure));
        return false;
    }
    *reason = g_strdup(failure->message);
    return true;
}

static Interval inverse(Interval ratio)
{
    return (Interval){1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
}

static void take_ratio(const Findings *findings, const HistoryStep *step, const char *older,
                       TrialResult *result)
{
    const Comparison *comparison = comparison_in(findings, step);

    result->verdict = comparison ? comparison->verdict : VERDICT_FAILED;
    result->confidence = comparison ? comparison->confidence : NAN;
    result->ratio = !comparison                                     ? (Interval){NAN, NAN, NAN}
                    : text_equal(comparison->baseline_level, older) ? comparison->ratio
                                                                    : inverse(comparison->ratio);
}

static char *why_no_ratio(const Findings *findings, const HistoryStep *step)
{
    const Comparison *comparison = comparison_in(findings, step);

    LIST_EACH (const VariantSummary, variant, findings->variants) {
        if (variant->reason)
            return g_strdup_printf("%s: %s", variant->name, variant->reason);
    }
    return g_strdup(comparison && comparison->reason ? comparison->reason
                                                     : "one of the commits does not report it");
}

bool trials_run(Trials *trials, Trial trial, TrialResult *result, GError **err)
{
    const HistoryStep *step = trials->step;
    g_autofree char *older = g_strndup(trial.older, SHORT_ID + 2),
                    *newer = g_strndup(trial.newer, SHORT_ID + 2),
                    *digest = hash_json(trials->plan);
    g_autofree char *key = g_strjoin(" ", digest, older, newer, trial.fresh ? "fresh" : "", NULL);

    g_clear_pointer(&result->reason, g_free);
    trials->latest = g_hash_table_lookup(trials->done, key);
    take_ratio(trials->latest, step, older, result);
    if (result->ratio.low > trial.telling || result->ratio.high < trial.telling ||
        (isnan(trial.telling) && !isnan(result->ratio.low)))
        return true;
    notice("Running %.*s against %.*s", SHORT_ID, newer, SHORT_ID, older);

    g_autoptr(cJSON) plan = step->verdict == VERDICT_BETTER ? plan_of(trials, trial, newer, older)
                                                            : plan_of(trials, trial, older, newer);
    Findings *findings = NULL;
    notice_hush(true);

    bool measured = measure(trials, plan, &findings, &result->reason, err);
    notice_hush(false);
    trials->latest = findings;
    take_ratio(findings, step, older, result);
    if (findings && isnan(result->ratio.low))
        result->reason = why_no_ratio(findings, step);
    if (findings)
        g_hash_table_insert(trials->done, g_steal_pointer(&key), findings);
    return measured;
}
