#include "run/availability.h"

#include <string.h>

#include "base/shell.h"
#include "base/words.h"
#include "bundle/commands.h"

static char *missing_program(const Bundle *bundle, Workload *workload)
{
    const Variant *variant = workload->variant;
    const char *const commands[] = {variant->build, variant->prepare, variant->serve,
                                    variant->ready, variant->cmd};

    workload_bind(workload, 0);
    if (workload->awaits_environment)
        return NULL;
    /* A build, a preparation or a checkout may yet make the file. */
    if (!workload->program && !workload->executable && !workload->uses_seed && !variant->build &&
        !variant->prepare && !workload->revision)
        return g_strdup(workload->argv[0]);
    /* A build may put programs on a PATH that the plan sets. */
    if (settings_variable(workload->variant->settings, "PATH"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *command =
            workload_fill_command(workload, commands[i] ? commands[i] : "", 0);
        g_auto(GStrv) names = started_programs(command);
        WORDS_EACH (name, names) {
            g_autofree char *path = shell_find_program(
                name, g_environ_getenv(workload->run_environment, "PATH"), workload->cwd);
            if (!path && list_has_text(bundle->tools, name))
                return g_strdup(name);
        }
    }
    return NULL;
}

static bool mentions(const Workload *workload, const char *name)
{
    if (workload->dataset && words_have(workload->dataset->files, name))
        return true;
    JSON_EACH (setting, workload->variant->settings) {
        g_autofree char *text = workload_fill(workload, setting->valuestring);
        if (strstr(text, name))
            return true;
    }
    return false;
}

/* An input that no variant names may be read by any of them, unless it only came with a folder. */
static void block_readers(const Bundle *bundle, const GPtrArray *workloads, const cJSON *missing)
{
    bool named = !json_get(bundle_group(bundle, BUNDLE_INCLUDED), missing->string) ||
                 bundle_withholds(bundle, BUNDLE_INCLUDED, missing->string);

    named = named && !list_has_text(bundle->needed, missing->string);
    LIST_EACH (const Workload, workload, workloads)
        named = named || mentions(workload, missing->string);
    LIST_EACH (Workload, workload, workloads) {
        if (!named || mentions(workload, missing->string))
            workload_block(workload, ROW_UNAVAILABLE, missing->valuestring);
    }
}

bool block_unavailable(const Bundle *bundle, const GPtrArray *workloads)
{
    bool any = false;

    JSON_EACH (missing, bundle->missing)
        block_readers(bundle, workloads, missing);
    LIST_EACH (Workload, workload, workloads) {
        g_autofree char *program = workload->blocked ? NULL : missing_program(bundle, workload);
        g_autofree char *reason = g_strconcat("command not found: ", program, NULL);
        if (program)
            workload_block(workload, ROW_UNAVAILABLE, reason);
        any = any || workload->blocked;
    }
    return any;
}
