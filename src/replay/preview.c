#include "replay/preview.h"

#include <string.h>

#include "base/json_parse.h"
#include "base/text.h"
#include "base/words.h"
#include "bundle/commands.h"
#include "replay/recorded_software.h"

#define FILES_NAMED 8

typedef struct {
    GString *out;
    GHashTable *said;
} Preview;

/* Nothing is cut, for a command's end matters as much as its start. */
static void say_once(const Preview *preview, const char *label, const char *text)
{
    g_autofree char *line = g_strdup_printf("  %-9s %s", label, text);
    g_autofree char *safe = text_printable(line, true);
    g_auto(GStrv) lines = g_strsplit(safe, "\n", -1);
    g_autofree char *indented = g_strjoinv("\n            ", lines);

    if (g_hash_table_add(preview->said, g_steal_pointer(&line)))
        g_string_append_printf(preview->out, "%s\n", indented);
}

static void say_settings(const Preview *preview, const Variant *variant, const cJSON *settings)
{
    JSON_EACH (setting, settings) {
        const char *key = setting->string, *variable = text_after(key, "env.");
        if (!key || !setting->valuestring || !setting_is_built_in(key))
            continue;

        bool is_shell = setting_is_shell_text(key);
        g_autofree char *value = variant_fill(variant, setting->valuestring, is_shell, 0, NULL);
        g_autofree char *pair = g_strconcat(variable ? variable : key, "=", value, NULL);
        say_once(preview,
                 text_equal(key, "cmd")     ? "run"
                 : is_shell                 ? key
                 : text_equal(key, "conda") ? "install"
                 : variable                 ? "variable"
                                            : "setting",
                 is_shell ? value : pair);
    }
}

static void say_commands_in(const Preview *preview, const cJSON *node, const char *key)
{
    JSON_EACH (member, node) {
        const char *name = member->string ? member->string : key;
        bool is_command = strstr(name, "cmd") && !strstr(name, "cmd_key") && !strstr(name, "_out");
        if (is_command && !text_is_empty(cJSON_GetStringValue(member)))
            say_once(preview, "  command", member->valuestring);
        say_commands_in(preview, member, name);
    }
}

static bool say_group(const Preview *preview, const Bundle *bundle, const cJSON *group,
                      GError **err)
{
    const char *sum = json_text(group, DESCRIPTION_FILE), *name = group->string;
    g_autoptr(GString) text = g_string_new(NULL);
    int count = 0;

    JSON_EACH (file, group) {
        if (!text_after(file->string, ".cm/") && count++ < FILES_NAMED)
            g_string_append_printf(text, "%s%s", count > 1 ? ", " : "", file->string);
    }
    if (count > FILES_NAMED)
        g_string_append_printf(text, " and %d more", count - FILES_NAMED);
    if (!strchr(name, ':')) {
        say_once(preview, "files", text->str);
        return true;
    }

    g_autofree char *line = g_strconcat(name, count ? ": " : "", text->str, NULL);
    g_autofree char *path = sum ? bundle_content(bundle, sum) : NULL;
    g_autofree char *sound = bundle_sound_content(bundle, sum);
    say_once(preview,
             text_after(name, "program:")   ? "build"
             : text_after(name, "package:") ? "install"
             : text_after(name, "soft:")    ? "detect"
                                            : "use",
             line);
    if (path && !sound)
        return fail(err, "%s is damaged: it is not the recorded description of %s", path, name);

    g_autoptr(cJSON) meta = path ? json_read_object(path, NULL) : NULL;
    say_commands_in(preview, meta, "");
    return true;
}

char *replay_preview(const Bundle *bundle, GError **err)
{
    g_autoptr(Plan) plan = bundle_plan(bundle, err);
    g_autoptr(GPtrArray) variants = plan ? bundle_variants(bundle, plan, err) : NULL;
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    Preview preview = {out, said};

    if (!variants)
        return NULL;

    g_auto(GStrv) installs = recorded_software_installs(bundle);
    WORDS_EACH (install, installs)
        say_once(&preview, "restore", install);
    if (plan->program)
        say_once(&preview, "program", plan->program);
    JSON_EACH (group, bundle->files) {
        if (!g_strv_contains(WORDS(BUNDLE_NAMED, BUNDLE_UNTRACKED, BUNDLE_OUTPUTS),
                             group->string) &&
            !say_group(&preview, bundle, group, err))
            return NULL;
    }
    LIST_EACH (const Variant, variant, variants) {
        say_settings(&preview, variant, variant->settings);
        say_settings(&preview, variant, json_get(bundle->pins, variant->name));
    }
    WORDS_EACH (pattern, plan->keep)
        say_once(&preview, "keep", pattern);
    if (plan->cpu_freq)
        say_once(&preview, "cpu_freq", plan->cpu_freq);
    if (plan->gpu_freq)
        say_once(&preview, "gpu_freq", plan->gpu_freq);
    return g_strdup(g_strchomp(out->str));
}
