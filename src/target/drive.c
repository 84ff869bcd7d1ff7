#include "target/drive.h"

#include "analysis/analysis.h"
#include "analysis/summary.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "record/experiment.h"
#include "run/progress.h"
#include "target/slurm.h"
#include "target/ssh.h"
#include "target/worker.h"

#define TROUBLES_SHOWN 3
/* A busy controller lets a query time out now and then. */
#define QUEUE_FAILURES_BORNE 5
#define LOCK_ATTEMPTS 10

typedef struct {
    cJSON *order;
    Link *link;     /* for a share that is ready over SSH */
    Worker *worker; /* for one that is ready here */
    GError *trouble;
    bool queued;
} Part;

struct Drive {
    const Store *store;
    Dispatch *dispatch;
    guint count;
    Part *parts;
};

Drive *drive_new(const Store *store, Dispatch *dispatch)
{
    Drive *drive = g_new(Drive, 1);

    *drive = (Drive){store, dispatch, dispatch->shares->len, g_new0(Part, dispatch->shares->len)};
    return drive;
}

static void part_release(Part *part)
{
    g_clear_pointer(&part->link, link_free);
    g_clear_pointer(&part->worker, worker_free);
    g_clear_pointer(&part->order, cJSON_Delete);
}

void drive_free(Drive *drive)
{
    for (guint i = 0; i < drive->count; i++) {
        part_release(&drive->parts[i]);
        g_clear_error(&drive->parts[i].trouble);
    }
    g_free(drive->parts);
    g_free(drive);
}

static TargetKind kind_of(const Drive *drive, guint share)
{
    return target_kind(dispatch_target(drive->dispatch, share));
}

static char *name_of(const Drive *drive, guint share)
{
    const char *name = json_text(dispatch_target(drive->dispatch, share), "name");
    return kind_of(drive, share) == TARGET_SLURM ? g_strdup_printf("%s, task %u", name, share)
                                                 : g_strdup(name);
}

typedef bool Stage(Drive *drive, guint share, const Entry *experiment, GError **err);

static bool send_share(Drive *drive, guint share, const Entry *experiment, GError **err)
{
    const Dispatch *dispatch = drive->dispatch;
    Part *part = &drive->parts[share];

    if (kind_of(drive, share) != TARGET_SSH)
        return true;

    g_autoptr(cJSON) secrets = dispatch_secrets(dispatch, err);
    if (!secrets)
        return false;
    part->order = dispatch_order(dispatch, share);
    part->link = link_open(dispatch_target(dispatch, share),
                           json_text(dispatch->document, "ssh_config"), err);
    return part->link && link_send(part->link, part->order, dispatch->bundle_dir, secrets,
                                   experiment ? experiment->path : NULL, err);
}

static bool build_share(Drive *drive, guint share, G_GNUC_UNUSED const Entry *experiment,
                        GError **err)
{
    Part *part = &drive->parts[share];

    if (kind_of(drive, share) != TARGET_LOCAL)
        return !part->link || link_await_ready(part->link, err);

    g_autofree char *place = dispatch_place(drive->dispatch, share);
    part->order = dispatch_order(drive->dispatch, share);
    part->worker = worker_new(drive->store, part->order, drive->dispatch->bundle_dir, place, err);
    return part->worker != NULL;
}

static bool is_due(const Drive *drive, guint share, const Entry *experiment)
{
    return !drive->parts[share].trouble &&
           !(experiment && dispatch_is_home(drive->dispatch, share, experiment));
}

/* A share that fails keeps its trouble, and the others go on, unless the dispatch is new. */
static bool for_each_due(Drive *drive, Stage *stage, const Entry *experiment, GError **err)
{
    for (guint share = 0; share < drive->count; share++) {
        Part *part = &drive->parts[share];
        if (!interrupt_check(err))
            return false;
        if (!is_due(drive, share, experiment) || stage(drive, share, experiment, &part->trouble))
            continue;
        part_release(part);
        if (!experiment) {
            g_autofree char *name = name_of(drive, share);
            g_propagate_prefixed_error(err, g_steal_pointer(&part->trouble), "%s: ", name);
            return false;
        }
    }
    return interrupt_check(err);
}

static bool gather_share(Drive *drive, guint share, const Entry *experiment, GError **err)
{
    return dispatch_gather(drive->dispatch, share, experiment, err);
}

static bool submit(Drive *drive, const Entry *experiment, GError **err)
{
    g_autoptr(GPtrArray) tasks = slurm_queue(drive->dispatch, err);
    g_autofree bool *wanted = g_new0(bool, drive->count);
    int count = 0;

    /* In this order, so that a task which ends in between is not taken for a lost one. */
    if (!tasks || (experiment && !for_each_due(drive, gather_share, experiment, err)))
        return false;
    for (guint share = 0; share < drive->count; share++) {
        drive->parts[share].queued =
            kind_of(drive, share) == TARGET_SLURM && is_due(drive, share, experiment);
        wanted[share] = drive->parts[share].queued && !slurm_is_queued(tasks->pdata[share]);
        count += wanted[share];
    }
    if (!slurm_submit(drive->dispatch, wanted, err))
        return false;
    if (count)
        notice("Submitted %d task%s to Slurm.%s", count, text_plural(count),
               json_yes(drive->dispatch->document, "whole_nodes")
                   ? " Each takes a whole node; " SLURM_FEWER_CPUS "."
                   : "");
    return true;
}

bool drive_start(Drive *drive, const Entry *experiment, GError **err)
{
    return for_each_due(drive, send_share, experiment, err) &&
           for_each_due(drive, build_share, experiment, err) && submit(drive, experiment, err);
}

void drive_abandon(Drive *drive)
{
    bool submitted = false;
    int count;

    for (guint share = 0; share < drive->count; share++) {
        submitted = submitted || drive->parts[share].queued;
        part_release(&drive->parts[share]);
    }
    if (submitted)
        slurm_cancel(drive->dispatch, &count, NULL);
    fs_discard(drive->dispatch->dir, NULL);
}

/* A mirror that shows progress. */
typedef struct {
    Mirror *mirror;
    const cJSON *order;
    Progress progress;
    long most_runs;
} Audience;

static bool take_and_show(void *self, const cJSON *message, const char *file, GError **err)
{
    Audience *audience = self;
    const cJSON *line = json_get(message, "line");
    long before = mirror_runs(audience->mirror);

    if (!mirror_sink(audience->mirror).take(audience->mirror, message, file, err))
        return false;
    if (mirror_runs(audience->mirror) == before)
        return true;
    audience->progress.runs_done++;
    audience->progress.runs_left = audience->most_runs - before - 1;
    progress_show(&audience->progress,
                  (Round){json_int(line, "round", 0), json_yes(line, "warmup")},
                  json_text(cJSON_GetArrayItem(json_get(audience->order, "variants"),
                                               json_int(line, "variant", 0)),
                            "name"));
    return true;
}

/* One machine at a time: two targets may be the same one, and this one is busy with the others. */
static bool run_share(Drive *drive, guint share, const Entry *experiment, GError **err)
{
    Part *part = &drive->parts[share];

    if (!part->order)
        return true;

    g_autoptr(Mirror) mirror = mirror_open(part->order, experiment->path, err);
    if (!mirror)
        return false;

    Progress progress =
        progress_begin(mirror_plan(mirror), (guint)json_length(json_get(part->order, "variants")));
    Audience audience = {mirror, part->order, progress, progress.runs_left};
    Sink sink = {take_and_show, &audience};
    g_autofree char *name = name_of(drive, share);
    notice("Running on %s", name);

    bool ran =
        part->link ? link_run(part->link, sink, err) : worker_record(part->worker, &sink, err);
    ran = mirror_sync(mirror, ran ? err : NULL) && ran;
    g_clear_pointer(&mirror, mirror_free);
    part_release(part);
    return ran;
}

static void collect_task(Drive *drive, guint share, const cJSON *task, const Entry *experiment)
{
    Part *part = &drive->parts[share];

    part->queued = false;
    if (gather_share(drive, share, experiment, &part->trouble) &&
        is_due(drive, share, experiment)) {
        g_autofree char *why = slurm_explain_end(drive->dispatch, share, task);
        error_set(&part->trouble, CKX_FAILED, "%s", why);
    }
}

/* Collects the tasks that have left the queue, and describes the rest; NULL if there are none. */
static char *review_queue(Drive *drive, const GPtrArray *tasks, const Entry *experiment)
{
    int total = 0, running = 0, waiting = 0;
    const char *reason = "";

    for (guint share = 0; share < drive->count; share++) {
        const cJSON *task = tasks->pdata[share];
        bool waits = text_equal(json_text(task, "state"), "waiting");
        if (!slurm_is_queued(task) && drive->parts[share].queued)
            collect_task(drive, share, task, experiment);
        total += kind_of(drive, share) == TARGET_SLURM;
        running += slurm_is_queued(task) && !waits;
        if (waits && !waiting++)
            reason = json_text_or(task, "where", "");
    }
    return running || waiting
               ? g_strdup_printf("Slurm: %d of %d task%s ended, %d running, %d waiting %s",
                                 total - running - waiting, total, text_plural(total), running,
                                 waiting, reason)
               : NULL;
}

static bool wait_for_slurm(Drive *drive, const Entry *experiment, GError **err)
{
    double started = monotonic_seconds();
    g_autofree char *shown = NULL;

    for (int failures = 0;;) {
        g_autoptr(GPtrArray) tasks =
            slurm_queue(drive->dispatch, failures == QUEUE_FAILURES_BORNE ? err : NULL);
        g_autofree char *line = tasks ? review_queue(drive, tasks, experiment) : NULL;
        failures = tasks ? 0 : failures + 1;
        if (tasks ? !line : failures > QUEUE_FAILURES_BORNE)
            return tasks != NULL;
        if (line && !text_equal(g_strchomp(line), shown)) {
            notice_progress(line);
            g_free(shown);
            shown = g_steal_pointer(&line);
        }
        if (!slurm_pause(started, err))
            return false;
    }
}

static bool check_troubles(const Drive *drive, GError **err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int count = 0;

    for (guint share = 0; share < drive->count; share++) {
        const GError *trouble = drive->parts[share].trouble;
        g_autofree char *name = trouble ? name_of(drive, share) : NULL;
        if (trouble && count++ < TROUBLES_SHOWN)
            g_string_append_printf(text, "%s%s: %s", text->len ? "\n" : "", name, trouble->message);
    }
    if (count > TROUBLES_SHOWN)
        g_string_append_printf(text, "\nand %d more", count - TROUBLES_SHOWN);
    return !count || fail(err, "%s", text->str);
}

static void advise(const Drive *drive, const char *cid, GError **err)
{
    bool queued = false;

    for (guint share = 0; share < drive->count; share++)
        queued = queued || drive->parts[share].queued;
    if (queued)
        error_append(err,
                     "\nThe tasks go on. `ckx resume %s` waits for them, and `ckx cancel` ends "
                     "them.",
                     shell_quoted(cid));
    else
        error_append(err, "\nNo finished run is lost; `ckx resume %s` makes the rest.",
                     shell_quoted(cid));
}

/* Those of a dispatch that was cut short may be none. */
static cJSON *findings_of(const Dispatch *dispatch, Entry *experiment, GError **err)
{
    g_autoptr(Table) table = experiment_read(experiment, dispatch_id(dispatch), err);
    g_autoptr(Question) question = table ? question_new(table, NULL, err) : NULL;

    if (!question)
        return NULL;
    if (err)
        question_check_metrics(question, table, err);
    return analyse(table, question);
}

cJSON *drive_finish(Drive *drive, Entry *experiment, bool detach, GError **err)
{
    g_autofree char *cid = entry_cid(experiment);
    bool whole = for_each_due(drive, run_share, experiment, err) &&
                 (detach || wait_for_slurm(drive, experiment, err)) && check_troubles(drive, err);
    cJSON *findings = NULL;

    if (!whole) {
        advise(drive, cid, err);
        for (guint share = 0; share < drive->count; share++)
            gather_share(drive, share, experiment, NULL);
    }
    if (!whole || !detach)
        findings = findings_of(drive->dispatch, experiment, whole ? err : NULL);
    if (findings && whole)
        fs_discard(drive->dispatch->dir, NULL);
    if (!findings) {
        findings = cJSON_CreateObject();
        json_set_text(findings, "experiment", cid);
        json_set_bool(findings, "detached", whole && detach);
    }
    return findings;
}

cJSON *drive_resume(const char *dir, Entry *experiment, bool forced, bool detach, GError **err)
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
    json_set_bool(dispatch->document, "force", forced);

    g_autoptr(Drive) drive = drive_new(experiment->store, dispatch);
    return dispatch_attach(dispatch, experiment, err) && dispatch_save(dispatch, err) &&
                   drive_start(drive, experiment, err)
               ? drive_finish(drive, experiment, detach, err)
               : NULL;
}
