#include "target/control.h"

#include "base/text.h"
#include "record/experiment.h"
#include "record/journal.h"
#include "target/slurm.h"

static bool count_run(const cJSON *line, void *runs, G_GNUC_UNUSED GError **err)
{
    *(long *)runs += !json_yes(line, "amends");
    return true;
}

/* In this order, a recording that ends in between is not taken for a stopped one. */
static const char *state_of(const char *dir)
{
    bool running = recording_is_running(dir);
    return recording_is_finished(dir) ? "finished" : running ? "running" : "stopped";
}

/* The recording need not have begun. */
static cJSON *describe_part(const char *dir)
{
    const char *state = state_of(dir);
    g_autoptr(cJSON) header = fs_is_dir(dir) ? recording_read_header(dir, NULL) : NULL;
    g_autofree char *id = g_path_get_basename(dir);
    cJSON *part = cJSON_CreateObject();
    long runs = 0;

    journal_read(dir, count_run, &runs, NULL);
    json_set_text(part, "recording", id);
    json_set_text(part, "target", json_text_or(json_get(header, "share"), "target", "local"));
    json_set_text(part, "node", json_text(json_get(header, "machine"), "node"));
    json_set_text(part, "state", state);
    json_set_number(part, "runs", (double)runs);
    return part;
}

static void add_share(cJSON *parts, const Dispatch *dispatch, guint share, const cJSON *task,
                      const Entry *experiment)
{
    const cJSON *target = dispatch_target(dispatch, share);
    g_autofree char *place = dispatch_place(dispatch, share);
    g_autofree char *away = dispatch_recording_dir(dispatch, share, place);
    g_autofree char *home = dispatch_recording_dir(dispatch, share, experiment->path);
    bool is_task = target_kind(target) == TARGET_SLURM;
    g_autoptr(cJSON) there = is_task && fs_is_dir(away) ? describe_part(away) : NULL;
    /* Another ckx may have brought it home in the meantime. */
    cJSON *part =
        json_push(parts, there && fs_is_dir(away) ? g_steal_pointer(&there) : describe_part(home));

    json_set_text(part, "target", json_text(target, "name"));
    if (is_task)
        json_set_number(part, "task", share);
    if (!text_equal(json_text(part, "state"), "stopped"))
        return;
    if (slurm_is_queued(task)) {
        bool waits = text_equal(json_text(task, "state"), "waiting");
        json_set_text(part, "state", json_text(task, "state"));
        json_set_text(part, waits ? "reason" : "node", json_text(task, "where"));
    } else if (is_task) {
        g_autofree char *why = slurm_explain_end(dispatch, share, task);
        json_set_text(part, "reason", why);
    } else if (fs_is_locked(dispatch->dir)) {
        json_set_text(part, "state", "waiting");
    }
}

static bool add_dispatch(cJSON *parts, const char *dir, Entry *experiment, GError **err)
{
    g_autoptr(Dispatch) dispatch = dispatch_read(dir, err);
    g_autoptr(GPtrArray) tasks = dispatch ? slurm_queue(dispatch, err) : NULL;

    for (guint share = 0; tasks && share < tasks->len; share++)
        add_share(parts, dispatch, share, tasks->pdata[share], experiment);
    return tasks != NULL;
}

static const char *state_of_all(const cJSON *parts)
{
    const char *state = "finished";

    JSON_EACH (part, parts) {
        if (g_strv_contains(WORDS("running", "waiting"), json_text(part, "state")))
            return "running";
        if (text_equal(json_text(part, "state"), "stopped"))
            state = "stopped";
    }
    return state;
}

static bool is_dispatched(const char *recording_dir, const GPtrArray *dispatch_dirs)
{
    g_autofree char *id = g_path_get_basename(recording_dir);

    for (guint i = 0; i < dispatch_dirs->len; i++) {
        g_autofree char *dispatch = g_path_get_basename(dispatch_dirs->pdata[i]);
        if (text_after(id, dispatch))
            return true;
    }
    return false;
}

cJSON *oversee_status(Entry *experiment, GError **err)
{
    g_autoptr(GPtrArray) dispatches = dispatch_dirs(experiment);
    g_autoptr(GPtrArray) recordings = experiment_recordings(experiment);
    g_autoptr(cJSON) status = cJSON_CreateObject();
    g_autofree char *cid = entry_cid(experiment);

    json_set_text(status, "experiment", cid);

    cJSON *parts = json_list_in(status, "parts");
    for (guint i = 0; i < recordings->len; i++) {
        if (!is_dispatched(recordings->pdata[i], dispatches))
            json_push(parts, describe_part(recordings->pdata[i]));
    }
    for (guint i = 0; i < dispatches->len; i++) {
        bool added = add_dispatch(parts, dispatches->pdata[i], experiment, err);
        if (!fs_is_dir(dispatches->pdata[i])) { /* another ckx has just completed it */
            g_clear_error(err);
            return oversee_status(experiment, err);
        }
        if (!added)
            return NULL;
    }
    dispatch_gather_all(experiment);
    json_set_text(status, "state", state_of_all(parts));
    return g_steal_pointer(&status);
}

bool oversee_cancel(Entry *experiment, int *count, GError **err)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);

    *count = 0;
    for (guint i = 0; i < dirs->len; i++) {
        g_autoptr(Dispatch) dispatch = dispatch_read(dirs->pdata[i], err);
        int cancelled = 0;
        if (!dispatch && !fs_is_dir(dirs->pdata[i]))
            g_clear_error(err);
        else if (!dispatch || !slurm_cancel(dispatch, &cancelled, err))
            return false;
        *count += cancelled;
    }
    dispatch_gather_all(experiment);
    return true;
}

bool oversee_check_undriven(const Entry *experiment, GError **err)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);

    for (guint i = 0; i < dirs->len; i++) {
        if (fs_is_locked(dirs->pdata[i]))
            return fail(err, "experiment:%s is still being recorded by another ckx",
                        experiment->name);
    }
    return true;
}

bool oversee_check_idle(Entry *experiment, GError **err)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);

    for (guint i = 0; i < dirs->len; i++) {
        g_autoptr(Dispatch) dispatch = dispatch_read(dirs->pdata[i], NULL);
        g_autoptr(GPtrArray) tasks = dispatch ? slurm_queue(dispatch, NULL) : NULL;
        for (guint share = 0; tasks && share < tasks->len; share++) {
            if (slurm_is_queued(tasks->pdata[share]))
                return fail(err, "experiment:%s has tasks in Slurm's queue; `ckx cancel` ends them",
                            experiment->name);
        }
    }
    return oversee_check_undriven(experiment, err);
}
