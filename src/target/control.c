#include "target/control.h"

#include "base/text.h"
#include "record/experiment.h"
#include "record/journal.h"
#include "target/kinds.h"

const char *const work_state_names[] = {"finished", "running", "waiting", "stopped", NULL};

DECLARE_STRUCT(PartStatus, part_status)
const StructType part_status_type =
    STRUCT_TYPE(PartStatus, {FIELD(PartStatus, recording)}, {FIELD(PartStatus, target)},
                {FIELD(PartStatus, node)}, {FIELD_ENUM(PartStatus, state, work_state_names)},
                {FIELD(PartStatus, runs)}, {FIELD(PartStatus, task), .initial = -1, .omit = true},
                {FIELD(PartStatus, reason)});

const StructType work_status_type = STRUCT_TYPE(WorkStatus, {FIELD(WorkStatus, experiment)},
                                                {FIELD_LIST(WorkStatus, parts, part_status_type)},
                                                {FIELD_ENUM(WorkStatus, state, work_state_names)});

static bool count_run(const Run *run, void *runs, G_GNUC_UNUSED GError **err)
{
    *(int *)runs += !run->amends;
    return true;
}

/* The recording need not have begun. With no target, its header names it. */
static PartStatus *describe_part(const char *dir, const char *target)
{
    PartStatus *part = part_status_new();
    /* In this order, a recording that ends in between is not taken for a stopped one. */
    bool running = recording_is_running(dir);

    part->state = recording_is_finished(dir) ? WORK_FINISHED
                  : running                  ? WORK_RUNNING
                                             : WORK_STOPPED;

    g_autoptr(RecordingHeader) header = fs_is_dir(dir) ? recording_load_header(dir, NULL) : NULL;
    if (!target && header && header->shard)
        target = header->shard->target;
    journal_each(dir, count_run, &part->runs, NULL);
    part->recording = g_path_get_basename(dir);
    part->target = g_strdup(target ? target : "local");
    part->node = header && header->machine ? g_strdup(header->machine->node) : NULL;
    return part;
}

static PartStatus *describe_shard(const Dispatch *dispatch, guint shard, const Task *task,
                                  const Entry *experiment)
{
    const Target *target = dispatch_target(dispatch, shard);
    const TargetKind *kind = target_kind(target);
    g_autofree char *place = dispatch_place(dispatch, shard);
    g_autofree char *away = dispatch_recording_dir(dispatch, shard, place);
    g_autofree char *home = dispatch_recording_dir(dispatch, shard, experiment->path);
    g_autoptr(PartStatus) there =
        kind->submit && fs_is_dir(away) ? describe_part(away, target->name) : NULL;
    /* Another ckx may have brought it home in the meantime. */
    PartStatus *part =
        there && fs_is_dir(away) ? g_steal_pointer(&there) : describe_part(home, target->name);

    if (kind->submit)
        part->task = (int)shard;
    if (part->state != WORK_STOPPED)
        return part;
    if (task->state == TASK_WAITING) {
        part->state = WORK_WAITING;
        part->reason = g_strdup(task->where);
    } else if (task->state == TASK_RUNNING) {
        part->state = WORK_RUNNING;
        part->node = part->node ? part->node : g_strdup(task->where);
    } else if (kind->explain) {
        part->reason = kind->explain(dispatch, shard, task);
    } else if (fs_is_locked(dispatch->dir)) {
        part->state = WORK_WAITING;
    }
    return part;
}

static bool add_dispatch(GPtrArray *parts, const char *dir, Entry *experiment, GError **err)
{
    g_autoptr(Dispatch) dispatch = dispatch_read(dir, err);
    g_autoptr(GArray) tasks = dispatch ? queue_poll(dispatch, err) : NULL;

    for (guint shard = 0; tasks && shard < tasks->len; shard++)
        g_ptr_array_add(
            parts, describe_shard(dispatch, shard, &g_array_index(tasks, Task, shard), experiment));
    return tasks != NULL;
}

static WorkState state_of_all(const GPtrArray *parts)
{
    WorkState state = WORK_FINISHED;

    LIST_EACH (PartStatus, part, parts) {
        if (part->state == WORK_RUNNING || part->state == WORK_WAITING)
            return WORK_RUNNING;
        if (part->state == WORK_STOPPED)
            state = WORK_STOPPED;
    }
    return state;
}

static bool is_dispatched(const char *recording_dir, const GPtrArray *dispatch_dirs)
{
    LIST_EACH (char, dir, dispatch_dirs)
        if (text_after(fs_last_part(recording_dir), fs_last_part(dir)))
            return true;
    return false;
}

WorkStatus *control_status(Entry *experiment, GError **err)
{
    g_autoptr(GPtrArray) dispatches = dispatch_dirs(experiment);
    g_autoptr(GPtrArray) recordings = experiment_recordings(experiment);
    g_autoptr(WorkStatus) status = work_status_new();

    status->experiment = entry_cid(experiment);
    status->parts = g_ptr_array_new();
    LIST_EACH (char, dir, recordings)
        if (!is_dispatched(dir, dispatches))
            g_ptr_array_add(status->parts, describe_part(dir, NULL));
    LIST_EACH (char, dir, dispatches) {
        bool added = add_dispatch(status->parts, dir, experiment, err);
        if (!fs_is_dir(dir)) { /* another ckx has just completed it */
            g_clear_error(err);
            return control_status(experiment, err);
        }
        if (!added)
            return NULL;
    }
    dispatch_gather_all(experiment);
    status->state = state_of_all(status->parts);
    return g_steal_pointer(&status);
}

bool control_cancel(Entry *experiment, int *count, GError **err)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);

    *count = 0;
    LIST_EACH (char, dir, dirs) {
        g_autoptr(Dispatch) dispatch = dispatch_read(dir, err);
        int cancelled = 0;
        if (!dispatch && !fs_is_dir(dir))
            g_clear_error(err);
        else if (!dispatch || !queue_cancel(dispatch, &cancelled, err))
            return false;
        *count += cancelled;
    }
    dispatch_gather_all(experiment);
    return true;
}

bool control_check_undriven(const Entry *experiment, GError **err)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);

    LIST_EACH (char, dir, dirs) {
        if (fs_is_locked(dir))
            return fail(err, "experiment:%s is still being recorded by another ckx",
                        experiment->name);
    }
    return true;
}

bool control_check_idle(Entry *experiment, GError **err)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);

    LIST_EACH (char, dir, dirs) {
        g_autoptr(Dispatch) dispatch = dispatch_read(dir, NULL);
        g_autoptr(GArray) tasks = dispatch ? queue_poll(dispatch, NULL) : NULL;
        for (guint shard = 0; tasks && shard < tasks->len; shard++) {
            if (task_is_queued(&g_array_index(tasks, Task, shard)))
                return fail(err, "experiment:%s has tasks in %s's queue; `ckx cancel` ends them",
                            experiment->name, queue_kind(dispatch)->title);
        }
    }
    return control_check_undriven(experiment, err);
}
