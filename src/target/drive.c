#include "target/drive.h"

#include "analysis/analyse.h"
#include "analysis/cases.h"
#include "base/fs_draft.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "record/experiment.h"
#include "run/progress.h"
#include "target/kinds.h"
#include "target/mirror.h"

#define TROUBLES_SHOWN 3
/* A busy controller lets a query time out now and then. */
#define QUEUE_FAILURES_BORNE 5
#define LOCK_ATTEMPTS 10

struct Drive {
    Dispatch *dispatch;
    GPtrArray *deliveries;
};

static void delivery_free(Delivery *delivery)
{
    delivery_release(delivery);
    g_clear_error(&delivery->trouble);
    g_free(delivery);
}

Drive *drive_new(const Store *store, Dispatch *dispatch)
{
    Drive *drive = g_new(Drive, 1);

    *drive = (Drive){dispatch, g_ptr_array_new_with_free_func((GDestroyNotify)delivery_free)};
    for (guint shard = 0; shard < dispatch->shards->len; shard++) {
        Delivery *delivery = list_add(&drive->deliveries, g_new(Delivery, 1));
        *delivery = (Delivery){.kind = target_kind(dispatch_target(dispatch, shard)),
                               .store = store,
                               .dispatch = dispatch,
                               .shard = shard};
    }
    return drive;
}

void drive_free(Drive *drive)
{
    g_ptr_array_unref(drive->deliveries);
    g_free(drive);
}

static char *name_of(const Delivery *delivery)
{
    const char *name = dispatch_target(delivery->dispatch, delivery->shard)->name;
    return delivery->kind->submit ? g_strdup_printf("%s, task %u", name, delivery->shard)
                                  : g_strdup(name);
}

static bool is_due(const Delivery *delivery)
{
    return !delivery->trouble &&
           !(delivery->experiment &&
             dispatch_is_home(delivery->dispatch, delivery->shard, delivery->experiment));
}

static bool any_is_queued(const Drive *drive)
{
    LIST_EACH (Delivery, delivery, drive->deliveries)
        if (delivery->queued)
            return true;
    return false;
}

/* A shard that fails keeps its trouble, and the others go on, unless the dispatch is new. */
static bool for_each_due(Drive *drive, bool (*step)(Delivery *, GError **), GError **err)
{
    LIST_EACH (Delivery, delivery, drive->deliveries) {
        if (!interrupt_check(err))
            return false;
        if (!is_due(delivery) || step(delivery, &delivery->trouble))
            continue;
        delivery_release(delivery);
        if (!delivery->experiment) {
            g_autofree char *name = name_of(delivery);
            g_propagate_prefixed_error(err, g_steal_pointer(&delivery->trouble), "%s: ", name);
            return false;
        }
    }
    return interrupt_check(err);
}

static bool gather(Delivery *delivery, GError **err)
{
    return !delivery->experiment ||
           dispatch_gather(delivery->dispatch, delivery->shard, delivery->experiment, err);
}

static bool submit(Drive *drive, GError **err)
{
    g_autoptr(GArray) tasks = queue_poll(drive->dispatch, err);
    g_autofree bool *wanted = g_new0(bool, drive->deliveries->len);
    int count = 0;

    /* In this order, so that a task which ends in between is not taken for a lost one. */
    if (!tasks || !for_each_due(drive, gather, err))
        return false;
    LIST_EACH (Delivery, delivery, drive->deliveries) {
        guint shard = delivery->shard;
        delivery->queued = delivery->kind->submit && is_due(delivery);
        wanted[shard] = delivery->queued && !task_is_queued(&g_array_index(tasks, Task, shard));
        count += wanted[shard];
    }
    return !count || queue_kind(drive->dispatch)->submit(drive->dispatch, wanted, err);
}

bool drive_start(Drive *drive, const Entry *experiment, GError **err)
{
    LIST_EACH (Delivery, delivery, drive->deliveries)
        delivery->experiment = experiment;
    return for_each_due(drive, delivery_send, err) && for_each_due(drive, delivery_start, err) &&
           submit(drive, err);
}

void drive_abandon(Drive *drive)
{
    LIST_EACH (Delivery, delivery, drive->deliveries)
        delivery_release(delivery);
    if (any_is_queued(drive))
        queue_cancel(drive->dispatch, &(int){0}, NULL);
    fs_discard(drive->dispatch->dir, NULL);
}

/* A mirror that shows progress. */
typedef struct {
    Mirror *mirror;
    Progress progress;
    long most_runs;
} WatchedMirror;

static bool take_and_show(void *self, const Message *message, GError **err)
{
    WatchedMirror *watched = self;
    const Run *run = message->line;
    long before = watched->mirror->runs;

    if (!mirror_take(watched->mirror, message, err))
        return false;
    if (!run || watched->mirror->runs == before)
        return true;
    watched->progress.runs_done++;
    watched->progress.runs_left = watched->most_runs - before - 1;
    progress_show(&watched->progress, (Round){run->round, run->warmup},
                  order_variant_name(watched->mirror->order, run->variant));
    return true;
}

/* One machine at a time: two targets may be the same one, and this one is busy with the others. */
static bool fetch(Delivery *delivery, GError **err)
{
    const Order *order = delivery->order;

    if (!order)
        return true;

    g_autoptr(Mirror) mirror = mirror_open(order, delivery->experiment->path, err);
    if (!mirror)
        return false;

    Progress progress = progress_begin(mirror->plan, list_length(order->shard.variants));
    WatchedMirror watched = {mirror, progress, progress.runs_left};
    g_autofree char *name = name_of(delivery);
    notice("Running on %s", name);

    bool ran = delivery->kind->fetch(delivery, (Sink){take_and_show, &watched}, err);
    ran = mirror_sync(mirror, ran ? err : NULL) && ran;
    g_clear_pointer(&mirror, mirror_free);
    delivery_release(delivery);
    return ran;
}

static void collect_task(Delivery *delivery, const Task *task)
{
    delivery->queued = false;
    if (gather(delivery, &delivery->trouble) && is_due(delivery)) {
        g_autofree char *why = delivery->kind->explain(delivery->dispatch, delivery->shard, task);
        error_set(&delivery->trouble, CKX_FAILED, "%s", why);
    }
}

/* Collects the tasks that have left the queue, and describes the rest; NULL if there are none. */
static char *review_queue(Drive *drive, const GArray *tasks)
{
    int total = 0, running = 0, waiting = 0;
    const char *reason = "";

    LIST_EACH (Delivery, delivery, drive->deliveries) {
        const Task *task = &g_array_index(tasks, Task, delivery->shard);
        if (!task_is_queued(task) && delivery->queued)
            collect_task(delivery, task);
        total += delivery->kind->submit != NULL;
        running += task->state == TASK_RUNNING;
        if (task->state == TASK_WAITING && !waiting++ && task->where)
            reason = task->where;
    }
    return running || waiting
               ? g_strdup_printf("%s: %d of %d task%s ended, %d running, %d waiting %s",
                                 queue_kind(drive->dispatch)->title, total - running - waiting,
                                 total, text_plural(total), running, waiting, reason)
               : NULL;
}

static bool wait_for_queue(Drive *drive, GError **err)
{
    double started = monotonic_seconds();
    g_autofree char *shown = NULL;

    for (int failures = 0;;) {
        g_autoptr(GArray) tasks =
            queue_poll(drive->dispatch, failures == QUEUE_FAILURES_BORNE ? err : NULL);
        g_autofree char *line = tasks ? review_queue(drive, tasks) : NULL;
        failures = tasks ? 0 : failures + 1;
        if (tasks ? !line : failures > QUEUE_FAILURES_BORNE)
            return tasks != NULL;
        if (line && !text_equal(g_strchomp(line), shown)) {
            notice_progress(line);
            g_free(shown);
            shown = g_steal_pointer(&line);
        }
        if (!queue_pause(started, err))
            return false;
    }
}

static bool check_troubles(const Drive *drive, GError **err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int count = 0;

    LIST_EACH (Delivery, delivery, drive->deliveries) {
        const GError *trouble = delivery->trouble;
        g_autofree char *name = trouble ? name_of(delivery) : NULL;
        if (trouble && count++ < TROUBLES_SHOWN)
            g_string_append_printf(text, "%s%s: %s", text->len ? "\n" : "", name, trouble->message);
    }
    if (count > TROUBLES_SHOWN)
        g_string_append_printf(text, "\nand %d more", count - TROUBLES_SHOWN);
    return !count || fail(err, "%s", text->str);
}

static void advise(const Drive *drive, const char *cid, GError **err)
{
    if (any_is_queued(drive))
        error_append(err,
                     "\nThe tasks go on. `ckx resume %s` waits for them, and `ckx cancel` ends "
                     "them.",
                     shell_quoted(cid));
    else
        error_append(err, "\nNo finished run is lost; `ckx resume %s` makes the rest.",
                     shell_quoted(cid));
}

/* Those of a dispatch that was cut short may be none. */
static Findings *findings_of(const Dispatch *dispatch, Entry *experiment, GError **err)
{
    g_autoptr(Table) table = experiment_read(experiment, dispatch->id, err);

    if (table)
        table_split_cases(table, NULL, false);

    g_autoptr(Question) question = table ? question_new(table, NULL, err) : NULL;

    if (!question)
        return NULL;
    if (err)
        question_check_metrics(question, table, err);
    return analyse(table, question);
}

Findings *drive_finish(Drive *drive, Entry *experiment, bool detach, GError **err)
{
    g_autofree char *cid = entry_cid(experiment);
    Findings *findings = NULL;

    LIST_EACH (Delivery, delivery, drive->deliveries)
        delivery->experiment = experiment;

    bool whole = for_each_due(drive, fetch, err) && (detach || wait_for_queue(drive, err)) &&
                 check_troubles(drive, err);
    if (!whole) {
        advise(drive, cid, err);
        LIST_EACH (Delivery, delivery, drive->deliveries)
            gather(delivery, NULL);
    }
    if (!whole || !detach)
        findings = findings_of(drive->dispatch, experiment, whole ? err : NULL);
    if (findings && whole)
        fs_discard(drive->dispatch->dir, NULL);
    if (!findings) {
        findings = findings_new();
        findings->experiment = g_steal_pointer(&cid);
        findings->detached = whole && detach ? MAYBE_YES : MAYBE_NO;
    }
    return findings;
}

Findings *drive_resume(const char *dir, Entry *experiment, bool forced, bool detach, GError **err)
{
    g_autoptr(Dispatch) dispatch = dispatch_read(dir, err);

    if (!dispatch || !repo_ready_for_writing(experiment->repo, err))
        return NULL;
    /* `status` and `show` hold the lock for a moment. */
    for (int attempt = 1;
         !dispatch_try_lock(dispatch, experiment, attempt == LOCK_ATTEMPTS ? err : NULL);
         attempt++) {
        if (attempt == LOCK_ATTEMPTS)
            return NULL;
        interrupt_wait(0.05);
    }
    dispatch->force = forced;

    g_autoptr(Drive) drive = drive_new(experiment->store, dispatch);
    return dispatch_attach(dispatch, experiment, err) && dispatch_save(dispatch, err) &&
                   drive_start(drive, experiment, err)
               ? drive_finish(drive, experiment, detach, err)
               : NULL;
}
