#include "run/rounds.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "analysis/analyse.h"
#include "base/fs.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "machine/machine.h"
#include "record/recording.h"
#include "record/traces.h"
#include "run/agreement.h"
#include "run/duet.h"
#include "run/expected_output.h"
#include "run/layouts.h"
#include "run/measure.h"
#include "run/observing.h"
#include "run/printed_secrets.h"
#include "run/progress.h"
#include "run/references.h"
#include "run/turns.h"
#include "run/unmoved.h"
#include "stats/verdict.h"
#include "table/cases.h"

/* However slow the runs, a budget leaves enough rounds for an interval. */
#define FEWEST_ADAPTIVE_ROUNDS 3
/* A suite takes long, and with fewer its corrected intervals would show little. */
#define FEWEST_SUITE_ROUNDS 10
#define FAILURES_BEFORE_DROPPING 3
/* The kernel counts CPU time in ticks, too coarse for a shorter experiment. */
#define SHORTEST_LOAD_WINDOW 0.3

typedef struct {
    const RoundsRequest *request;
    Session *session;
    const Plan *plan;
    Table *table;
    Meter *meter;
    Duet *duet; /* in its place, if the plan asks for duets */
    char *refusal;
    Watch *unmoved;
    Observing *observing;
    Progress progress;
    Agreement *agreement;
    bool checks_outputs;
    int fewest; /* that are made whatever the budget */
    int seed, layouts, *order;
    guint *cursors; /* for each variant, its first row that no round has claimed yet */
} Rounds;

static void rounds_clear(Rounds *rounds)
{
    g_clear_pointer(&rounds->meter, meter_free);
    g_clear_pointer(&rounds->duet, duet_free);
    g_free(rounds->refusal);
    watch_free(rounds->unmoved);
    observing_free(rounds->observing);
    layouts_end(rounds->session);
    g_clear_pointer(&rounds->agreement, agreement_free);
    g_free(rounds->order);
    g_free(rounds->cursors);
    notice_end_progress();
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rounds, rounds_clear)

static const TableVariant *results_of(const Rounds *rounds, guint index)
{
    return rounds->table->variants->pdata[index];
}

static Workload *workload_of(const Rounds *rounds, guint index)
{
    return rounds->session->workloads->pdata[index];
}

static Run *run_in_round(const Rounds *rounds, guint variant, Round round)
{
    const Recording *recording = rounds->request->target->recording;
    Run *run = run_new();

    run->recording = g_strdup(recording->header->id);
    run->machine = g_strdup(recording_machine(recording)->id);
    run->variant = (int)variant;
    run->round = round.number;
    run->warmup = round.warmup;
    return run;
}

static bool commit(Rounds *rounds, Run *run, GError **err)
{
    const RoundsRequest *request = rounds->request;

    conceal_run(run);
    return (!request->journal || journal_write(request->journal, run, err)) &&
           journal_add_run(run, request->target, err) &&
           (!request->on_run || request->on_run(run, request->listener, err));
}

static bool was_run_before(const Rounds *rounds, guint index, Round round)
{
    const TableVariant *results = results_of(rounds, index);
    guint next = rounds->cursors[index];
    const Row *row = next < results->rows->len ? variant_row(results, next) : NULL;

    return row && row->round == round.number && row->warmup == round.warmup;
}

/* An exact count is kept to the end. Adaptive rounds give up on a variant that can win nothing. */
static bool is_out(const Rounds *rounds, guint index)
{
    const TableVariant *results = results_of(rounds, index);
    guint count = results->rows->len;

    if (!count)
        return false;

    RowStatus last = variant_row(results, count - 1)->status;
    if (workload_of(rounds, index)->blocked || last == ROW_UNAVAILABLE)
        return true;
    if (rounds->plan->repetitions || count < FAILURES_BEFORE_DROPPING)
        return false;
    for (guint i = count - FAILURES_BEFORE_DROPPING; i < count; i++) {
        if (variant_row(results, i)->status == ROW_OK)
            return false;
    }
    return true;
}

static bool mark_wrong(void *rounds, guint index, Round round, const char *difference, GError **err)
{
    g_autoptr(Run) run = run_in_round(rounds, index, round);

    run->amends = true;
    run_set_status(run, ROW_WRONG_OUTPUT, difference);
    return commit(rounds, run, err);
}

/* In the plan's order and not the round's, so that a new reference is the baseline's output. */
static bool check_references(Rounds *rounds, Round round, bool resumed, GError **err)
{
    Session *session = rounds->session;
    const char *entry_dir = rounds->request->entry_dir;
    g_autofree char *dir =
        session->program && entry_dir ? fs_join(entry_dir, RECORDINGS_DIR, session->id) : NULL;

    for (guint i = 0; session->program && i < session->workloads->len; i++) {
        g_autofree char *difference = NULL;
        /* The cache may have been emptied between the halves of a resumed round. */
        if (ran_well_in(results_of(rounds, i), round) &&
            (!resumed || fs_exists(workload_of(rounds, i)->out)) &&
            (!references_check(session, workload_of(rounds, i), dir, &difference, err) ||
             (difference && !mark_wrong(rounds, i, round, difference, err))))
            return false;
    }
    return true;
}

/* NULL if they are not kept. The analysis reads stacks back, even when nothing is recorded. */
static const char *home_of_traces(const Rounds *rounds)
{
    const Probe *probe = rounds->plan->probe;

    return probe && probe->write_folded   ? rounds->request->target->recording->entry_dir
           : probe || *rounds->plan->keep ? rounds->request->entry_dir
                                          : NULL;
}

static bool keep_trace(const Rounds *rounds, guint index, Round round, GError **err)
{
    g_autofree char *trace = trace_dir_of(workload_of(rounds, index));
    Row row = {.point = results_of(rounds, index)->description->point,
               .round = round.number,
               .warmup = round.warmup};

    return conceal_run_trace(trace, err) && traces_keep(trace, home_of_traces(rounds), &row, err);
}

/* A run that was cancelled is no result, and its signal may have come a moment before ours. */
static bool check_not_cancelled(const Run *run, GError **err)
{
    int code = run->return_code;

    if (run->status == ROW_FAILED)
        interrupt_wait(code == 128 + SIGTERM || code == 128 + SIGKILL ? 2 : 0.1);
    return interrupt_check(err);
}

static Run *begin_run(Rounds *rounds, Round round, int position, int seed)
{
    guint index = (guint)rounds->order[position];
    const Workload *workload = workload_of(rounds, index);
    /* What stops a variant from running at all is a result, and no warm-up. */
    Run *run = run_in_round(rounds, index, workload->blocked ? (Round){0, false} : round);

    if (!rounds->request->on_run)
        progress_show(&rounds->progress, round, workload->variant->name);
    observing_before(rounds->observing, index, round);
    run->position = position;
    run->time = (double)g_get_real_time() / G_USEC_PER_SEC;
    if (workload->uses_seed)
        run->seed = seed;
    return run;
}

static bool end_run(Rounds *rounds, Run *run, Round round, GError **err)
{
    guint index = (guint)run->variant;
    Workload *workload = workload_of(rounds, index);

    run->layout = layout_of_run(workload, round, rounds->layouts);
    if ((rounds->request->may_be_cancelled && !check_not_cancelled(run, err)) ||
        !observing_after(rounds->observing, run, &rounds->refusal, err) ||
        (!run->reason && !conceal_run_output(rounds->session, workload, err)) ||
        !outputs_note(rounds->session, workload, round, rounds->request->entry_dir, run, err))
        return false;
    if (run->status == ROW_UNAVAILABLE)
        run->warmup = false;
    if (run->converted && recording_has_bare_numbers(rounds->request->target->recording))
        return fail(err,
                    "the release that began this recording read numbers without their units, so "
                    "its runs cannot be mixed with new ones; start a new benchmark");
    agreement_note_run(rounds->agreement, index, run);
    rounds->progress.runs_done++;
    if (home_of_traces(rounds) && run->metrics && !keep_trace(rounds, index, round, err))
        return false;
    return commit(rounds, run, err);
}

/* The run at this position and, with `together`, the later ones that it is compared with. */
static bool run_from(Rounds *rounds, Round round, int position, int seed, bool together,
                     GError **err)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    guint first = (guint)rounds->order[position];
    int count =
        together && !workload_of(rounds, first)->blocked ? (int)rounds->session->workloads->len : 0;

    g_ptr_array_add(runs, begin_run(rounds, round, position, seed));
    while (++position < count) {
        guint index = (guint)rounds->order[position];
        if (duet_joins(rounds->duet, first, index) && !workload_of(rounds, index)->blocked &&
            !was_run_before(rounds, index, round) && !is_out(rounds, index))
            g_ptr_array_add(runs, begin_run(rounds, round, position, seed));
    }
    unmoved_forget(rounds->unmoved);
    if (!(rounds->duet ? duet_measure(rounds->duet, runs, seed, err)
                       : meter_measure(rounds->meter, workload_of(rounds, first), seed, NULL,
                                       runs->pdata[0], err)))
        return false;
    if (runs->len == 1)
        unmoved_note(rounds->unmoved, workload_of(rounds, first), runs->pdata[0]);
    LIST_EACH (Run, run, runs)
        if (!end_run(rounds, run, round, err))
            return false;
    return true;
}

static bool has_references(const Session *session)
{
    LIST_EACH (const Workload, workload, session->program ? session->workloads : NULL) {
        g_auto(GStrv) names = references_checked_files(session, workload);
        if (*names)
            return true;
    }
    return false;
}

/*
 * The file exists from a round's first run until its outputs are judged. So a resume can tell a
 * whole round that still has to be judged from one whose outputs the next has begun to overwrite.
 */
static char *unjudged_mark(const Rounds *rounds, Round round)
{
    return g_strdup_printf("%s/unjudged-%s-%d", rounds->session->work_dir,
                           round.warmup ? "warmup" : "round", round.number);
}

static bool set_mark(const char *path, GError **err)
{
    g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return fd >= 0 || fail_errno(err, "cannot create %s", path);
}

/* Sets *alive to whether any variant took part. */
static bool run_round(Rounds *rounds, Round round, bool *alive, GError **err)
{
    int count = (int)rounds->session->workloads->len;
    int seed = schedule_round(rounds->seed, round, rounds->order, count);
    long runs_before = rounds->progress.runs_done;
    g_autofree char *mark = rounds->checks_outputs ? unjudged_mark(rounds, round) : NULL;
    bool resumed = false, together = rounds->duet && !duet_is_serial(rounds->duet, round);

    *alive = false;
    for (int position = 0; position < count; position++, rounds->progress.runs_left--) {
        guint index = (guint)rounds->order[position];
        bool done = was_run_before(rounds, index, round);
        if (!done && is_out(rounds, index))
            continue;
        if (!done && rounds->progress.runs_done == runs_before &&
            ((mark && !set_mark(mark, err)) ||
             !layouts_place(rounds->session, round, rounds->layouts, err)))
            return false;
        if (!done && !run_from(rounds, round, position, seed, together, err))
            return false;
        rounds->cursors[index]++;
        resumed = resumed || done;
        *alive = true;
    }
    if (!mark || (rounds->progress.runs_done == runs_before && !fs_exists(mark)))
        return true;
    if (!check_references(rounds, round, resumed, err) ||
        !agreement_check_round(rounds->agreement, round, err))
        return false;
    unlink(mark);

    StageKind stage = header_stage(rounds->request->target->recording->header);
    /* A search says for itself how much it compares. */
    if (!runs_before && (stage == STAGE_NONE || stage == STAGE_SWEEP))
        agreement_warn_of_silence(rounds->agreement, round);
    return true;
}

static bool is_catching_up(const Rounds *rounds)
{
    for (guint i = 0; i < rounds->session->workloads->len; i++) {
        if (rounds->cursors[i] < results_of(rounds, i)->rows->len &&
            !workload_of(rounds, i)->blocked)
            return true;
    }
    return false;
}

static const char *reason_to_stop(const Rounds *rounds, int done)
{
    const Plan *plan = rounds->plan;

    if (plan->repetitions)
        return done == plan->repetitions ? "count" : NULL;
    if (is_catching_up(rounds))
        return done == plan->last_round ? "max_rounds" : NULL;
    if (is_look(plan->max_rounds, done)) {
        traces_fill_zeros(rounds->table);
        if (analysis_is_settled(rounds->table, rounds->request->question))
            return "settled";
    }
    if (done == plan->last_round)
        return "max_rounds";
    return done >= rounds->fewest && monotonic_seconds() - rounds->progress.started > plan->budget
               ? "budget"
               : NULL;
}

/* After a round. `made` counts the rounds so far, with the warm-ups. */
static void stretch_for_suite(Rounds *rounds, int made)
{
    const Plan *plan = rounds->plan;
    guint cases = rounds->fewest == FEWEST_SUITE_ROUNDS || plan->repetitions || plan->staged ||
                          json_get(plan->document, "budget")
                      ? 0
                      : table_most_cases(rounds->table);

    if (!cases)
        return;

    int count = MIN(FEWEST_SUITE_ROUNDS, plan->last_round);
    long runs_left = (long)MAX(plan->warmup + count - made, 0) * rounds->table->variants->len;
    rounds->fewest = FEWEST_SUITE_ROUNDS;
    progress_stretch(&rounds->progress, cases, count, runs_left);
}

static const char *run_all(Rounds *rounds, GError **err)
{
    bool alive = true;

    for (int i = 0; i < rounds->plan->warmup && alive && !rounds->refusal; i++) {
        if (!run_round(rounds, (Round){i, true}, &alive, err))
            return NULL;
        if (rounds->progress.runs_done)
            stretch_for_suite(rounds, i + 1);
    }
    for (int done = 0;;) {
        if (!rounds->refusal && !run_round(rounds, (Round){done++, false}, &alive, err))
            return NULL;
        if (rounds->refusal)
            return "refusal";
        if (rounds->progress.runs_done &&
            rounds->progress.runs_done <=
                (long)rounds->table->variants->len * FEWEST_ADAPTIVE_ROUNDS)
            stretch_for_suite(rounds, rounds->plan->warmup + done);

        const char *reason = alive ? reason_to_stop(rounds, done) : "failures";
        if (rounds->duet && (rounds->refusal = duet_refusal(rounds->duet, reason != NULL)))
            return "refusal";
        if (reason)
            return reason;
    }
}

static double own_cpu_seconds(void)
{
    double seconds = 0;

    for (int i = 0; i < 2; i++) {
        struct rusage usage;
        getrusage(i ? RUSAGE_CHILDREN : RUSAGE_SELF, &usage);
        seconds += (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    }
    return seconds;
}

static RecordingOutcome *run_in_turn(const RoundsRequest *request, GError **err)
{
    const Plan *plan = request->session->plan;
    guint count = request->session->workloads->len;
    int seed = request->target->recording->header->seed;
    double others = own_cpu_seconds() - machine_busy_seconds();
    g_auto(Rounds) rounds = {
        .request = request,
        .session = request->session,
        .plan = plan,
        .table = request->target->table,
        .meter = plan->duet ? NULL : meter_new(request->session, false, err),
        .duet = plan->duet
                    ? duet_new(request->session, request->target->table, request->question, err)
                    : NULL,
        .unmoved = unmoved_watch(request->session),
        .observing = observing_new(request->session, request->target, request->experiment),
        .layouts = request->target->recording->header->layouts,
        .progress = progress_begin(plan, count),
        .agreement = agreement_new(request->session, request->target->table, request->question,
                                   mark_wrong, &rounds),
        .fewest = FEWEST_ADAPTIVE_ROUNDS,
        .seed = seed == NO_NUMBER ? 0 : seed,
        .order = g_new(int, count),
        .cursors = g_new0(guint, count),
    };

    rounds.checks_outputs =
        agreement_has_checks(rounds.agreement) || has_references(request->session);

    layouts_begin(request->session);

    const char *stopped_by =
        (rounds.meter || rounds.duet) && observing_check_resume(rounds.observing, err)
            ? run_all(&rounds, err)
            : NULL;
    /* The working folders stay for a resume. */
    for (guint i = 0; !stopped_by && i < count; i++)
        conceal_logs(workload_of(&rounds, i), !rounds.checks_outputs);
    if (!stopped_by)
        return NULL;
    /* The runs' CPU time becomes ours only when the launcher has ended. */
    g_clear_pointer(&rounds.meter, meter_free);
    g_clear_pointer(&rounds.duet, duet_free);
    others += machine_busy_seconds() - own_cpu_seconds();

    double elapsed = monotonic_seconds() - rounds.progress.started;
    g_autoptr(RecordingOutcome) outcome = recording_outcome_new();
    outcome->stopped_by = g_strdup(stopped_by);
    outcome->refusal =
        rounds.refusal ? g_steal_pointer(&rounds.refusal) : observing_refusal(rounds.observing);
    outcome->seconds = round(elapsed * 1000) / 1000;
    if (elapsed >= SHORTEST_LOAD_WINDOW)
        outcome->other_cpu_load = round(fmax(0, others) / elapsed * 100) / 100;
    return agreement_conclude(rounds.agreement, outcome, err) ? g_steal_pointer(&outcome) : NULL;
}

RecordingOutcome *rounds_run(const RoundsRequest *request, GError **err)
{
    Recording *recording =
        request->target->table->recordings->pdata[request->target->recording->index];
    g_auto(Fd) turn = -1;

    if (!turn_take(request->session, recording->experiment, &turn, err))
        return NULL;
    recording->under_way = true;

    RecordingOutcome *outcome = run_in_turn(request, err);
    recording->under_way = false;
    return outcome;
}
