#include "target/launch.h"

#include "base/fs_draft.h"
#include "bundle/concealed.h"
#include "bundle/layout.h"
#include "bundle/stored.h"
#include "record/recording_draft.h"
#include "target/drive.h"
#include "target/kinds.h"
#include "target/split.h"

static Dispatch *make_dispatch(Bundle *bundle, const Launch *launch, GError **err)
{
    g_autoptr(cJSON) secrets = bundle_secrets(bundle, err);
    g_autoptr(Plan) plan = secrets && bundle_bind_local_files(bundle, err)
                               ? plan_parse(bundle->plan, NULL, err)
                               : NULL;
    g_autoptr(Dispatch) dispatch = dispatch_new();

    dispatch->shards =
        plan ? split_plan(plan, bundle->only, launch->targets, launch->task_size, err) : NULL;
    if (!dispatch->shards)
        return NULL;
    /* One seed, so that {seed} means the same in a round wherever it runs. */
    dispatch->header->seed =
        plan->seed == PLAN_NO_SEED ? g_random_int_range(0, G_MAXINT) : plan->seed;
    bundle_to_header(bundle, dispatch->header);
    dispatch->plan = json_copy(plan->document);
    dispatch->targets = list_copy(&target_type, launch->targets);
    dispatch->sbatch = g_strdupv(launch->sbatch);
    dispatch->ssh_config =
        launch->ssh_config ? g_canonicalize_filename(launch->ssh_config, NULL) : NULL;
    dispatch->directory = g_get_current_dir();
    dispatch->jobs = launch->jobs;
    return dispatch_make_folder(dispatch, err) ? g_steal_pointer(&dispatch) : NULL;
}

static bool prepare(Dispatch *dispatch, const Bundle *bundle, const Store *store, GError **err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    if (!bundle_write(bundle, dispatch->bundle_dir, err) || !fs_sync_tree(dispatch->dir, err))
        return false;
    LIST_EACH (Target, target, dispatch->targets) {
        const TargetKind *kind = target_kind(target);
        if (kind->prepare && g_hash_table_add(seen, (void *)kind) &&
            !kind->prepare(dispatch, bundle, store, err))
            return false;
    }
    return true;
}

/* The entry appears only once every target has taken its shard. */
static Entry *begin(Drive *drive, const Store *store, Dispatch *dispatch, Bundle *bundle,
                    const Destination *destination, GError **err)
{
    g_autoptr(RecordingDraft) draft = prepare(dispatch, bundle, store, err) &&
                                              dispatch_save(dispatch, err) &&
                                              drive_start(drive, NULL, err)
                                          ? recording_draft_open(store, destination, NULL, err)
                                          : NULL;

    if (!draft || !bundle_keep(bundle, draft->experiment, err) ||
        !dispatch_expect(dispatch, draft->draft->entry->uid, err) ||
        !recording_draft_publish(draft, err) || !dispatch_attach(dispatch, draft->experiment, err))
        return NULL;
    return entry_new(store, draft->experiment->repo, "experiment", draft->experiment->name);
}

Findings *launch_benchmark(const Store *store, Bundle *bundle, const Launch *launch,
                           const Destination *destination, GError **err)
{
    g_autoptr(Dispatch) dispatch = make_dispatch(bundle, launch, err);

    if (!dispatch)
        return NULL;
    dispatch_remove_ownerless(store, queue_cancel);

    g_autoptr(Drive) drive = drive_new(store, dispatch);
    g_autoptr(Entry) experiment = begin(drive, store, dispatch, bundle, destination, err);
    if (experiment)
        return drive_finish(drive, experiment, launch->detach, err);
    drive_abandon(drive);
    return NULL;
}

static bool take_result(void *result, const Message *message, GError **err)
{
    if (!message->result || message->result->run.status == ROW_STATUSES)
        return fail(err, "it sent no result");
    *(SingleRun **)result = struct_copy(&single_run_type, message->result);
    return true;
}

SingleRun *launch_run_once(const Store *store, Bundle *bundle, const Launch *launch, GError **err)
{
    const Target *target = launch->targets->pdata[0];
    g_autoptr(Dispatch) dispatch = make_dispatch(bundle, launch, err);
    g_autoptr(SingleRun) result = NULL;

    if (!dispatch)
        return NULL;
    dispatch->once = true;

    Delivery delivery = {.kind = target_kind(target), .store = store, .dispatch = dispatch};
    bool ran = prepare(dispatch, bundle, store, err) && delivery_send(&delivery, err) &&
               delivery_start(&delivery, err) &&
               delivery.kind->fetch(&delivery, (Sink){take_result, &result}, err);
    delivery_release(&delivery);
    fs_discard(dispatch->dir, NULL);
    if (!ran)
        g_prefix_error(err, "%s: ", target->name);
    return ran ? g_steal_pointer(&result) : NULL;
}
