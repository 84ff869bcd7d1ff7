#include "search/search.h"

#include "analysis/analyse.h"
#include "analysis/values.h"
#include "base/fs_draft.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/text.h"
#include "plan/space.h"
#include "record/origin.h"
#include "search/next_stage.h"
#include "search/screen.h"
#include "store/lookup.h"

typedef struct {
    const Store *store;
    SessionOptions options;
    const char *caller_dir;
    const Destination *destination; /* until there is an entry */
    Entry *experiment;
    SearchHistory history;
    Scratch *claim; /* locked, since between stages no recording is */
    Fd lock;
} Search;

static Search search_new(const Store *store, SessionOptions options)
{
    return (Search){.store = store,
                    .options = options,
                    .history = {.table = table_new(), .stages = g_ptr_array_new()},
                    .lock = -1};
}

static void search_clear(Search *search)
{
    g_clear_pointer(&search->experiment, entry_free);
    cJSON_Delete(search->history.document);
    plan_free(search->history.plan);
    cJSON_Delete(search->history.space);
    g_clear_pointer(&search->history.question, question_free);
    g_ptr_array_unref(search->history.stages);
    table_free(search->history.table);
    g_clear_pointer(&search->claim, scratch_free);
    fd_close(search->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static bool claim(Search *search, const char *first_id, GError **err)
{
    g_autofree char *name = g_strconcat(first_id, ".search", NULL), *dir = recording_work_dir(name);

    if (!fs_make_dirs(dir, err))
        return false;
    search->lock = fs_try_lock(dir);
    if (search->lock < 0)
        return fail(err, "the search is still being recorded by another ckx");
    search->claim = g_steal_pointer(&dir);
    return true;
}

/* Reads the recordings that it has not read yet. */
static bool catch_up(Search *search, GError **err)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(search->experiment);
    g_autofree char *cid = entry_cid(search->experiment);

    for (guint i = search->history.table->recordings->len; i < dirs->len; i++) {
        if (!recording_read(search->history.table, cid, dirs->pdata[i], err))
            return false;
    }
    g_ptr_array_unref(search->history.stages);
    search->history.stages = table_stages(search->history.table);
    if (!search->history.stages->len || search->history.stages->len != dirs->len)
        return fail(err, "%s now holds other recordings than the stages of its search", cid);
    if (!search->history.question)
        search->history.question = question_new(search->history.table, NULL, err);
    return search->history.question != NULL;
}

static bool stages_are_over(const GPtrArray *stages)
{
    const SearchStage *last = stages->len ? stages->pdata[stages->len - 1] : NULL;
    return last && last->recording->outcome &&
           (last->kind == STAGE_CONFIRM || stages_fault(stages));
}

static void announce(const Search *search, const Proposal *proposal)
{
    int count = (int)list_length(proposal->candidates) - 1, before = 0;

    LIST_EACH (const SearchStage, stage, search->history.stages)
        before += stage->kind == STAGE_SAMPLE ? (int)stage->variants->len - 1 : 0;
    if (proposal->stage->kind == STAGE_BASELINE)
        notice("Checking the baseline");
    else if (proposal->stage->kind == STAGE_SAMPLE)
        notice("Trying samples %d to %d", before + 1, before + count);
    else if (proposal->stage->kind == STAGE_FINAL)
        notice("Taking a closer look at the best %d", count);
    else if (proposal->stage->kind == STAGE_ABLATE)
        notice("Finding which of %d flags matter", count - 1);
    else if (proposal->stage->kind == STAGE_CONFIRM)
        notice("Confirming in fresh rounds");
}

static Session *open_stage(const Search *search, const Proposal *proposal, GError **err)
{
    Plan *plan = plan_parse(proposal->plan, NULL, err);
    Session *session =
        plan ? session_new(search->store, plan, search->options, NULL, search->caller_dir, err)
             : NULL;

    if (session)
        session->role = (SessionRole){.stage_info = proposal->stage,
                                      .picks_winner = true,
                                      .follows_another = search->history.stages->len > 0,
                                      .discards_twins = proposal->stage->kind != STAGE_SWEEP};
    return session;
}

/* The pipeline makes the entry, once the first stage has passed every check. */
static bool record_stage(Search *search, Session *session, GError **err)
{
    const Entry *entry = search->experiment;
    Destination same = {entry ? entry->repo->name : NULL, entry ? entry->name : NULL, NULL,
                        WORDS(NULL)};
    g_autoptr(GError) cut_short = NULL;
    g_autoptr(Findings) findings =
        pipeline_run(session, entry ? &same : search->destination, &cut_short);

    if (findings && !entry)
        search->experiment = store_find_in(search->store, "experiment", findings->experiment,
                                           cut_short ? NULL : err);
    if (!cut_short)
        return search->experiment != NULL;
    g_propagate_error(err, g_steal_pointer(&cut_short));
    return false;
}

static bool run_stage(Search *search, GError **err)
{
    g_auto(Proposal) proposal = propose(&search->history);
    g_autoptr(Session) session = open_stage(search, &proposal, err);

    if (!session || (!search->claim && !claim(search, session->id, err)))
        return false;
    announce(search, &proposal);
    /* A line for each of hundreds of builds would bury the rest. */
    notice_hush(search->history.space != NULL);

    bool recorded =
        (!search->history.space || screen_candidates(session, &search->history, &proposal, err)) &&
        record_stage(search, session, err);
    notice_hush(false);
    if (!recorded || !catch_up(search, err))
        return false;
    if (proposal.stage->kind == STAGE_BASELINE && !stages_fault(search->history.stages))
        screen_tell_checks(session);
    return true;
}

/* A search expects some of its samples to fail. The variants of a sweep were all asked for. */
static bool check_runs(const Search *search, GError **err)
{
    const SearchStage *first = history_first(&search->history);
    const Row *fault = stages_fault(search->history.stages);

    if (fault && fault->status == ROW_WRONG_OUTPUT)
        return fail(err, "the baseline's output differs from run to run, so it cannot show which "
                         "builds are wrong; give --tolerance=X, or --same_output=no");
    if (fault)
        return fail(err, "the baseline cannot be run: %s", fault->reason ? fault->reason : "");
    for (guint i = 0; first->kind == STAGE_SWEEP && i < first->variants->len; i++) {
        const TableVariant *variant = first->variants->pdata[i];
        const char *reason = NULL;
        if (variant_status(variant, &reason) > ROW_UNAVAILABLE)
            return fail(err, "%s: %s", variant->name, reason ? reason : "failed");
    }
    return true;
}

/* Read back from the entry, so that they are what `show` will give. */
static Findings *findings_so_far(Entry *experiment, GError **err)
{
    g_autoptr(Table) table = experiment ? experiment_read(experiment, NULL, err) : NULL;
    g_autoptr(Question) question = table ? question_new(table, NULL, err) : NULL;
    return question ? analyse(table, question) : NULL;
}

static Findings *carry_on(Search *search, GError **err)
{
    bool good = true;

    while (good && !stages_are_over(search->history.stages))
        good = interrupt_check(err) && run_stage(search, err);
    good = good && check_runs(search, err);
    return findings_so_far(search->experiment, good ? err : NULL);
}

static void list_spaces(const Store *store, GError **err)
{
    g_autoptr(Cid) cid = cid_new("default", "compiler", NULL);
    g_autoptr(GPtrArray) entries = store_list(store, cid, NULL);

    error_append(err, "\nA flag starts with a dash or holds a =. The built-in spaces are:");
    LIST_EACH (const Entry, entry, entries)
        error_append(err, " %s", entry->name);
}

/* Flags can load a plug-in into the compiler, so they need the same consent as a script. */
static cJSON *look_up_space(const char *name, void *data, GError **err)
{
    const Session *session = data;
    g_autoptr(Entry) entry = store_find_in(session->store, "compiler", name, err);

    if (!entry)
        list_spaces(session->store, err);
    if (!entry || !entry_meta(entry, err) ||
        (!session->options.dry_run && !entry_check_trust(entry, session->options.consent, err)))
        return NULL;

    g_autoptr(cJSON) description = entry_read_extra(entry, "desc.json");
    const cJSON *own = json_get(entry->meta, "search"),
                *ck = json_get(description, "all_compiler_flags_desc");
    if (own ? cJSON_IsArray(own) || cJSON_IsString(own) : cJSON_IsObject(ck))
        return json_copy(own ? own : ck);
    error_set(err, CKX_FAILED,
              "compiler:%s has neither a \"search\" list in its meta.json nor a readable "
              "\"all_compiler_flags_desc\" in its desc.json",
              entry->name);
    return NULL;
}

static bool take_plan(Search *search, const Session *whole, GError **err)
{
    SearchHistory *history = &search->history;

    search->caller_dir = whole->caller_dir;
    history->document = json_copy(whole->plan->document);
    /* So that a resumed search draws the same samples. */
    if (whole->plan->seed == PLAN_NO_SEED)
        json_set_number(history->document, "seed", g_random_int_range(0, G_MAXINT));
    history->plan = plan_read(history->document);
    return !whole->plan->search ||
           (history->space = space_read(whole->plan->search, look_up_space, (void *)whole, err));
}

static bool check_destination(const Store *store, const Destination *destination, GError **err)
{
    if (!destination)
        return fail_usage(err, "each stage of --search or --confirm reads the record of those "
                               "before it, so they do not go with --no_record");

    const Repo *repo = store_repo(store, destination->repo, err);
    g_autoptr(Cid) cid = repo ? cid_new(repo->name, "experiment", destination->name) : NULL;
    g_autoptr(Entry) present = cid && destination->name ? store_find(store, cid, NULL) : NULL;
    return repo && (!present || !experiment_has_results(present) ||
                    fail_usage(err,
                               "experiment:%s has results already, and --search or --confirm "
                               "needs an entry to itself; choose another name",
                               present->name));
}

Findings *search_start(Session *whole, const Destination *destination, GError **err)
{
    g_auto(Search) search = search_new(whole->store, whole->options);

    search.destination = destination;
    return check_destination(whole->store, destination, err) && take_plan(&search, whole, err)
               ? carry_on(&search, err)
               : NULL;
}

Outline *search_outline(const Session *whole, GError **err)
{
    g_auto(Search) search = search_new(whole->store, whole->options);

    if (!take_plan(&search, whole, err))
        return NULL;

    g_auto(Proposal) proposal =
        search.history.space ? propose_preview(&search.history) : propose(&search.history);
    g_autoptr(Session) session = open_stage(&search, &proposal, err);
    Outline *outline = session ? pipeline_outline(session, err) : NULL;
    if (outline && search.history.space)
        notice("These are the first samples of seed %d. The best are then reduced and confirmed.",
               search.history.plan->seed);
    else if (outline)
        notice("After these rounds, the best variant is confirmed in fresh ones.");
    return outline;
}

bool search_is_unfinished(const Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);
    const char *last = dirs->len ? dirs->pdata[dirs->len - 1] : NULL;
    g_autoptr(RecordingHeader) header = last ? recording_load_header(last, NULL) : NULL;
    g_autoptr(Table) table = table_new();

    if (!header || header_stage(header) == STAGE_NONE || !recording_read(table, NULL, last, NULL))
        return false;

    g_autoptr(GPtrArray) stages = table_stages(table);
    return !stages_are_over(stages);
}

static bool finish_stage(Search *search, const char *dir, GError **err)
{
    g_autoptr(GError) cut_short = NULL;

    if (!recording_is_finished(dir))
        findings_free(pipeline_complete(search->experiment, search->options, &cut_short));
    if (!cut_short)
        return true;
    g_propagate_error(err, g_steal_pointer(&cut_short));
    return false;
}

/* Its stages may each be finished, and so have been let into a trusted repo as mere results. */
static bool check_origin(const Entry *experiment, const GPtrArray *dirs, bool consent, GError **err)
{
    for (guint i = 0; !consent && i < dirs->len; i++) {
        if (!origin_is_accepted(experiment, dirs->pdata[i]))
            return fail(err,
                        "experiment:%s was imported, and this would run its commands (see %s); add "
                        "--trust to go ahead",
                        experiment->name, (char *)dirs->pdata[i]);
    }
    return true;
}

Findings *search_complete(Entry *experiment, SessionOptions options, GError **err)
{
    g_auto(Search) search = search_new(experiment->store, options);
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);
    g_autoptr(RecordingHeader) first = recording_load_header(dirs->pdata[0], err);
    g_autofree char *id = g_path_get_basename(dirs->pdata[0]);

    if (!first || !entry_check_trust(experiment, options.consent, err) ||
        !check_origin(experiment, dirs, options.consent, err) ||
        !repo_ready_for_writing(experiment->repo, err) || !claim(&search, id, err))
        return NULL;
    search.experiment =
        entry_new(experiment->store, experiment->repo, experiment->module, experiment->name);
    if (!first->stage || !cJSON_IsObject(first->stage->plan)) {
        error_set(err, CKX_FAILED, "%s is not the first stage of a search", (char *)dirs->pdata[0]);
        return NULL;
    }
    search.caller_dir = first->directory;
    search.history.document = g_steal_pointer(&first->stage->plan);
    search.history.space = g_steal_pointer(&first->stage->space);
    search.history.plan = plan_read(search.history.document);
    if (!finish_stage(&search, dirs->pdata[dirs->len - 1], err))
        return interrupt_signal() ? findings_so_far(experiment, NULL) : NULL;
    return catch_up(&search, err) ? carry_on(&search, err) : NULL;
}
