#include "run/pipeline.h"

#include "analysis/analyse.h"
#include "analysis/cases.h"
#include "base/fs.h"
#include "base/notice.h"
#include "bundle/stored.h"
#include "machine/machine.h"
#include "plan/probe.h"
#include "record/point_files.h"
#include "record/recording_draft.h"
#include "record/traces.h"
#include "run/builds.h"
#include "run/duet.h"
#include "run/layouts.h"
#include "run/provenance.h"
#include "run/rounds.h"
#include "secret/secrets.h"
#include "stats/verdict.h"
#include "table/facts.h"

/* One variant of such a plan is a replay's, and is held to the recorded output. */
static bool has_variety(const Plan *plan)
{
    LIST_EACH (const Factor, factor, plan->exclude ? NULL : plan->vary) {
        if (list_length(factor->levels) > 1)
            return true;
    }
    return false;
}

Question *pipeline_question(const Plan *plan, const Table *table, GError **err)
{
    g_autoptr(Question) question = question_new(table, NULL, err);

    if (!question)
        return NULL;

    const char *comparing = plan->gate   ? "gate"
                            : plan->duet ? "duet"
                            : plan->same_output_asked && plan->same_output && !has_variety(plan)
                                ? "same_output"
                            : *plan->same_arrays && !has_variety(plan) ? "same_arrays"
                                                                       : NULL;
    if (comparing && !question->factor) {
        error_set(err, CKX_USAGE, "--%s needs variants to compare: give --vary, or a second --cmd",
                  comparing);
        return NULL;
    }
    return question_check_directions(question, false, err) &&
                   (!plan->duet || duet_check(table, question, err))
               ? g_steal_pointer(&question)
               : NULL;
}

bool pipeline_check_machine(const Plan *plan, GError **err)
{
    return (!plan->pinned || machine_allows_cpus(plan->cpus, LAUNCH_MAX_CPUS, err)) &&
           probe_check_machine(plan->probe, err);
}

const StructType outline_type =
    STRUCT_TYPE(Outline, {FIELD(Outline, plan)}, {FIELD_LIST(Outline, variants, description_type)},
                {FIELD(Outline, warmup)}, {FIELD(Outline, repetitions), .omit = true},
                {FIELD(Outline, max_rounds), .omit = true}, {FIELD(Outline, budget), .omit = true});

/* It checks all that can be checked before anything is built. */
Outline *pipeline_outline(const Session *session, GError **err)
{
    const Plan *plan = session->plan;
    g_autoptr(Outline) outline = outline_new();
    g_autoptr(Table) table = table_new();
    RecordingHeader *header = header_new();

    *outline = (Outline){json_copy(plan->document),
                         NULL,
                         plan->warmup,
                         plan->repetitions,
                         plan->repetitions ? 0 : plan->last_round,
                         plan->repetitions ? NAN : plan->budget};
    LIST_EACH (Workload, workload, session->workloads)
        list_add(&outline->variants, describe_workload(workload));
    header->plan = json_copy(plan->document);
    header->variants = list_copy(&description_type, outline->variants);
    table_take_recording(table, NULL, header);

    g_autoptr(Question) question = pipeline_question(plan, table, err);
    if (!question ||
        (session->role.picks_winner && !question_check_directions(question, true, err)))
        return NULL;
    return pipeline_check_machine(plan, err) ? g_steal_pointer(&outline) : NULL;
}

/* Takes the header, and makes the runs that `dir` lacks. With no experiment, nothing is stored. */
static Findings *measure(Session *session, RecordingHeader *header, Entry *experiment,
                         const char *dir, GError **err)
{
    g_autoptr(Table) table = table_new();
    g_autofree char *cid = experiment ? entry_cid(experiment) : NULL;
    JournalTarget target = journal_target_of(table, cid, header);

    table_recording(table, 0)->entry_dir =
        g_strdup(experiment ? experiment->path : session->work_dir);
    if (experiment && !journal_each(dir, journal_add_run, &target, err))
        return NULL;

    g_autoptr(Question) question = question_new(table, NULL, err);
    g_autoptr(Journal) journal = question && experiment ? journal_open(dir, err) : NULL;
    if (!question || (experiment && !journal))
        return NULL;
    session->keep_work_dir = experiment != NULL; /* a resumed variant needs its state */

    RoundsRequest request = {session,
                             &target,
                             question,
                             journal,
                             .entry_dir = experiment ? experiment->path : NULL,
                             .experiment = experiment};
    const RecordingOutcome *outcome = table_recording(table, 0)->outcome =
        rounds_run(&request, err);
    GError **unless_failed = outcome ? err : NULL;
    traces_fill_zeros(table);

    /* The outcome goes last: until it is there, `resume` will derive the points again. */
    bool closed = !journal || (journal_sync(journal, unless_failed) &&
                               points_derive(experiment->path, dir, &target, unless_failed) &&
                               (!outcome || recording_write_outcome(dir, outcome, err)));
    table_split_cases(table, NULL, false);

    /* The runs have told their units and their cases by now. */
    g_autoptr(Question) informed = question_new(table, NULL, NULL);
    if (outcome && closed) {
        session->keep_work_dir = false;
        if (outcome->refusal)
            error_set(err, CKX_FAILED, "%s", outcome->refusal);
        else
            question_check_metrics(informed ? informed : question, table, err);
    }
    return analyse(table, informed ? informed : question);
}

/* It stays set until the session ends. If it cannot be, `not_applied` gets the reason. */
static void set_governor(Session *session, const char *kind, const char *wanted, cJSON *not_applied)
{
    g_autofree char *key = g_strconcat(kind, "_freq", NULL);
    g_autoptr(GError) refusal = NULL;

    if (wanted && !governors_set(session->governors, kind, wanted, &refusal)) {
        warn("--%s=%s was not applied: %s", key, wanted, refusal->message);
        json_set_text(not_applied, key, refusal->message);
    }
}

RecordingHeader *pipeline_begin(Session *session, GError **err)
{
    const Plan *plan = session->plan;
    g_autoptr(cJSON) not_applied = cJSON_CreateObject();
    int seed = plan->seed == PLAN_NO_SEED ? g_random_int_range(0, G_MAXINT) : plan->seed,
        looks[MAX_LOOKS];

    if (!layouts_open(session, seed, err))
        return NULL;
    set_governor(session, "cpu", plan->cpu_freq, not_applied);
    set_governor(session, "gpu", plan->gpu_freq, not_applied);

    RecordingHeader *header = describe_recording(
        session, seed, plan->repetitions ? 1 : plan_looks(plan->max_rounds, looks), err);

    if (header)
        header->not_applied = g_steal_pointer(&not_applied);
    return header;
}

Findings *pipeline_run(Session *session, const Destination *destination, GError **err)
{
    g_autoptr(Outline) checked = pipeline_outline(session, err);

    if (!checked || !session_build(session, err))
        return NULL;

    g_autoptr(RecordingHeader) header = pipeline_begin(session, err);
    g_autoptr(RecordingDraft) record =
        header && destination ? recording_draft_open(session->store, destination, header, err)
                              : NULL;
    if (!header ||
        (destination && !(record && bundle_keep(session_bundle(session), record->experiment, err) &&
                          recording_draft_publish(record, err))))
        return NULL;
    return measure(session, g_steal_pointer(&header), record ? record->experiment : NULL,
                   record ? record->dir : NULL, err);
}

/* A recording that is running holds the lock on its folder. */
static char *claim_unfinished(const Entry *experiment, Fd *lock, GError **err)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);
    g_autofree char *cid = entry_cid(experiment);
    bool running = false;

    for (guint i = dirs->len; i-- > 0;) {
        if (recording_is_finished(dirs->pdata[i]))
            continue;
        *lock = fs_try_lock(dirs->pdata[i]);
        if (*lock >= 0)
            return g_strdup(dirs->pdata[i]);
        running = true;
    }
    error_set(err, CKX_FAILED,
              running ? "%s is still being recorded by another ckx" : "%s has nothing to resume",
              cid);
    return NULL;
}

static Session *reopen(const Entry *experiment, const RecordingHeader *header,
                       SessionOptions options, const char *id, GError **err)
{
    if (recording_is_from_bundle(header)) {
        g_autoptr(Bundle) bundle = bundle_from_header(experiment, header, err);
        Session *session =
            bundle ? session_from_bundle(bundle, experiment->store, options, id, err) : NULL;
        if (session)
            session->gathered = g_steal_pointer(&bundle);
        return session;
    }

    g_autofree char *cid = entry_cid(experiment);
    Plan *plan = plan_parse(header->plan, cid, err);
    return plan ? session_new(experiment->store, plan, options, id, header->directory, err) : NULL;
}

/* An older header has its secrets themselves, which then need not be supplied. */
static bool require_named_secrets(RecordingHeader *header, GError **err)
{
    g_autoptr(cJSON) names = cJSON_CreateObject();

    LIST_EACH (const VariantDescription, variant, header->variants)
        placeholders_list_json(variant->named_variables, names);
    if (!secrets_require(names, err))
        return false;
    conceal_struct(&header_type, header);
    return true;
}

Findings *pipeline_complete(Entry *experiment, SessionOptions options, GError **err)
{
    g_auto(Fd) lock = -1;
    g_autofree char *dir = claim_unfinished(experiment, &lock, err), *cid = entry_cid(experiment);
    g_autoptr(RecordingHeader) header = dir ? recording_load_header(dir, err) : NULL;

    if (header && header->shard) {
        error_set(err, CKX_FAILED, "%s was sent to its targets from another home; resume it there",
                  cid);
        return NULL;
    }
    if (!header || !entry_check_trust(experiment, options.consent, err) ||
        !repo_ready_for_writing(experiment->repo, err) || !require_named_secrets(header, err))
        return NULL;

    g_autofree char *id = g_path_get_basename(dir);
    g_autoptr(Session) session = reopen(experiment, header, options, id, err);
    if (!session)
        return NULL;
    /* The rounds that are left have the layouts that they would have had. */
    session->plan->seed = MAX(header->seed, 0);
    session->plan->layouts = header->layouts ? session->plan->layouts : 1;
    if (!fs_is_dir(session->work_dir))
        warn("the variants' folders are gone from the cache, so whatever warm-ups left there is "
             "lost");

    g_autoptr(RecordingHeader) now =
        session_build(session, err) ? pipeline_begin(session, err) : NULL;
    return now && facts_check_resume(header, now, options.forced, err)
               ? measure(session, g_steal_pointer(&header), experiment, dir, err)
               : NULL;
}
