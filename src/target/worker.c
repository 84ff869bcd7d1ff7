#include "target/worker.h"

#include "base/fs_tree.h"
#include "base/words.h"
#include "bundle/stored.h"
#include "record/checksums.h"
#include "record/recording.h"
#include "run/builds.h"
#include "run/pipeline.h"
#include "run/rounds.h"
#include "table/facts.h"

struct Worker {
    const Order *order;
    char *place, *dir;
    Bundle *bundle;
    Session *session; /* NULL if there is nothing left to run */
};

static bool open_session(Worker *worker, const Store *store, const char *bundle_dir, GError **err)
{
    const Order *order = worker->order;
    SessionOptions options = {
        .forced = order->force, .jobs = order->jobs, .partial = order->partial};

    worker->bundle = bundle_read(bundle_dir, err);
    if (!worker->bundle)
        return false;
    bundle_set_plan(worker->bundle, json_copy(order->header->plan));

    g_autoptr(RecordingHeader) begun =
        fs_is_dir(worker->dir) ? recording_load_header(worker->dir, NULL) : NULL;
    if (begun)
        bundle_take_repeat(worker->bundle, begun);
    if (options.partial) {
        cJSON_Delete(worker->bundle->only);
        worker->bundle->only = cJSON_CreateArray();
        LIST_EACH (ShardVariant, variant, order->shard.variants)
            json_push_text(worker->bundle->only, variant->name);
    }
    worker->session = session_from_bundle(worker->bundle, store, options, order->header->id, err);
    return worker->session && (order->once || (pipeline_check_machine(worker->session->plan, err) &&
                                               session_build(worker->session, err)));
}

Worker *worker_new(const Store *store, const Order *order, const char *bundle_dir,
                   const char *place, GError **err)
{
    g_autoptr(Worker) worker = g_new(Worker, 1);

    *worker = (Worker){
        .order = order, .place = g_strdup(place), .dir = order_recording_dir(order, place)};
    return recording_is_finished(worker->dir) || open_session(worker, store, bundle_dir, err)
               ? g_steal_pointer(&worker)
               : NULL;
}

void worker_free(Worker *worker)
{
    g_autofree char *work = recording_work_dir(worker->order->header->id);

    g_clear_pointer(&worker->session, session_free);
    /* A variant's state is kept for as long as its rounds may go on. */
    if (!fs_is_dir(worker->dir) || recording_is_finished(worker->dir))
        fs_remove_tree(work, NULL);
    g_clear_pointer(&worker->bundle, bundle_free);
    g_free(worker->place);
    g_free(worker->dir);
    g_free(worker);
}

SingleRun *worker_run_once(Worker *worker, GError **err)
{
    return run_once(worker->session, true, err);
}

/* The header of the recording, which is begun if need be. */
static RecordingHeader *begin(Worker *worker, GError **err)
{
    g_autoptr(RecordingHeader) now = pipeline_begin(worker->session, err);

    if (!now || !order_stamp(worker->order, now, err))
        return NULL;

    if (!fs_is_dir(worker->dir))
        return order_begin_recording(worker->order, worker->place, now, false, err)
                   ? g_steal_pointer(&now)
                   : NULL;

    g_autoptr(RecordingHeader) then = recording_load_header(worker->dir, err);
    return then && facts_check_resume(then, now, worker->session->options.forced, err)
               ? g_steal_pointer(&then)
               : NULL;
}

static Question *question_of(const ShardQuestion *ask, const Table *table, GError **err)
{
    g_autoptr(cJSON) options = cJSON_CreateObject();

    json_list_in(options, "by");

    Question *question = question_new(table, options, err);
    if (question) {
        g_ptr_array_set_size(question->factors, 0);
        question->factor = NULL;
        WORDS_EACH (factor, ask->by)
            question_add_factor(question, factor);
        g_free(question->baseline);
        question->baseline = g_strdup(ask->baseline);
        question->fewest_candidates = ask->candidates;
    }
    return question;
}

static RecordingOutcome *run(Worker *worker, Relay *relay, GError **err)
{
    g_autoptr(Table) table = table_new();
    JournalTarget target = journal_target_of(table, NULL, struct_copy(&header_type, relay->header));
    g_autoptr(Question) question = question_of(&worker->order->shard.ask, table, err);
    g_autoptr(Journal) journal = question ? journal_open(worker->dir, err) : NULL;

    if (!journal || !journal_each(worker->dir, journal_add_run, &target, err))
        return NULL;

    table_recording(table, 0)->entry_dir = g_strdup(worker->place);

    RoundsRequest request = {.session = worker->session,
                             .target = &target,
                             .question = question,
                             .journal = journal,
                             .entry_dir = worker->place,
                             .on_run = relay->sink.take ? relay_run : NULL,
                             .listener = relay,
                             .may_be_cancelled = !relay->sink.take};
    g_autoptr(RecordingOutcome) outcome = rounds_run(&request, err);
    return journal_sync(journal, outcome ? err : NULL) && outcome &&
                   recording_write_outcome(worker->dir, outcome, err)
               ? g_steal_pointer(&outcome)
               : NULL;
}

bool worker_record(Worker *worker, const Sink *sink, GError **err)
{
    Relay relay = {worker->order, worker->place, sink ? *sink : (Sink){0}, true, NULL};
    bool had_begun = fs_is_dir(worker->dir);

    /* What is finished goes home even if the rest can no longer be run. */
    if (sink && !relay_recording(relay, err))
        return false;
    if (!worker->session)
        return true;

    g_autoptr(RecordingHeader) header = begin(worker, err);
    if (!header || (sink && !had_begun && !sink_put(*sink, &(Message){.header = header}, err)))
        return false;
    relay.header = header;

    g_autoptr(RecordingOutcome) outcome = run(worker, &relay, err);
    return outcome && (!sink || sink_put(*sink, &(Message){.outcome = outcome}, err));
}
