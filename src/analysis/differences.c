#include "analysis/differences.h"

#include "base/text.h"
#include "record/traces.h"

static void add_all(cJSON *context, const char *prefix, const cJSON *map)
{
    JSON_EACH (member, cJSON_IsObject(map) ? map : NULL) {
        g_autofree char *key = g_strconcat(prefix, member->string, NULL),
                        *text = json_scalar_text(member);
        json_set_text(context, key, text);
    }
}

static void add_dependencies(cJSON *context, const char *prefix, const cJSON *dependencies)
{
    JSON_EACH (dependency, cJSON_IsObject(dependencies) ? dependencies : NULL) {
        g_autofree char *key = g_strconcat(prefix, dependency->string, NULL);
        g_autofree char *inner = g_strconcat(key, ".", NULL);
        g_autofree char *variations = json_join(json_get(dependency, "variations"), ",");
        json_set_format(context, key, "%s %s%s%s", json_text_or(dependency, "name", ""),
                        json_text_or(dependency, "version", ""), *variations ? " " : "",
                        variations);
        add_all(context, inner, json_get(dependency, "install_env"));
        add_dependencies(context, inner, json_get(dependency, "deps"));
    }
}

cJSON *variant_context(const TableVariant *variant)
{
    const cJSON *header = variant->recording->header, *own = json_get(variant->details, "machine"),
                *machine = own ? own : json_get(header, "machine");
    const cJSON *device = json_get(variant->details, "device");
    const cJSON *revision = json_get(variant->details, "revision"),
                *code = revision ? revision : json_get(header, "git");
    cJSON *context = cJSON_CreateObject();

    json_set_text(context, "host", json_text(machine, "host"));
    json_set_text(context, "node", json_text(machine, "node"));
    json_set_text(context, "model", json_text(machine, "model"));
    json_set_text(context, "gpu", json_text(machine, "gpu"));
    json_set_text(context, "cpu", json_text(json_get(machine, "cpu"), "name"));
    json_set_copy(context, "cpu count", json_at(machine, "cpu", "num_proc", NULL));
    json_set_text(context, "cpu governor", json_text(json_get(machine, "cpu"), "governor"));
    json_set_text(context, "os", json_text(json_get(machine, "os"), "name"));
    json_set_text(context, "kernel", json_text(json_get(machine, "os"), "name_short"));
    json_set_copy(context, "cpus", json_at(header, "plan", "cpus", NULL));
    json_set_text(context, ALLOWED_CPUS,
                  json_at(header, "plan", "cpus", NULL) ? NULL : json_text(header, "cpus"));
    json_set_text(context, "OpenCL device", json_text(device, "name"));
    json_set_text(context, "OpenCL driver", json_text(device, "driver"));
    add_all(context, "env.", json_get(header, "variables"));
    add_all(context, "env.", json_get(variant->details, "named_variables"));
    add_all(context, "", variant->choices);
    json_set_text(context, "trace", plan_is_traced(json_get(header, "plan")) ? "opencl" : NULL);
    add_all(context, "extract ", json_at(header, "plan", "extract", NULL));
    json_set_text(context, "directory",
                  json_get(variant->choices, "cmd") ? json_text(header, "directory") : NULL);
    json_set_text(context, "commit", json_text(code, "commit"));
    json_set_text(context, "uncommitted changes", json_yes(code, "dirty") ? "yes" : NULL);
    add_dependencies(context, "", json_get(variant->details, "dependencies"));
    add_all(context, "library ", json_get(variant->details, "libraries"));
    add_all(context, "file ", json_get(variant->details, "files"));
    JSON_EACH (entry, json_get(header, "sources")) {
        g_autofree char *prefix = g_strdup_printf("%s ", entry->string ? entry->string : "");
        add_all(context, prefix, entry);
    }
    JSON_EACH (interpreter, json_get(variant->details, "interpreters")) {
        g_autofree char *prefix =
            g_strconcat(json_text_or(interpreter, "name", "interpreter"), " ", NULL);
        json_set_text(context, json_text_or(interpreter, "name", "interpreter"),
                      json_text(interpreter, "version"));
        add_all(context, prefix, json_get(interpreter, "packages"));
    }
    return context;
}

static void add_difference(GPtrArray *differences, const char *key, const cJSON *before,
                           const cJSON *after)
{
    if (json_equal(before, after) || (text_equal(key, ALLOWED_CPUS) && !(before && after)))
        return;

    FactDifference *difference = list_add(&differences, fact_difference_new());
    *difference = (FactDifference){g_strdup(key), json_copy(before), json_copy(after)};
}

GPtrArray *find_differences(const TableVariant *baseline, const TableVariant *candidate)
{
    g_autoptr(cJSON) before = variant_context(baseline), after = variant_context(candidate);
    GPtrArray *differences = g_ptr_array_new();

    /* An imported variant's levels are among its choices, and are no surprise. */
    JSON_EACH (factor, recording_is_imported(baseline->recording) ? baseline->factors : NULL) {
        json_remove(before, factor->string);
        json_remove(after, factor->string);
    }
    JSON_EACH (fact, before)
        add_difference(differences, fact->string, fact, json_get(after, fact->string));
    JSON_EACH (fact, after) {
        if (!json_get(before, fact->string))
            add_difference(differences, fact->string, NULL, fact);
    }
    return differences;
}
