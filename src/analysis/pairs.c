#include "analysis/pairs.h"

#include <math.h>

#include "base/text.h"
#include "plan/command_line.h"
#include "plan/keys.h"
#include "stats/blocks.h"
#include "stats/bootstrap.h"
#include "stats/distribution.h"
#include "stats/places.h"

/* Duets are biased for programs that are unlike, which a ratio beyond this shows them to be. */
#define ALIKE_RATIO 1.25
/* No noise puts a single round so far from the rest, but a rare slow run does. */
#define RARE_RATIO 2
#define LEAST_DISAGREEMENT 0.01
#define DISAGREEMENT_CONFIDENCE 0.995
#define SHORTEST_DUET_SECONDS 0.005

static Interval ratio_in_rounds(const Samples *samples, const Question *question, double confidence)
{
    Sample a = sample_of(samples->baseline), b = sample_of(samples->candidate);

    if (samples->layouts)
        return ratio_over_layouts(a, b, layouts_of(samples->layouts), confidence);
    return (question->plan->interval == METHOD_BCA ? bca_ratio : ratio_of_means)(a, b, true,
                                                                                 confidence);
}

static Samples rounds_with(const Samples *all, bool duet)
{
    Samples some = {.baseline = g_array_new(false, false, sizeof(double)),
                    .candidate = g_array_new(false, false, sizeof(double)),
                    .paired = true,
                    .layouts = all->layouts ? g_array_new(false, false, sizeof(int)) : NULL};

    for (guint i = 0; i < all->baseline->len; i++) {
        if (g_array_index(all->duets, bool, i) != duet)
            continue;
        g_array_append_val(some.baseline, g_array_index(all->baseline, double, i));
        g_array_append_val(some.candidate, g_array_index(all->candidate, double, i));
        if (some.layouts)
            g_array_append_val(some.layouts, g_array_index(all->layouts, int, i));
    }
    return some;
}

static double log_ratio_at(const Samples *samples, guint i)
{
    return log(g_array_index(samples->candidate, double, i) /
               g_array_index(samples->baseline, double, i));
}

static int place_at(const Samples *samples, guint i)
{
    return samples->layouts ? place_of(g_array_index(samples->layouts, int, i)) : 0;
}

/* How far each serial round's log ratio is from that of the duets at the same place. */
static GArray *gaps_of(const Samples *serial, const Samples *duets, double ratio)
{
    GArray *gaps = g_array_new(false, false, sizeof(double));
    double sums[PLACES] = {0}, counts[PLACES] = {0};

    for (guint i = 0; i < duets->baseline->len; i++) {
        sums[place_at(duets, i)] += log_ratio_at(duets, i);
        counts[place_at(duets, i)]++;
    }
    for (guint i = 0; i < serial->baseline->len; i++) {
        int place = place_at(serial, i);
        double gap =
            log_ratio_at(serial, i) - (counts[place] ? sums[place] / counts[place] : log(ratio));
        g_array_append_val(gaps, gap);
    }
    return gaps;
}

static double relative_variance(const GArray *values)
{
    return sample_variance(sample_of(values)) / pow(sample_mean(sample_of(values)), 2);
}

/* So few serial rounds say little of their own noise, so that of all the runs is tried too. */
static bool disagree(const GArray *gaps, const Samples *all)
{
    Interval gap = sample_summarise(sample_of(gaps), DISAGREEMENT_CONFIDENCE).mean;
    double noise =
        sqrt((relative_variance(all->baseline) + relative_variance(all->candidate)) / gaps->len);

    return fabs(gap.value) > LEAST_DISAGREEMENT &&
           (gap.low > 0 || gap.high < 0 ||
            fabs(gap.value) > t_critical(DISAGREEMENT_CONFIDENCE, all->baseline->len - 1) * noise);
}

static Interval covering(Interval ratio, double low, double high)
{
    return isnan(ratio.low) ? ratio
                            : (Interval){ratio.value, fmin(ratio.low, low), fmax(ratio.high, high)};
}

/* The time that a run takes on an idle machine, over its CPU time. */
static double elapsed_per_cpu_second(const TableVariant *variant)
{
    double cpu = variant_mean(variant, "user_time") + variant_mean(variant, "system_time");
    return 1 + fmax(0, variant_mean(variant, "wait_time") / cpu) -
           fmin(0.5, fmax(0, variant_mean(variant, "parallel_time") / cpu));
}

static Interval ratio_of_duets(const Samples *all, const Question *question, double confidence,
                               DuetResult *result)
{
    g_auto(Samples) duets = rounds_with(all, true), serial = rounds_with(all, false);
    Interval ratio = ratio_in_rounds(&duets, question, confidence),
             alone = ratio_in_rounds(&serial, question, confidence);
    g_autoptr(GArray) gaps = gaps_of(&serial, &duets, ratio.value);
    Summary spread = sample_summarise(sample_of(gaps), confidence);

    *result = (DuetResult){(int)duets.baseline->len,
                           (int)serial.baseline->len,
                           ratio.value,
                           alone.value,
                           !isnan(ratio.low) && disagree(gaps, all),
                           1};
    if (result->serial_decided)
        return alone;
    if (isnan(ratio.low))
        return ratio_in_rounds(all, question, confidence);
    if (fmax(spread.max, -spread.min) > log(RARE_RATIO)) {
        Interval whole = ratio_in_rounds(all, question, confidence);
        ratio = covering(ratio, whole.low, whole.high);
    }

    double seen_alone = ratio.value * exp(spread.mean.value);
    return fabs(log(ratio.value)) > log(ALIKE_RATIO) ? covering(ratio, seen_alone, seen_alone)
                                                     : ratio;
}

Interval paired_ratio(const TableVariant *a, const TableVariant *b, const Samples *samples,
                      const char *metric, const Question *question, double confidence,
                      DuetResult **duet)
{
    DuetResult result;

    if (!samples->duets)
        return ratio_in_rounds(samples, question, confidence);

    Interval ratio = ratio_of_duets(samples, question, confidence, &result);
    /* Waits and threads that are too slight to refuse the duet for could still hide a difference.
     */
    result.unseen = g_str_has_suffix(metric, "execution_time")
                        ? elapsed_per_cpu_second(b) / elapsed_per_cpu_second(a)
                        : 1;
    if (duet)
        *duet = struct_copy(&duet_result_type, &result);
    return covering(ratio, ratio.low * result.unseen, ratio.high * result.unseen);
}

/* On a loaded machine a run also waits for a CPU, so its quickest one is the one to go by. */
static bool keeps_one_cpu_busy(const TableVariant *variant)
{
    const RecordingOutcome *outcome = variant->recording->outcome;
    double most = 0, least = outcome && outcome->other_cpu_load > 0.5 ? 0.5 : 0.95;

    for (guint row = 0; row < variant->rows->len; row++) {
        double wall = columns_get(&variant->metrics, "wall_time", row),
               total = columns_get(&variant->metrics, "total_execution_time", row),
               own = isnan(total) ? columns_get(&variant->metrics, "execution_time", row) : total;
        if (!(wall >= SHORTEST_DUET_SECONDS && fabs(own / wall - 1) < 0.2))
            return false;
        most = fmax(most, row_cpu_seconds(variant, row) / wall);
    }
    return most > least && most < 1.05;
}

char *duet_command(const Table *table, const TableVariant *variant, const Comparison *comparison)
{
    const RecordingHeader *header = variant->recording->header;
    bool open = comparison->gate ? comparison->gate == GATE_UNDECIDED
                                 : comparison->verdict == VERDICT_INCONCLUSIVE;

    if (!open || !comparison->paired || header->duet || header->stage || header->replay_of ||
        header->shard || !text_equal(comparison->metric, "execution_time") ||
        !(fabs(log(comparison->ratio.value)) < log(ALIKE_RATIO)) ||
        table->variants->len > PLAN_MAX_AT_ONCE)
        return NULL;
    LIST_EACH (const TableVariant, each, table->variants)
        if (each->description->device || !keeps_one_cpu_busy(each))
            return NULL;

    g_autoptr(cJSON) document = json_copy(header->plan);
    g_autoptr(Plan) plan = plan_read(document);
    if (what_rules_out_duets(plan))
        return NULL;
    json_set_bool(document, "duet", true);
    /* So few would leave no duets to speak of. */
    if (plan->repetitions < 10)
        json_remove(document, "repetitions");
    return plan_command_line(document);
}
