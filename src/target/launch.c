#include "target/launch.h"

#include "base/interrupt.h"
#include "base/notice.h"
#include "base/shell.h"
#include "bundle/concealed.h"
#include "bundle/layout.h"
#include "bundle/stored.h"
#include "record/recording_draft.h"
#include "run/setup.h"
#include "target/drive.h"
#include "target/slurm.h"
#include "target/split.h"
#include "target/ssh.h"

static void warn_of_unsent_files(const Bundle *bundle)
{
    bool replays = bundle->replay_of;

    JSON_EACH (file, bundle_group(bundle, BUNDLE_NAMED)) {
        if (!*file->valuestring && !g_path_is_absolute(file->string))
            warn("%s is too large to be sent unasked; add --%s=%s%s", file->string,
                 replays ? "bind" : "include", shell_quoted(file->string), replays ? "=PATH" : "");
    }
}

static cJSON *describe(Bundle *bundle, const Launch *launch, GError **err)
{
    g_autoptr(cJSON) secrets = bundle_secrets(bundle, err);

    if (!secrets || !bundle_bind_local_files(bundle, err))
        return NULL;
    if (targets_have(launch->targets, TARGET_SSH))
        warn_of_unsent_files(bundle);

    g_autoptr(Plan) plan = plan_parse(bundle->plan, NULL, err);
    cJSON *shares =
        plan ? split_plan(plan, bundle->only, launch->targets, launch->task_size, err) : NULL;

    if (!shares)
        return NULL;

    cJSON *document = cJSON_CreateObject(), *header = json_object_in(document, "header");
    g_autofree char *here = g_get_current_dir();
    g_autofree char *config =
        launch->ssh_config ? g_canonicalize_filename(launch->ssh_config, NULL) : NULL;
    /* One seed, so that {seed} means the same in a round wherever it runs. */
    json_set_number(header, "seed",
                    json_int(plan->document, "seed", g_random_int_range(0, G_MAXINT)));
    bundle_add_to_header(bundle, header);
    json_set(document, "shares", shares);
    json_set_copy(document, "plan", plan->document);
    json_set_copy(document, "targets", launch->targets);
    json_set_copy(document, "sbatch", launch->sbatch);
    json_set_text(document, "ssh_config", config);
    json_set_text(document, "directory", here);
    json_set_number(document, "jobs", launch->jobs);
    if (targets_have(launch->targets, TARGET_SLURM))
        slurm_settle(document);
    return document;
}

/*
 * A task sees too little of the plan to notice a slip in it, and tasks should not race to install
 * a package. What is merely missing here may be on the nodes.
 */
static bool rehearse(const Store *store, const Dispatch *dispatch, const cJSON *target,
                     GError **err)
{
    g_autoptr(Bundle) bundle = bundle_read(dispatch->bundle_dir, err);
    g_autoptr(GError) failure = NULL;

    if (!bundle)
        return false;
    bundle_set_plan(bundle, target_narrow(target, json_get(dispatch->document, "plan")));

    g_autoptr(Session) session =
        session_from_bundle(bundle, store, (SessionOptions){0}, NULL, &failure);
    if (session)
        return true;
    if (error_code(failure) == CKX_USAGE || interrupt_signal()) {
        g_propagate_error(err, g_steal_pointer(&failure));
        return false;
    }
    warn("the tasks will fail unless their nodes differ from this machine: %s", failure->message);
    return true;
}

static bool pack(const Dispatch *dispatch, const Bundle *bundle, GError **err)
{
    return bundle_write(bundle, dispatch->bundle_dir, true, err) &&
           fs_sync_tree(dispatch->dir, err);
}

/* The entry appears only once every target has taken its share. */
static Entry *begin(Drive *drive, const Store *store, Dispatch *dispatch, Bundle *bundle,
                    const Destination *destination, GError **err)
{
    if (!pack(dispatch, bundle, err))
        return NULL;
    JSON_EACH (target, json_get(dispatch->document, "targets")) {
        if (target_kind(target) == TARGET_SLURM && !rehearse(store, dispatch, target, err))
            return NULL;
    }

    g_autoptr(RecordingDraft) draft = dispatch_save(dispatch, err) && drive_start(drive, NULL, err)
                                          ? recording_draft_new(store, destination, NULL, err)
                                          : NULL;
    if (!draft || !bundle_keep(bundle, draft->experiment, err) ||
        !dispatch_expect(dispatch, draft->draft->entry->uid, err) ||
        !recording_draft_publish(draft, err) || !dispatch_attach(dispatch, draft->experiment, err))
        return NULL;
    return entry_new(store, draft->experiment->repo, "experiment", draft->experiment->name);
}

cJSON *launch_benchmark(const Store *store, Bundle *bundle, const Launch *launch,
                        const Destination *destination, GError **err)
{
    cJSON *document = describe(bundle, launch, err);
    g_autoptr(Dispatch) dispatch = document ? dispatch_new(document, err) : NULL;

    if (!dispatch)
        return NULL;
    dispatch_remove_ownerless(store, slurm_cancel);

    g_autoptr(Drive) drive = drive_new(store, dispatch);
    g_autoptr(Entry) experiment = begin(drive, store, dispatch, bundle, destination, err);
    if (experiment)
        return drive_finish(drive, experiment, launch->detach, err);
    drive_abandon(drive);
    return NULL;
}

static bool take_result(void *result, const cJSON *message, G_GNUC_UNUSED const char *file,
                        GError **err)
{
    json_merge(result, json_get(message, "result"));
    return json_text(result, "status") || fail(err, "it sent no result");
}

cJSON *launch_run_once(Bundle *bundle, const Launch *launch, GError **err)
{
    const cJSON *target = json_first(launch->targets);
    cJSON *document = describe(bundle, launch, err);
    g_autoptr(Dispatch) dispatch = document ? dispatch_new(document, err) : NULL;
    g_autoptr(cJSON) result = cJSON_CreateObject();

    if (!dispatch)
        return NULL;
    json_set_bool(document, "once", true);

    g_autoptr(cJSON) order = dispatch_order(dispatch, 0);
    g_autoptr(cJSON) secrets = bundle_secrets(bundle, err);
    g_autoptr(Link) link =
        secrets && pack(dispatch, bundle, err) ? link_open(target, launch->ssh_config, err) : NULL;
    bool ran = link && link_send(link, order, dispatch->bundle_dir, secrets, NULL, err) &&
               link_await_ready(link, err) && link_run(link, (Sink){take_result, result}, err);
    fs_discard(dispatch->dir, NULL);
    if (!ran)
        g_prefix_error(err, "%s: ", json_text(target, "name"));
    return ran ? g_steal_pointer(&result) : NULL;
}
