/* ckx trace: what a probe kept of each run. */
#include <math.h>
#include <string.h>

#include "base/fs_draft.h"
#include "base/json_print.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "record/profile.h"
#include "record/traced_runs.h"
#include "record/traces.h"

typedef struct {
    char *point, *timeline, *folded, *speedscope;
    double repetition;
    bool calls, overwrite;
} TraceArgs;

static const OptionGroup trace_view_options = {
    "Runs and views",
    OPTIONS({OPTION(TraceArgs, point), OPT_TEXT, "UID", "Read only this point."},
            {OPTION(TraceArgs, repetition), OPT_NUMBER, "N",
             "Read only this repetition, from 0, even if it failed."},
            {OPTION(TraceArgs, calls), OPT_FLAG, NULL, "List each call in order."},
            {OPTION(TraceArgs, timeline), OPT_TEXT, "FILE",
             "Write the first run as a timeline for Perfetto."},
            {OPTION(TraceArgs, folded), OPT_TEXT, "FILE",
             "Write the sampled stacks as folded text, which flame-graph tools read."},
            {OPTION(TraceArgs, speedscope), OPT_TEXT, "FILE", "Write them for speedscope."},
            {OPTION(TraceArgs, overwrite), OPT_FLAG, NULL,
             "Replace that file even if ckx does not know it for its own."}),
};

typedef struct {
    char *timeline, *variant, *point;
    int repetition;
} TimelineResult;

static const StructType timeline_result_type =
    STRUCT_TYPE(TimelineResult, {FIELD(TimelineResult, timeline)}, {FIELD(TimelineResult, variant)},
                {FIELD(TimelineResult, point)}, {FIELD(TimelineResult, repetition)});

static bool find_runs(const Invocation *call, const TraceArgs *args, TracedRuns *found,
                      GError **err)
{
    const char *operand = call->operands->pdata[0];
    double repetition = args->repetition;

    if (!isnan(repetition) && (repetition != floor(repetition) || repetition > G_MAXINT))
        return fail_usage(err, "--repetition needs a whole number, from 0");
    found->point = args->point;
    found->repetition = isnan(repetition) ? -1 : (int)repetition;
    if (fs_exists(operand) || strchr(operand, '/') || g_str_has_suffix(operand, ".json"))
        return traced_runs_of_file(found, operand, err);

    g_autoptr(Entry) entry = store_find_in(call->store, "experiment", operand, err);
    return entry && traced_runs_of_entry(found, entry, err);
}

static bool list_files(Invocation *call, const TracedRuns *found)
{
    cJSON *paths = json_list_in(call->result, "files");

    for (guint i = 0; i < found->runs->len; i++) {
        const TracedRun *run = &g_array_index(found->runs, TracedRun, i);
        g_autoptr(GPtrArray) names = run->path ? fs_list(run->path) : g_ptr_array_new();
        say(call, "%s, repetition %d%s", run->variant, run->repetition,
            names->len ? "" : ": no files");
        LIST_EACH (const char, name, names) {
            g_autofree char *path = fs_join(run->path, name);
            json_push_text(paths, path);
            say(call, "  %s", path);
        }
    }
    return true;
}

static bool show_totals(Invocation *call, const TracedRuns *found, GError **err)
{
    g_autoptr(cJSON) variants = cJSON_CreateArray();
    g_autoptr(GString) text = g_string_new(NULL);

    if (!found->probe->summarise(found, variants, text, err))
        return false;
    g_string_append(call->text, text->str);
    json_set(call->result, "variants", g_steal_pointer(&variants));
    return true;
}

/* There may be millions of calls, so they are streamed, and the outcome comes after them. */
static bool show_calls(Invocation *call, const TracedRuns *found, GError **err)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) tail = g_string_new(NULL);

    fputs(call->json ? "{\n  \"calls\": " : "", stdout);
    if (!found->probe->list_events(found, call->json, stdout, &error))
        json_print_text(g_string_append(tail, ",\n  \"error\": "), error->message);
    if (call->json)
        printf("%s,\n  \"return\": %d\n}\n", tail->str, error ? error_code(error) : CKX_OK);
    call->printed = true;
    if (!error)
        return true;
    g_propagate_error(err, g_steal_pointer(&error));
    return false;
}

static bool put_timeline(FILE *out, void *data, GError **err)
{
    const TracedRuns *found = data;
    return found->probe->write_timeline(g_array_index(found->runs, TracedRun, 0).path, out, err);
}

static bool is_timeline(const char *path)
{
    g_autofree char *line = fs_read_line(path);
    return text_equal(line, TIMELINE_FIRST_LINE);
}

/* A timeline is of one run: the first of those chosen. */
static bool save_timeline(Invocation *call, const TraceArgs *args, const TracedRuns *found,
                          GError **err)
{
    const char *path = args->timeline;
    const TracedRun *run = &g_array_index(found->runs, TracedRun, 0);
    const Probe *probe = found->probe;

    if (!run->path)
        return fail(err, "repetition %d of %s made no %s", run->repetition, run->variant,
                    probe->event ? probe->event : "trace");

    g_autofree char *source = fs_real_path(run->path), *target = fs_real_path(path);
    if ((probe->suffix && g_str_has_suffix(path, probe->suffix)) ||
        (target && text_equal(source, target)))
        return fail_usage(err, "--timeline=%s would overwrite a trace; name a new .json file",
                          path);
    if (!output_check(path, is_timeline, args->overwrite, err) ||
        !fs_write_stream(path, put_timeline, (void *)found, err))
        return false;

    TimelineResult result = {args->timeline, run->variant, run->point, run->repetition};
    set_result(call, &timeline_result_type, struct_copy(&timeline_result_type, &result));
    say(call, "Wrote %s, for Perfetto: %s, repetition %d", path, run->variant, run->repetition);
    if (found->runs->len > 1)
        say(call, "It is the first of %u runs; --point and --repetition choose another.",
            found->runs->len);
    return true;
}

typedef struct {
    const TracedRuns *found;
    RunsWriter *write;
} StacksFile;

static bool put_stacks(FILE *out, void *data, GError **err)
{
    const StacksFile *file = data;
    return file->write(file->found, out, err);
}

static bool is_speedscope(const char *path)
{
    g_autofree char *line = fs_read_line(path);
    return text_equal(line, SPEEDSCOPE_FIRST_LINE);
}

/* Folded stacks have no place for a mark, so an earlier export cannot be told from another file. */
static bool save_stacks(Invocation *call, const TraceArgs *args, const TracedRuns *found,
                        GError **err)
{
    const char *path = args->folded ? args->folded : args->speedscope;
    StacksFile file = {found,
                       args->folded ? found->probe->write_folded : found->probe->write_speedscope};

    if (!file.write)
        return fail_usage(err, "traces of --trace=%s have no stacks", found->probe->name);
    if (!output_check(path, args->folded ? NULL : is_speedscope, args->overwrite, err) ||
        !fs_write_stream(path, put_stacks, &file, err))
        return false;
    json_set_text(call->result, "output", path);
    say(call, "Wrote %s: the mean of each variant's runs, in microseconds", path);
    return true;
}

static bool cmd_trace(Invocation *call, GError **err)
{
    const TraceArgs *args = options_of(call, &trace_view_options);
    bool timeline = args->timeline, calls = args->calls;
    g_auto(TracedRuns) found = {0};

    if (timeline + calls + !!args->folded + !!args->speedscope > 1)
        return fail_usage(err, "give only one of --calls, --timeline, --folded and --speedscope");
    if (!find_runs(call, args, &found, err))
        return false;
    if ((timeline && !found.probe->write_timeline) || (calls && !found.probe->list_events))
        return fail_usage(err, "traces of --trace=%s have no --%s", found.probe->name,
                          calls ? "calls" : "timeline");
    if (args->folded || args->speedscope)
        return save_stacks(call, args, &found, err);
    if (timeline)
        return save_timeline(call, args, &found, err);
    if (calls)
        return show_calls(call, &found, err);
    return found.probe->summarise ? show_totals(call, &found, err) : list_files(call, &found);
}

const Command trace_command = {
    .name = "trace",
    .operands = "experiment:NAME | FILE",
    .summary = "Show what a probe recorded of traced runs",
    .description =
        "Prints each variant's totals by function, call, operator or kernel, as the mean of its "
        "successful runs. FILE is a trace folder, a trace file, or a CK point file that "
        "holds calls.",
    .example = "ckx trace experiment:mine --repetition=0 --timeline=run.json",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "experiment",
    .groups = GROUPS(&trace_view_options),
    .run = cmd_trace,
};
