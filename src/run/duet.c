#include "run/duet.h"

#include <math.h>

#include "analysis/values.h"
#include "base/text.h"
#include "run/shared_files.h"

#define ROUNDS_PER_SERIAL 5
#define RUNS_TO_REFUSE 3
#define RUNS_JUDGED 100
/* One sample, or a shell that is starting a program, is no reason to refuse. */
#define LEAST_SECONDS (2 * ACTIVITY_PERIOD_MS / 1e3)

struct Duet {
    const Session *session;
    const Table *table;
    GPtrArray *meters;
    int *groups; /* of each variant */
    SharedFiles *files;
    guint8 cpu[LAUNCH_MAX_CPUS / 8];
    bool has_one_cpu;
};

/* What CPU time would leave out or get wrong, with the fraction of a run that may be so. */
static const struct {
    const char *metric;
    double most;
    const char *what;
} limits[] = {
    {"wait_time", 0.05, "waits for"},
    {"parallel_time", 0.1, "uses several CPUs for"},
    {"untimed_time", 0.2, "times itself, and leaves out"},
};

bool duet_check(const Table *table, const Question *question, GError **err)
{
    g_autoptr(GPtrArray) groups =
        question->factor ? question_groups(question, table, question->factor) : NULL;

    LIST_EACH (const Group, group, groups)
        if (group->members->len > PLAN_MAX_AT_ONCE)
            return fail_usage(err, "--duet runs at most %d variants at once, and %u are compared",
                              PLAN_MAX_AT_ONCE, group->members->len);
    return true;
}

static void choose_cpu(Duet *duet)
{
    guint8 allowed[LAUNCH_MAX_CPUS / 8];
    int last = 0, count = 0;

    session_cpus(duet->session, allowed);
    for (int cpu = 0; cpu < LAUNCH_MAX_CPUS; cpu++) {
        if (allowed[cpu / 8] & 1 << cpu % 8) {
            last = cpu;
            count++;
        }
    }
    duet->cpu[last / 8] = (guint8)(1 << last % 8);
    duet->has_one_cpu = count == 1;
}

Duet *duet_new(const Session *session, const Table *table, const Question *question, GError **err)
{
    Duet *duet = g_new(Duet, 1);
    g_autoptr(GPtrArray) groups =
        question->factor ? question_groups(question, table, question->factor) : NULL;
    int number = 0;

    *duet = (Duet){session, table, g_ptr_array_new_with_free_func((GDestroyNotify)meter_free),
                   g_new0(int, table->variants->len), shared_files_new()};
    choose_cpu(duet);
    LIST_EACH (const Group, group, groups) {
        number++;
        for (guint i = 0; i < group->members->len; i++)
            duet->groups[GPOINTER_TO_UINT(group->members->pdata[i])] = number;
        while (duet->meters->len < group->members->len) {
            Meter *meter = meter_new(session, false, err);
            if (!meter) {
                duet_free(duet);
                return NULL;
            }
            g_ptr_array_add(duet->meters, meter);
        }
    }
    if (duet->meters->len)
        return duet;
    duet_free(duet);
    error_set(err, CKX_USAGE, "--duet needs variants to compare");
    return NULL;
}

void duet_free(Duet *duet)
{
    g_ptr_array_unref(duet->meters);
    shared_files_free(duet->files);
    g_free(duet->groups);
    g_free(duet);
}

bool duet_joins(const Duet *duet, guint first, guint second)
{
    return duet->groups[first] && duet->groups[first] == duet->groups[second];
}

/* By the median of its latest serial runs, warm-ups included, if there are that many. */
static char *objection_to(const TableVariant *variant, guint fewest)
{
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autoptr(GArray) fractions = g_array_new(false, false, sizeof(double));
        for (guint row = variant->rows->len - MIN(variant->rows->len, RUNS_JUDGED);
             row < variant->rows->len; row++) {
            double seconds = columns_get(&variant->metrics, limits[i].metric, row),
                   whole = columns_get(&variant->metrics, "wall_time", row);
            /* On a busy machine the wall time holds the wait for a CPU too. */
            whole = i ? whole : row_cpu_seconds(variant, row) + seconds;

            double fraction = seconds < LEAST_SECONDS ? 0 : fmin(1, seconds / whole);
            if (!isnan(seconds) && variant_row(variant, row)->status == ROW_OK &&
                !variant_row(variant, row)->duet)
                g_array_append_val(fractions, fraction);
        }

        double usual = fractions->len >= fewest ? sample_median(sample_of(fractions)) : 0;
        if (usual > limits[i].most)
            return g_strdup_printf("%s %s %.0f%% of a run, so its CPU time is not its speed; "
                                   "measure it without --duet",
                                   variant->name, limits[i].what, usual * 100);
    }
    return NULL;
}

static char *objection(const Duet *duet, guint fewest)
{
    char *found = g_strdup(shared_files_clash(duet->files));

    LIST_EACH (const TableVariant, variant, duet->table->variants)
        found = found ? found : objection_to(variant, fewest);
    return found;
}

char *duet_refusal(const Duet *duet, bool at_end)
{
    return objection(duet, at_end ? 1 : RUNS_TO_REFUSE);
}

bool duet_is_serial(const Duet *duet, Round round)
{
    g_autofree char *doubt = objection(duet, 1);

    for (guint i = 0; i < duet->session->workloads->len; i++) {
        const Workload *workload = duet->session->workloads->pdata[i];
        /* One that is never run again must not hold the others up. */
        if (!workload->blocked && !shared_files_knows(duet->files, workload) &&
            variant_status(table_variant(duet->table, i), NULL) == ROW_OK)
            return true;
    }
    return doubt || round.warmup || round.number % ROUNDS_PER_SERIAL == 0;
}

/* Every other time of a run that shared its CPU includes the others' turns. */
static void keep_cpu_time(Run *run)
{
    double seconds =
        json_number(run->metrics, "user_time") + json_number(run->metrics, "system_time");

    if (!run->metrics)
        return;
    json_set_number(run->metrics, "execution_time", seconds / MAX(run->repeat, 1));
    if (run->repeat)
        json_set_number(run->metrics, "total_execution_time", seconds);
    if (run->duet) {
        json_remove(run->metrics, "wall_time");
        g_clear_pointer(&run->timer, cJSON_Delete);
    }
}

static double idle_seconds(const Run *run)
{
    return json_number(run->metrics, "wall_time") - json_number(run->metrics, "user_time") -
           json_number(run->metrics, "system_time");
}

static double seconds_waited(const Activity *activity, const Run *run)
{
    return fmax(0, fmin(activity->waiting, idle_seconds(run)));
}

static void note_activity(const Duet *duet, const Activity *activity, Run *run)
{
    cJSON *metrics = run->metrics;
    double wall = json_number(metrics, "wall_time"),
           own = json_number(metrics, run->repeat ? "total_execution_time" : "execution_time");

    json_set_number(metrics, "wait_time", seconds_waited(activity, run));
    json_set_number(metrics, "parallel_time",
                    duet->has_one_cpu ? 0 : fmax(activity->parallel, -idle_seconds(run)));
    if (own != wall)
        json_set_number(metrics, "untimed_time", fabs(wall - own));
}

static bool measure_alone(Duet *duet, Run *run, int seed, GError **err)
{
    Workload *workload = duet->session->workloads->pdata[run->variant];
    Meter *meter = duet->meters->pdata[0];
    bool first = !workload->blocked && !shared_files_knows(duet->files, workload);
    Activity activity = {.written = first ? shared_files_begin(duet->files, workload) : NULL};

    if (!meter_measure(meter, workload, seed, &activity, run, err))
        return false;
    if (first)
        shared_files_end(duet->files, workload);
    if (run->metrics)
        note_activity(duet, &activity, run);
    keep_cpu_time(run);
    return true;
}

bool duet_measure(Duet *duet, const GPtrArray *runs, int seed, GError **err)
{
    enum { PREPARE, START, WAIT, CONCLUDE, STEPS };
    Activity activities[PLAN_MAX_AT_ONCE] = {0};

    if (runs->len == 1)
        return measure_alone(duet, runs->pdata[0], seed, err);
    /* Each step is over for all before the next begins, so that only the runs overlap. */
    for (int step = 0; step < STEPS; step++) {
        for (guint i = 0; i < runs->len; i++) {
            Run *run = runs->pdata[i];
            Meter *meter = duet->meters->pdata[i];
            Workload *workload = duet->session->workloads->pdata[run->variant];
            Sharing sharing = {duet->cpu, (int)runs->len, &activities[i]};
            activities[i].next = i + 1 < runs->len ? &activities[i + 1] : NULL;
            if (!(step == PREPARE ? meter_prepare(meter, workload, seed, run, err)
                  : run->reason   ? true
                  : step == START ? meter_start(meter, workload, &sharing, err)
                  : step == WAIT  ? meter_wait(meter, err)
                                  : meter_conclude(meter, workload, run, err)))
                return false;
        }
    }
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        run->duet = true;
        if (run->metrics)
            json_set_number(run->metrics, "wait_time", seconds_waited(&activities[i], run));
        keep_cpu_time(run);
    }
    return true;
}
