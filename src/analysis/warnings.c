#include "analysis/warnings.h"

#include <math.h>

#include "analysis/values.h"
#include "analysis/variation.h"
#include "base/shell_syntax.h"
#include "plan/probe.h"
#include "stats/distribution.h"
#include "stats/line.h"

#define SHORT_RUN_SECONDS 0.005
#define SLOW_FIRST_RATIO 1.2
#define SLOW_FIRST_DEVIATIONS 4
#define BCA_MIN_RUNS 30
/* One side of this two-sided level is 99%. */
#define FIRST_STEP_CONFIDENCE 0.98
#define FIRST_STEP_RATIO 1.01

/* One warning of each kind is enough; later variants are added to its list. */
G_GNUC_PRINTF(5, 6)
static void add_warning(Findings *findings, const char *kind, const TableVariant *variant,
                        const char *remedy, const char *format, ...)
{
    Warning *warning = list_find(findings->warnings, kind);
    va_list arguments;

    if (!warning) {
        va_start(arguments, format);
        warning = findings_warn(findings, kind, g_strdup_vprintf(format, arguments), remedy);
        va_end(arguments);
    }
    if (variant)
        list_add(&warning->variants, g_strdup(variant->name));
}

static void check_first_run(Findings *findings, const TableVariant *variant, Sample values)
{
    if (values.count < 3 || variant_row(variant, 0)->warmup)
        return;

    Summary rest = sample_summarise((Sample){values.values + 1, values.count - 1}, 0.95);
    double first = values.values[0];
    if (rest.median > 0 && first > SLOW_FIRST_RATIO * rest.max &&
        first > rest.mean.value + SLOW_FIRST_DEVIATIONS * rest.sd)
        add_warning(findings, "slow_first_run", variant,
                    recording_is_imported(variant->recording)
                        ? "--where='repetition>0' leaves it out."
                        : "Add --warmup=1, unless a cold start is what you are measuring.",
                    "The first run took %.1f times as long as the later ones.",
                    first / rest.median);
}

static void check_drift(Findings *findings, const TableVariant *variant, Sample values)
{
    double drift = drift_of(values);

    if (isnan(drift))
        return;

    g_autofree char *size =
        isfinite(drift)
            ? g_strdup_printf(": the last quarter of the runs took %.3g times as long as the first",
                              drift)
            : g_strdup("");
    add_warning(
        findings, "drift", variant,
        recording_is_imported(variant->recording)
            ? "The runs were not interleaved, so their ratios' intervals are wider for it."
            : "Ratios from shuffled rounds still hold. For steady times, look for heat, other "
              "work, or state that builds up (--prepare can reset it).",
        "Times drifted %s%s.", drift > 1 ? "up" : "down", size);
}

/* Above the limit that the later steps predict for one more of their kind, on a log scale. */
static bool first_step_is_slow(Sample times)
{
    if (times.count < 3)
        return false;

    g_autofree double *logs = g_new(double, times.count);
    for (size_t i = 0; i < times.count; i++)
        logs[i] = log(times.values[i]);

    Sample rest = {logs + 1, times.count - 1};
    double n = (double)rest.count, excess = logs[0] - sample_mean(rest);
    return excess > log(FIRST_STEP_RATIO) && excess > t_critical(FIRST_STEP_CONFIDENCE, n - 1) *
                                                          sqrt(sample_variance(rest) * (1 + 1 / n));
}

static void check_steps(Findings *findings, const TableVariant *variant, const Question *question)
{
    const char *step = variant_step_name(variant), *metric = question->metric;
    g_autoptr(GArray) times = counted_values(variant, &variant->metrics, metric);

    if (variant_reading(variant, metric) == READ_AT_END)
        return;
    add_warning(findings, "steps_not_independent", variant,
                "The intervals allow for that, but only repeated runs show how runs vary.",
                "The %ss of one run are not independent repetitions.", step);
    if (!is_time_unit(metric_unit(question, metric)) ||
        variant_reading(variant, metric) != READ_AS_IS || !first_step_is_slow(sample_of(times)))
        return;

    g_autofree char *later = g_strdup_printf("%s>%g", step, variant_row(variant, 0)->step);
    g_autofree char *remedy = g_strdup_printf("--where=%s leaves it out.", shell_quoted(later));
    add_warning(findings, "slow_first_step", variant, remedy,
                "The first %s was slower than the later ones.", step);
}

static bool left_processes(const TableVariant *variant)
{
    for (guint i = 0; i < variant->rows->len; i++)
        if (variant_row(variant, i)->left_processes)
            return true;
    return false;
}

static void check_traces(Findings *findings, const TableVariant *variant)
{
    /* A program's variant that was given no device is there to be compared with one that was. */
    if (json_get(variant->choices, "program") && json_first(variant->factors) &&
        !variant->description->device)
        return;
    for (const Probe *const *probe = probes; *probe; probe++)
        if ((*probe)->event_count && variant_mean(variant, (*probe)->event_count) == 0)
            add_warning(findings, "empty_trace", variant, (*probe)->advice, "The tracer saw no %s.",
                        (*probe)->event);
}

static void check_variant(Findings *findings, const TableVariant *variant, const Question *question)
{
    g_autoptr(GArray) times = counted_values(variant, &variant->metrics, "execution_time");
    double mean = sample_mean(sample_of(times));
    bool imported = recording_is_imported(variant->recording);

    if (variant->description->pooled) {
        add_warning(findings, "pooled", variant,
                    "A mean depends on how many runs each of them has.",
                    "--group pooled variants that differ, so their spread is not only noise.");
    } else if (!variant_step_name(variant)) {
        check_first_run(findings, variant, sample_of(times));
        check_drift(findings, variant, sample_of(times));
    }
    if (variant_step_name(variant) && variant->rows->len)
        check_steps(findings, variant, question);
    if (!imported && mean < SHORT_RUN_SECONDS && mean == variant_mean(variant, "wall_time") &&
        list_has_text(question->compared, "execution_time"))
        add_warning(
            findings, "too_short", variant,
            "Give it more work, or time the work inside it and report that with --extract.",
            "Runs under %g ms are too short to time well: starting the process is much of it.",
            SHORT_RUN_SECONDS * 1000);
    if (question->plan->interval == METHOD_BCA && times->len && times->len < BCA_MIN_RUNS)
        add_warning(
            findings, "few_runs_for_bca", variant, "Use more runs, or the default t interval.",
            "With under %d runs, a BCa interval holds the true value less often than it claims.",
            BCA_MIN_RUNS);
    check_traces(findings, variant);
    if (question->plan->leftovers != LEFTOVERS_IGNORE && left_processes(variant))
        add_warning(findings, "left_processes", variant,
                    "Have the command wait for them, or give --leftovers=ignore if they are idle.",
                    "A run left processes behind, and ckx ended them.");
    LIST_EACH (const char, metric, question->compared) {
        g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric);
        if (variant_reading(variant, metric) == READ_PER_STEP)
            add_warning(findings, "running_total", variant,
                        "If it is not one, give --running_total=none.",
                        "%s grows as a running total does, so its time per %s is what is compared.",
                        metric, variant_step_name(variant) ? variant_step_name(variant) : "row");
        if (!imported && values->len < times->len && metric_applies(question, variant, metric))
            add_warning(findings, "missing_metric", variant,
                        "Check its name, or its --extract pattern against the output.",
                        "%u of %u runs gave no value of %s.", times->len - values->len, times->len,
                        metric);
    }
}

static void check_recording(Findings *findings, const Recording *recording)
{
    double cpus = recording_machine(recording)->cpu.num_proc, before = recording->header->load;
    double others = recording->outcome ? recording->outcome->other_cpu_load : NAN;
    const char *remedy = "Close other programs, or keep the runs to a free core with --cpus=N.";

    if (others > BUSY_FRACTION_OF_CPUS * cpus)
        add_warning(findings, "loaded_machine", NULL, remedy,
                    "The machine was loaded: other work used %.1f of its %g CPUs.", others, cpus);
    else if (isnan(others) && before > cpus)
        add_warning(findings, "loaded_machine", NULL, remedy,
                    "The machine was loaded: the load average was %.1f on %g CPUs.", before, cpus);
    JSON_EACH (setting, recording->header->not_applied) {
        if (setting->string && setting->valuestring)
            add_warning(findings, setting->string, NULL, "The record says so too.",
                        "--%s was not applied: %s.", setting->string, setting->valuestring);
    }
    LIST_EACH (const RecordingNote, note, recording->header->notes)
        findings_warn(findings, note->kind ? note->kind : "",
                      g_strdup(note->text ? note->text : ""), note->remedy ? note->remedy : "");
    if (!recording->outcome && recording->experiment) {
        g_autofree char *resume =
            g_strdup_printf("`ckx resume %s` completes it.", shell_quoted(recording->experiment));
        add_warning(findings, "unfinished", NULL, resume, "The experiment did not run to its end.");
    }
}

void add_warnings(Findings *findings, const Table *table, const Question *question)
{
    LIST_EACH (const Recording, recording, table->recordings)
        check_recording(findings, recording);
    LIST_EACH (const TableVariant, variant, table->variants)
        check_variant(findings, variant, question);
}
