#include "analysis/resources.h"

#include <math.h>

/* Of a difference. */
#define MOST 0.6
#define WORTH_NAMING 0.25
#define PARALLEL_CPUS 1.1
#define CLEAR_RATIO 1.25
#define IDLE_LOAD 0.3
#define LONGEST_QUEUE 10

/* The most that one is likely to cost, in seconds of each cause. */
static const struct {
    const char *metric;
    double system_time, waiting;
} counts[] = {
    {"page_faults", 1e-5, 0},
    {"context_switches", 2e-5, INFINITY},
    {"bytes_read", 2e-9, 1e-8},
    {"bytes_written", 5e-9, 1e-8},
};

static double cpus_busy(const MeanDifference *cpu, const MeanDifference *wall)
{
    return fmax(cpu->baseline / wall->baseline, cpu->candidate / wall->candidate);
}

bool runs_in_parallel(const SharedRounds *rounds)
{
    g_autofree RunValues *values = run_values_of_cpu_time(rounds);
    MeanDifference cpu = difference_of(rounds, values, 0.95),
                   wall = difference_of_metric(rounds, "wall_time", 0.95);

    return cpus_busy(&cpu, &wall) > PARALLEL_CPUS;
}

static bool accounts_for(Interval part, double whole)
{
    return is_shown(part) && part.value / whole >= MOST;
}

static TimeCause *cause_with_counts(const SharedRounds *rounds, TimeCause cause, double confidence)
{
    double seconds = cause.kind == CAUSE_SYSTEM_TIME ? cause.difference.value : cause.whole;

    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        MeanDifference count = difference_of_metric(rounds, counts[i].metric, confidence);
        double cost = cause.kind == CAUSE_SYSTEM_TIME ? counts[i].system_time : counts[i].waiting;
        if (!is_shown(count.difference) ||
            !(count.difference.value * cost / seconds >= WORTH_NAMING) ||
            fmax(count.baseline, count.candidate) <
                CLEAR_RATIO * fmin(count.baseline, count.candidate))
            continue;
        count.name = g_strdup(counts[i].metric);
        list_add(&cause.counts, g_memdup2(&count, sizeof count));
    }
    return g_memdup2(&cause, sizeof cause);
}

/* On a busy machine more work also waits longer for a CPU, and is still the cause. */
static bool may_be_queueing(const SharedRounds *rounds, const MeanDifference *cpu,
                            const MeanDifference *wall)
{
    const RecordingOutcome *outcome = rounds->variants[CANDIDATE]->recording->outcome;
    double stretch = fmin(wall->baseline / cpu->baseline, wall->candidate / cpu->candidate);

    return !(outcome && outcome->other_cpu_load < IDLE_LOAD) &&
           cpu->difference.value * fmin(stretch, LONGEST_QUEUE) / wall->difference.value > 1 - MOST;
}

TimeCause *find_cause(const SharedRounds *rounds, double confidence)
{
    g_autofree RunValues *walls = run_values_of(rounds, "wall_time"),
                         *cpus = run_values_of_cpu_time(rounds),
                         *waits = run_values_less(rounds, walls, cpus);
    MeanDifference wall = difference_of(rounds, walls, confidence),
                   cpu = difference_of(rounds, cpus, confidence);
    Interval waiting = difference_of(rounds, waits, confidence).difference,
             system = difference_of_metric(rounds, "system_time", confidence).difference;
    double whole = wall.difference.value, busy = cpus_busy(&cpu, &wall);
    bool parallel = busy > PARALLEL_CPUS;

    if (!parallel && accounts_for(waiting, whole) && !may_be_queueing(rounds, &cpu, &wall))
        return cause_with_counts(rounds, (TimeCause){CAUSE_WAITING, whole, false, waiting, NULL},
                                 confidence);
    /* Even if one thread did all of the extra work. */
    if (parallel && fmax(cpu.difference.low / whole, cpu.difference.high / whole) < 1 - MOST)
        return cause_with_counts(
            rounds, (TimeCause){CAUSE_PARALLELISM, whole, false, cpu.difference, NULL}, confidence);
    if (parallel && !accounts_for(cpu.difference, whole))
        return NULL;
    whole = parallel ? cpu.difference.value : whole;
    return accounts_for(system, whole)
               ? cause_with_counts(rounds,
                                   (TimeCause){CAUSE_SYSTEM_TIME, whole, parallel, system, NULL},
                                   confidence)
               : NULL;
}
