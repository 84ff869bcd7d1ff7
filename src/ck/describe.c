#include "ck/describe.h"

#include <string.h>

#include "base/hash.h"
#include "base/json_print.h"
#include "base/text.h"

/* Device trees end their names with a NUL, which CK kept. NULL if nothing else is there. */
static char *clean_text(const cJSON *value)
{
    g_autofree char *text = json_scalar_text(value);
    g_autoptr(GString) clean = g_string_new(text);

    g_string_replace(clean, TEXT_NUL, "", 0);
    return *g_strstrip(clean->str) ? g_strdup(clean->str) : NULL;
}

static void set_clean(cJSON *object, const char *key, const cJSON *value)
{
    g_autofree char *text = json_get(object, key) ? NULL : clean_text(value);
    json_set_text(object, key, text);
}

static void add_flat(cJSON *choices, const char *prefix, const cJSON *object)
{
    JSON_EACH (member, cJSON_IsObject(object) ? object : NULL) {
        g_autofree char *key =
            g_strconcat(prefix, member->string, cJSON_IsObject(member) ? "." : NULL, NULL);
        g_autofree char *text = cJSON_IsArray(member) && json_first(member)
                                    ? json_print(member, JSON_SORTED)
                                    : json_scalar_text(member);
        if (g_strv_contains(WORDS("compiler_flags.", "joined_compiler_flags", "flags", "data_uoa",
                                  "module_uoa"),
                            key))
            continue;
        if (!text_is_empty(text))
            json_set_text(choices, key, text);
        add_flat(choices, key, member);
    }
}

static void append_words(GString *flags, const char *text)
{
    g_auto(GStrv) words = text_split(text, " ");

    for (char **word = words; *word; word++)
        g_string_append_printf(flags, "%s%s", flags->len ? " " : "", *word);
}

/* A search has a choice for each of hundreds of flags; what the compiler was given says it all. */
static char *joined_flags(const cJSON *subpoint)
{
    const cJSON *choices = json_get(subpoint, "choices"),
                *map = json_get(choices, "compiler_flags");
    GString *flags = g_string_new(NULL);

    JSON_EACH (repetition, json_get(subpoint, "characteristics_list")) {
        if (!flags->len)
            append_words(flags,
                         json_text(json_get(repetition, "compile"), "joined_compiler_flags"));
    }
    if (!flags->len)
        append_words(flags, json_text(choices, "joined_compiler_flags"));
    if (!flags->len) {
        append_words(flags, json_text(choices, "flags"));
        append_words(flags, json_text(map, "base_opt"));
        JSON_EACH (flag, cJSON_IsObject(map) ? map : NULL) {
            if (!text_equal(flag->string, "base_opt"))
                append_words(flags, cJSON_GetStringValue(flag));
        }
    }
    return g_string_free(flags, false);
}

cJSON *ck_choices(const cJSON *subpoint)
{
    const cJSON *given = json_get(subpoint, "choices");
    cJSON *choices = cJSON_CreateObject();
    g_autofree char *flags = joined_flags(subpoint);

    set_clean(choices, "program", json_get(given, "data_uoa"));
    json_set_text(choices, "flags", *flags ? flags : NULL);
    add_flat(choices, "", given);
    set_clean(choices, "compiler_version",
              json_at(subpoint, "features", "compiler_version", "str", NULL));
    return choices;
}

char *ck_choice_name(const char *flat_key)
{
    const char *key = flat_key + strspn(flat_key, "#");

    key = text_after(key, "choices#") ? text_after(key, "choices#") : key;
    return text_after(key, "compiler_flags") ? g_strdup("flags")
           : text_equal(key, "data_uoa")     ? g_strdup("program")
                                             : g_strdelimit(g_strdup(key), "#", '.');
}

Machine *ck_machine(const cJSON *subpoint, const cJSON *meta)
{
    const cJSON *platform = json_at(subpoint, "features", "platform", NULL);

    if (!cJSON_IsObject(platform) || !json_first(platform))
        return NULL;

    /* As JSON first, since the id is a hash of that. */
    g_autoptr(cJSON) machine = cJSON_CreateObject();
    cJSON *cpu = json_object_in(machine, "cpu"), *os = json_object_in(machine, "os");
    set_clean(machine, "model", json_at(platform, "platform", "name", NULL));
    set_clean(machine, "gpu", json_at(platform, "gpu", "name", NULL));
    set_clean(cpu, "name", json_at(platform, "cpu", "name", NULL));
    set_clean(cpu, "name", json_at(platform, "platform", "model", NULL));
    set_clean(cpu, "name", json_at(meta, "meta", "cpu_name", NULL));
    for (const char *const *key = WORDS("name", "name_short", "abi", "bits"); *key; key++)
        set_clean(os, *key, json_at(platform, "os", *key, NULL));

    g_autofree char *written = json_scalar_text(json_at(platform, "cpu", "num_proc", NULL));
    double count;
    if (text_to_number(written, &count))
        json_set_number(cpu, "num_proc", count);

    g_autofree char *id = uid_from_json(machine);
    json_set_text(machine, "id", id);
    return machine_read(machine);
}

static GPtrArray *dependencies_of(const cJSON *summary)
{
    GPtrArray *all = NULL;

    JSON_EACH (given, cJSON_IsObject(summary) ? summary : NULL) {
        RecordedDependency *dependency = list_add(&all, recorded_dependency_new());
        dependency->key = g_strdup(given->string);
        dependency->name = clean_text(json_get(given, "data_name"));
        dependency->version = clean_text(json_get(given, "version"));
        dependency->deps = dependencies_of(json_get(given, "deps"));
    }
    return all;
}

void ck_describe_setup(VariantDescription *description, const cJSON *subpoint, const cJSON *meta)
{
    const cJSON *gpgpu = json_at(subpoint, "features", "gpgpu", NULL);
    const char *target = json_text(json_get(subpoint, "choices"), "target"),
               *device = json_length(gpgpu) == 1
                             ? json_text(json_get(json_first(gpgpu), "gpgpu"), "name")
                             : NULL;

    /* For a remote target, the platform that CK describes may be that of the host. */
    if (!text_is_empty(target))
        description->ran_on = g_strdup_printf("target %s", target);
    else if (!text_is_empty(device))
        description->ran_on = g_strdup_printf("compute device %s", device);
    description->dependencies = dependencies_of(json_at(meta, "meta", "deps_summary", NULL));
}
