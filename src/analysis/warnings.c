#include "analysis/warnings.h"

#include <math.h>

#include "analysis/analysis.h"
#include "analysis/summary.h"
#include "base/shell.h"
#include "base/text.h"
#include "record/traces.h"
#include "stats/distribution.h"

#define SHORT_RUN_SECONDS 0.005
#define SLOW_FIRST_RATIO 1.2
#define SLOW_FIRST_DEVIATIONS 4
#define DRIFT_FRACTION 0.05
#define DRIFT_CONFIDENCE 0.999
#define DRIFT_MIN_RUNS 8
#define BUSY_SHARE_OF_CPUS 0.25
#define BCA_MIN_RUNS 30
/* One side of this two-sided level is 99%. */
#define FIRST_STEP_CONFIDENCE 0.98
#define FIRST_STEP_RATIO 1.01

/* One warning of each kind is enough; later variants are added to its list. */
G_GNUC_PRINTF(5, 6)
static void add_warning(cJSON *warnings, const char *kind, const TableVariant *variant,
                        const char *remedy, const char *format, ...)
{
    cJSON *warning = json_first(warnings);
    va_list arguments;

    while (warning && !text_equal(json_text(warning, "kind"), kind))
        warning = warning->next;
    if (!warning) {
        va_start(arguments, format);
        g_autofree char *text = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        warning = json_push_object(warnings);
        json_set_text(warning, "kind", kind);
        json_set_text(warning, "text", text);
        json_set_text(warning, "remedy", remedy);
    }
    if (variant)
        json_push_text(json_list_in(warning, "variants"), variant->name);
}

static void check_first_run(cJSON *warnings, const TableVariant *variant, Sample values)
{
    if (values.count < 3 || variant_row(variant, 0)->warmup)
        return;

    Summary rest = sample_summarise((Sample){values.values + 1, values.count - 1}, 0.95);
    double first = values.values[0];
    if (rest.median > 0 && first > SLOW_FIRST_RATIO * rest.max &&
        first > rest.mean.value + SLOW_FIRST_DEVIATIONS * rest.sd)
        add_warning(warnings, "slow_first_run", variant,
                    recording_is_imported(variant->recording)
                        ? "--where='repetition>0' leaves it out."
                        : "Add --warmup=1, unless a cold start is what you are measuring.",
                    "The first run took %.1f times as long as the later ones.",
                    first / rest.median);
}

double drift_of(Sample values)
{
    if (values.count < DRIFT_MIN_RUNS)
        return NAN;

    g_autofree double *order = g_new(double, values.count);
    for (size_t i = 0; i < values.count; i++)
        order[i] = (double)i;

    Interval slope = fit_slope((Sample){order, values.count}, values, DRIFT_CONFIDENCE);
    double change = slope.value * (double)(values.count - 1) / sample_mean(values);
    if (!((slope.low > 0 || slope.high < 0) && fabs(change) > DRIFT_FRACTION))
        return NAN;

    /* The fitted line can end below zero, so the size is told from the runs themselves. */
    size_t quarter = values.count / 4;
    return sample_mean((Sample){values.values + values.count - quarter, quarter}) /
           sample_mean((Sample){values.values, quarter});
}

static void check_drift(cJSON *warnings, const TableVariant *variant, Sample values)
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
        warnings, "drift", variant,
        recording_is_imported(variant->recording)
            ? "The runs were not interleaved, so their ratios' intervals are wider by as much."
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

static void check_steps(cJSON *warnings, const TableVariant *variant, const Question *question)
{
    const char *step = variant_step_name(variant),
               *metric = json_first(question->metrics)->valuestring;
    g_autoptr(GArray) times = counted_values(variant, &variant->metrics, metric);
    g_autofree char *later = g_strdup_printf("%s>%g", step, variant_row(variant, 0)->step);
    g_autofree char *remedy = g_strdup_printf("--where=%s leaves it out.", shell_quoted(later));

    if (variant_reading(variant, metric) == READ_AT_END)
        return;
    add_warning(warnings, "steps_not_independent", variant,
                "The intervals describe these runs only; to learn how runs vary, repeat them.",
                "The %ss of one run are not independent repetitions.", step);
    if (unit_is_time(metric_unit(question, metric)) &&
        variant_reading(variant, metric) == READ_AS_IS && first_step_is_slow(sample_of(times)))
        add_warning(warnings, "slow_first_step", variant, remedy,
                    "The first %s was slower than the later ones.", step);
}

static bool left_processes(const TableVariant *variant)
{
    for (guint i = 0; i < variant->rows->len; i++) {
        if (variant_row(variant, i)->left_processes)
            return true;
    }
    return false;
}

static void check_variant(cJSON *warnings, const TableVariant *variant, const Question *question)
{
    g_autoptr(GArray) times = counted_values(variant, &variant->metrics, "execution_time");
    g_autoptr(GArray) walls = counted_values(variant, &variant->metrics, "wall_time");
    double mean = sample_mean(sample_of(times));
    bool imported = recording_is_imported(variant->recording);

    if (json_yes(variant->details, "pooled")) {
        add_warning(warnings, "pooled", variant,
                    "A mean depends on how many runs each of them has.",
                    "--group pooled variants that differ, so their spread is not only noise.");
    } else if (!variant_step_name(variant)) {
        check_first_run(warnings, variant, sample_of(times));
        check_drift(warnings, variant, sample_of(times));
    }
    if (variant_step_name(variant) && variant->rows->len)
        check_steps(warnings, variant, question);
    if (!imported && mean < SHORT_RUN_SECONDS && mean == sample_mean(sample_of(walls)) &&
        json_has_text(question->metrics, "execution_time"))
        add_warning(
            warnings, "too_short", variant,
            "Give it more work, or time the work inside it and report that with --extract.",
            "Runs under %g ms are too short to time well: starting the process is much of it.",
            SHORT_RUN_SECONDS * 1000);
    if (question->bca && times->len && times->len < BCA_MIN_RUNS)
        add_warning(
            warnings, "few_runs_for_bca", variant, "Use more runs, or the default t interval.",
            "With under %d runs, a BCa interval holds the true value less often than it claims.",
            BCA_MIN_RUNS);
    g_autoptr(GArray) calls =
        counted_values(variant, &variant->metrics, TRACE_METRIC_PREFIX "calls");
    /* A program's variant that was given no device is there to be compared with one that was. */
    bool is_host_only = json_get(variant->choices, "program") && json_first(variant->factors) &&
                        !json_get(variant->details, "device");
    if (sample_mean(sample_of(calls)) == 0 && !is_host_only)
        add_warning(warnings, "empty_trace", variant,
                    "If it does use OpenCL, check that it keeps OPENCL_LAYERS, LD_PRELOAD and "
                    "CKX_TRACE_DIR.",
                    "The tracer saw no OpenCL call.");
    if (!question->ignores_leftovers && left_processes(variant))
        add_warning(warnings, "left_processes", variant,
                    "Have the command wait for them, or give --leftovers=ignore if they are idle.",
                    "A run left processes behind, and ckx ended them.");
    JSON_EACH (metric, question->metrics) {
        g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric->valuestring);
        if (variant_reading(variant, metric->valuestring) == READ_PER_STEP)
            add_warning(warnings, "running_total", variant,
                        "If it is not one, give --running_total=none.",
                        "%s grows as a running total does, so its time per %s is what is compared.",
                        metric->valuestring,
                        variant_step_name(variant) ? variant_step_name(variant) : "row");
        if (!imported && values->len < times->len)
            add_warning(warnings, "missing_metric", variant,
                        "Check its name, or its --extract pattern against the output.",
                        "%u of %u runs gave no value of %s.", times->len - values->len, times->len,
                        metric->valuestring);
    }
}

static void check_recording(cJSON *warnings, const Recording *recording)
{
    double cpus = json_value(json_at(recording->header, "machine", "cpu", "num_proc", NULL));
    double others = json_number(recording->outcome, "other_cpu_load"),
           before = json_number(recording->header, "load");
    const char *remedy = "Close other programs, or keep the runs to a free core with --cpus=N.";

    if (others > BUSY_SHARE_OF_CPUS * cpus)
        add_warning(warnings, "loaded_machine", NULL, remedy,
                    "The machine was loaded: other work used %.1f of its %g CPUs.", others, cpus);
    else if (isnan(others) && before > cpus)
        add_warning(warnings, "loaded_machine", NULL, remedy,
                    "The machine was loaded: the load average was %.1f on %g CPUs.", before, cpus);
    JSON_EACH (setting, json_get(recording->header, "not_applied")) {
        if (setting->string && setting->valuestring)
            add_warning(warnings, setting->string, NULL, "The record says so too.",
                        "--%s was not applied: %s.", setting->string, setting->valuestring);
    }
    JSON_EACH (note, json_get(recording->header, "notes")) {
        cJSON *warning = json_push_object(warnings);
        for (const char *const *key = WORDS("kind", "text", "remedy"); *key; key++)
            json_set_text(warning, *key, json_text_or(note, *key, ""));
    }
    if (!recording->outcome && recording->experiment) {
        g_autofree char *resume =
            g_strdup_printf("`ckx resume %s` completes it.", shell_quoted(recording->experiment));
        add_warning(warnings, "unfinished", NULL, resume, "The experiment did not run to its end.");
    }
}

cJSON *find_warnings(const Table *table, const Question *question)
{
    cJSON *warnings = cJSON_CreateArray();

    for (guint i = 0; i < table->recordings->len; i++)
        check_recording(warnings, table->recordings->pdata[i]);
    for (guint i = 0; i < table->variants->len; i++)
        check_variant(warnings, table->variants->pdata[i], question);
    return warnings;
}
