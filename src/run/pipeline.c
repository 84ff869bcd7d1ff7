#include "run/pipeline.h"

#include "analysis/analysis.h"
#include "analysis/summary.h"
#include "base/fs.h"
#include "base/notice.h"
#include "base/text.h"
#include "bundle/stored.h"
#include "machine/machine.h"
#include "plan/probe.h"
#include "record/point_files.h"
#include "record/recording_draft.h"
#include "record/traces.h"
#include "run/builds.h"
#include "run/provenance.h"
#include "run/rounds.h"
#include "secret/secrets.h"
#include "secret/structs.h"
#include "stats/verdict.h"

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

    const char *comparing = plan->gate ? "gate"
                            : plan->same_output_asked && plan->same_output && !has_variety(plan)
                                ? "same_output"
                                : NULL;
    if (comparing && !json_first(question->by)) {
        error_set(err, CKX_USAGE, "--%s needs variants to compare: give --vary, or a second --cmd",
                  comparing);
        return NULL;
    }
    return question_check_directions(question, false, err) ? g_steal_pointer(&question) : NULL;
}

bool pipeline_check_machine(const Plan *plan, GError **err)
{
    return (!plan->pinned || machine_allows_cpus(plan->cpus, LAUNCH_MAX_CPUS, err)) &&
           probe_check_machine(plan->probe, err);
}

/* All that can be checked before anything is built. */
static bool check_plan(const Session *session, GError **err)
{
    g_autoptr(Table) table = table_new();
    RecordingHeader *header = header_new();

    header->plan = json_copy(session->plan->document);
    LIST_EACH (Workload, workload, session->workloads)
        list_add(&header->variants, describe_workload(workload));
    table_take_recording(table, NULL, header);

    g_autoptr(Question) question = pipeline_question(session->plan, table, err);
    return question &&
           (!session->role.picks_winner || question_check_directions(question, true, err)) &&
           pipeline_check_machine(session->plan, err);
}

const StructType outline_type =
    STRUCT_TYPE(Outline, {FIELD(Outline, plan)}, {FIELD_LIST(Outline, variants, description_type)},
                {FIELD(Outline, warmup)}, {FIELD(Outline, repetitions), .omit = true},
                {FIELD(Outline, max_rounds), .omit = true}, {FIELD(Outline, budget), .omit = true});

Outline *pipeline_outline(const Session *session, GError **err)
{
    const Plan *plan = session->plan;

    if (!check_plan(session, err))
        return NULL;

    Outline *outline = outline_new();
    outline->plan = json_copy(plan->document);
    LIST_EACH (Workload, workload, session->workloads)
        list_add(&outline->variants, describe_workload(workload));
    outline->warmup = plan->warmup;
    outline->repetitions = plan->repetitions;
    if (!plan->repetitions) {
        outline->max_rounds = plan->max_rounds;
        outline->budget = plan->budget;
    }
    return outline;
}

typedef struct {
    Entry *experiment; /* borrowed; NULL if nothing is stored */
    const char *dir;
} Place;

/* The outcome goes last: until it is there, `resume` will derive the points again. */
static bool close_record(Place place, Journal *journal, const JournalTarget *target,
                         const RecordingOutcome *outcome, GError **err)
{
    return journal_sync(journal, err) &&
           points_derive(place.experiment->path, place.dir, target, err) &&
           (!outcome || recording_write_outcome(place.dir, outcome, err));
}

static cJSON *measure(Session *session, Place place, JournalTarget *target, GError **err)
{
    g_autoptr(Question) question = question_new(target->table, NULL, err);
    g_autoptr(Journal) journal = question && place.experiment ? journal_open(place.dir, err) : NULL;
    Recording *recording = target->table->recordings->pdata[0];

    if (!question || (place.experiment && !journal))
        return NULL;
    session->keep_work_dir = place.dir != NULL; /* a resumed variant needs its state */
    recording->ending =
        rounds_run(&(RoundsRequest){.session = session,
                                    .target = target,
                                    .question = question,
                                    .journal = journal,
                                    .entry_dir = place.experiment ? place.experiment->path : NULL},
                   err);
    recording->outcome = recording_outcome_json(recording->ending);
    traces_fill_zeros(target->table);

    bool whole = recording->ending != NULL;
    if (journal && !close_record(place, journal, target, recording->ending, whole ? err : NULL))
        whole = false;
    if (whole) {
        session->keep_work_dir = false;
        question_check_metrics(question, target->table, err);
    }

    /* The runs have told their units by now. */
    g_autoptr(Question) informed = question_new(target->table, NULL, NULL);
    return analyse(target->table, informed ? informed : question);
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

    set_governor(session, "cpu", plan->cpu_freq, not_applied);
    set_governor(session, "gpu", plan->gpu_freq, not_applied);

    RecordingHeader *header = describe_recording(
        session, seed, plan->repetitions ? 1 : plan_looks(plan->max_rounds, looks), err);

    if (header)
        header->not_applied = g_steal_pointer(&not_applied);
    return header;
}

cJSON *pipeline_benchmark(Session *session, const Destination *destination, GError **err)
{
    if (!check_plan(session, err) || !session_build(session, err))
        return NULL;

    g_autoptr(RecordingHeader) header = pipeline_begin(session, err);
    g_autoptr(RecordingDraft) record =
        header && destination ? recording_draft_open(session->store, destination, header, err)
                              : NULL;
    if (!header ||
        (destination && !(record && bundle_keep(session_bundle(session), record->experiment, err) &&
                          recording_draft_publish(record, err))))
        return NULL;

    Entry *experiment = record ? record->experiment : NULL;
    const char *dir = record ? record->dir : NULL;
    g_autoptr(Table) table = table_new();
    g_autofree char *cid = experiment ? entry_cid(experiment) : NULL;
    JournalTarget target = journal_target_of(table, cid, g_steal_pointer(&header));
    return measure(session, (Place){experiment, dir}, &target, err);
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

cJSON *pipeline_resume(Entry *experiment, SessionOptions options, GError **err)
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
        !repo_ready_for_writing(experiment->repo, err))
        return NULL;

    if (!require_named_secrets(header, err))
        return NULL;

    g_autofree char *id = g_path_get_basename(dir);
    g_autoptr(Session) session = reopen(experiment, header, options, id, err);
    if (!session)
        return NULL;
    if (!fs_is_dir(session->work_dir))
        warn("the variants' folders are gone from the cache, so whatever warm-ups left there is "
             "lost");

    g_autoptr(RecordingHeader) now =
        session_build(session, err) ? pipeline_begin(session, err) : NULL;
    if (!now || !facts_check_resume(header, now, options.forced, err))
        return NULL;

    g_autoptr(Table) table = table_new();
    JournalTarget target = journal_target_of(table, cid, g_steal_pointer(&header));
    return journal_each(dir, journal_add_run, &target, err)
               ? measure(session, (Place){experiment, dir}, &target, err)
               : NULL;
}
