#include "cli/planning.h"

#include "base/shell.h"
#include "base/text.h"
#include "base/words.h"
#include "cli/options.h"
#include "report/grid.h"
#include "search/search.h"

SessionOptions session_options(const Invocation *call)
{
    const VariantArgs *args = options_of(call, &variant_options);
    const CkRunArgs *ck = options_of(call, &ck_run_options);

    return (SessionOptions){.consent = call->trust,
                            .dry_run = call->dry_run || args->save_plan,
                            .compile_only = text_equal(call->command->name, "compile"),
                            .overwrite_references = ck->overwrite_reference_output,
                            .forced = call->force,
                            .jobs = args->jobs};
}

Session *open_session(const Invocation *call, Plan *plan, GError **err)
{
    return plan ? session_new(call->store, plan, session_options(call), NULL, NULL, err) : NULL;
}

Outline *outline_session(Session *session, GError **err)
{
    return session->plan->staged ? search_outline(session, err) : pipeline_outline(session, err);
}

static void print_step(GString *out, const char *label, const char *text)
{
    g_auto(GStrv) lines = text_split(text, "\n");

    for (char **line = lines; *line; line++) {
        g_autofree char *safe = text_printable(*line, false);
        g_string_append_printf(out, "  %-12s %s\n", line == lines ? label : "", safe);
    }
}

static void list_dependencies(const GPtrArray *dependencies, GStrv *lines)
{
    LIST_EACH (const RecordedDependency, dependency, dependencies) {
        g_autofree char *line =
            g_strdup_printf("%s: %s %s", dependency->key, dependency->name, dependency->version);
        words_merge(lines, WORDS(line));
        list_dependencies(dependency->deps, lines);
    }
}

static void print_steps(GString *out, const char *label, GStrv steps)
{
    g_autofree char *text = steps ? g_strjoinv("\n", steps) : NULL;
    print_step(out, label, text);
}

static void print_variant(GString *out, const VariantDescription *variant, int width)
{
    g_autoptr(GString) command = g_string_new(NULL);
    g_auto(GStrv) dependencies = NULL;
    g_autofree char *device = variant->device ? device_label(variant->device) : NULL;

    JSON_EACH (variable, variant->env) {
        g_autofree char *value = shell_quote(variable->valuestring);
        g_string_append_printf(command, "%s=%s ", variable->string, value);
    }
    g_string_append(command, variant->command);
    list_dependencies(variant->dependencies, &dependencies);
    print_wrapped(out, width, 0, 2, "%s", variant->name);
    print_steps(out, "uses", dependencies);
    print_step(out, "on", device);
    print_step(out, "compile", variant->compile_script);
    print_step(out, "build", variant->build);
    print_step(out, "calibrate", variant->will_calibrate ? REPEAT_VARIABLE : NULL);
    print_steps(out, "pre-process", variant->pre_process);
    print_step(out, "prepare", variant->prepare);
    print_step(out, "cold", json_text(variant->choices, "cold"));
    print_step(out, "serve", variant->serve);
    print_step(out, "ready", variant->ready);
    print_step(out, "stdin", json_text(variant->choices, "stdin"));
    print_step(out, "run", command->str);
    print_steps(out, "post-process", variant->post_process);
    print_step(out, "unavailable", variant->unavailable);
    g_string_append_c(out, '\n');
}

static void outline_print(GString *out, const Outline *outline, int width)
{
    int count = (int)list_length(outline->variants), repetitions = outline->repetitions;
    g_autofree char *rounds =
        repetitions
            ? g_strdup_printf("%d round%s", repetitions, text_plural(repetitions))
            : g_strdup_printf("up to %d rounds or %g s", outline->max_rounds, outline->budget);

    LIST_EACH (const VariantDescription, variant, outline->variants)
        print_variant(out, variant, width);
    print_wrapped(out, width, 0, 0, "%d variant%s, %d warm-up%s, %s. Nothing was built or run.",
                  count, text_plural(count), outline->warmup, text_plural(outline->warmup), rounds);
}

bool show_outline(Invocation *call, Session *session, GError **err)
{
    Outline *outline = outline_session(session, err);

    if (!outline)
        return false;
    outline_print(call->text, outline, output_width());
    set_result(call, &outline_type, outline);
    return true;
}

bool is_recorded(const Invocation *call)
{
    const RecordArgs *args = options_of(call, &record_options);
    return !args->no_record && args->record != MAYBE_NO;
}

Destination destination_of(const Invocation *call, const char *topic)
{
    const RecordArgs *args = options_of(call, &record_options);
    return (Destination){args->record_repo, args->record_uoa, topic, AS_WORDS(args->tags)};
}

bool check_destination(const Invocation *call, const Destination *destination, GError **err)
{
    if (!is_recorded(call))
        return !(destination->name || destination->repo) ||
               fail_usage(err, "--no_record contradicts --record_uoa and --record_repo");
    return call->dry_run || destination_check(call->store, destination, err);
}
