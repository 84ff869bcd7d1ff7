#include "report/terminal_outline.h"

#include "base/shell.h"
#include "base/text.h"
#include "report/grid.h"
#include "report/phrases.h"
#include "report/terminal.h"

static void print_step(GString *out, const char *label, const char *text)
{
    g_auto(GStrv) lines = text_split(text, "\n");

    for (char **line = lines; *line; line++) {
        g_autofree char *safe = text_printable(*line, false);
        g_string_append_printf(out, "  %-12s %s\n", line == lines ? label : "", safe);
    }
}

static void print_dependencies(GString *out, const cJSON *dependencies, cJSON *seen)
{
    JSON_EACH (dependency, dependencies) {
        g_autofree char *text =
            g_strdup_printf("%s: %s %s", dependency->string, json_text(dependency, "name"),
                            json_text(dependency, "version"));
        if (!json_has_text(seen, text))
            print_step(out, json_first(seen) ? "" : "uses", text);
        json_push_unique(seen, text);
        print_dependencies(out, json_get(dependency, "deps"), seen);
    }
}

static void print_variant(GString *out, const cJSON *variant, int width)
{
    g_autoptr(GString) command = g_string_new(NULL);
    g_autoptr(cJSON) seen = cJSON_CreateArray();
    g_autofree char *device =
        json_get(variant, "device") ? phrase_device(json_get(variant, "device")) : NULL;
    g_autofree char *before = json_join(json_get(variant, "pre_process"), "\n"),
                    *after = json_join(json_get(variant, "post_process"), "\n");

    JSON_EACH (variable, json_get(variant, "env")) {
        g_autofree char *value = shell_quote(variable->valuestring);
        g_string_append_printf(command, "%s=%s ", variable->string, value);
    }
    g_string_append(command, json_text(variant, "command"));
    print_wrapped(out, width, 0, 2, "%s", json_text(variant, "name"));
    print_dependencies(out, json_get(variant, "dependencies"), seen);
    print_step(out, "on", device);
    print_step(out, "compile", json_text(variant, "compile_script"));
    print_step(out, "build", json_text(variant, "build"));
    print_step(out, "calibrate", json_yes(variant, "will_calibrate") ? "CT_REPEAT_MAIN" : NULL);
    print_step(out, "pre-process", before);
    print_step(out, "prepare", json_text(variant, "prepare"));
    print_step(out, "run", command->str);
    print_step(out, "post-process", after);
    print_step(out, "unavailable", json_text(variant, "unavailable"));
    g_string_append_c(out, '\n');
}

void print_outline(GString *out, const cJSON *outline, int width)
{
    int count = json_length(json_get(outline, "variants")),
        warmups = json_int(outline, "warmup", 0);
    int repetitions = json_int(outline, "repetitions", 0);
    g_autofree char *rounds =
        repetitions ? g_strdup_printf("%d round%s", repetitions, text_plural(repetitions))
                    : g_strdup_printf("up to %d rounds or %g s", json_int(outline, "max_rounds", 0),
                                      json_number(outline, "budget"));

    JSON_EACH (variant, json_get(outline, "variants"))
        print_variant(out, variant, width);
    print_wrapped(out, width, 0, 0, "%d variant%s, %d warm-up%s, %s. Nothing was built or run.",
                  count, text_plural(count), warmups, text_plural(warmups), rounds);
}
