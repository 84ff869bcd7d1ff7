#include "bundle/availability.h"

#include <string.h>

#include "base/shell.h"
#include "base/text.h"
#include "bundle/bundle.h"
#include "bundle/checkout.h"
#include "bundle/contents.h"
#include "bundle/revisions.h"
#include "run/workload.h"

/* A command that tests for a program, or has a fallback, does not need it. */
static bool has_choices(const char *command)
{
    return g_regex_match_simple("\\|\\||\\b(if|case|which|type|command|PATH)\\b", command, 0, 0);
}

GStrv started_programs(const char *command)
{
    g_autoptr(GStrvBuilder) programs = g_strv_builder_new();
    g_auto(GStrv) words = NULL;
    bool starts = true;

    if (!has_choices(command))
        g_shell_parse_argv(command, NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        if (starts && strchr(*word, '='))
            continue;
        if (starts && !strchr(*word, '/'))
            g_strv_builder_add(programs, *word);
        starts = text_equal(*word, "|") || text_equal(*word, "&&") || g_str_has_suffix(*word, ";");
    }
    return g_strv_builder_end(programs);
}

static char *missing_program(const Bundle *bundle, const Session *session, Workload *workload)
{
    const cJSON *settings = workload->variant->settings;

    workload_bind(session, workload, 0);
    /* A build, a preparation or a checkout may yet make the file. */
    if (!session->program && !workload->executable && !workload->uses_seed &&
        !json_get(settings, "build") && !json_get(settings, "prepare") &&
        !workload_revision(session, workload))
        return g_strdup(workload->argv[0]);
    for (const char *const *key = WORDS("build", "prepare", "cmd"); *key; key++) {
        g_autofree char *command =
            variant_fill(workload->variant, json_text_or(settings, *key, ""), true, 0, NULL);
        g_auto(GStrv) names = started_programs(command);
        /* A build may put programs on a PATH that the plan sets. */
        for (char **name = names; *name && !json_get(settings, "env.PATH"); name++) {
            g_autofree char *path = shell_find_program(
                *name, g_environ_getenv(workload->run_environment, "PATH"), workload->cwd);
            if (!path && json_has_text(json_get(bundle->description, "tools"), *name))
                return g_strdup(*name);
        }
    }
    return NULL;
}

static bool mentions(const Workload *workload, const char *name)
{
    if (workload->dataset && g_strv_contains(AS_WORDS(workload->dataset->files), name))
        return true;
    JSON_EACH (setting, workload->variant->settings) {
        g_autofree char *text =
            variant_fill(workload->variant, setting->valuestring, false, 0, NULL);
        if (strstr(text, name))
            return true;
    }
    return false;
}

/* An input that no variant names may be read by any of them, unless it only came with a folder. */
static void block_readers(const Bundle *bundle, const Session *session, const cJSON *missing)
{
    const GPtrArray *workloads = session->workloads;
    bool named = !json_get(bundle_group(bundle, BUNDLE_INCLUDED), missing->string) ||
                 bundle_withholds(bundle, BUNDLE_INCLUDED, missing->string);

    for (guint i = 0; i < workloads->len && !named; i++)
        named = mentions(workloads->pdata[i], missing->string);
    for (guint i = 0; i < workloads->len; i++) {
        if (!named || mentions(workloads->pdata[i], missing->string))
            workload_block(workloads->pdata[i], ROW_UNAVAILABLE, missing->valuestring);
    }
}

void bundle_mark_unavailable(const Bundle *bundle, Session *session)
{
    JSON_EACH (missing, bundle->missing)
        block_readers(bundle, session, missing);
    for (guint i = 0; i < session->workloads->len; i++) {
        Workload *workload = session->workloads->pdata[i];
        g_autofree char *program =
            workload->blocked ? NULL : missing_program(bundle, session, workload);
        g_autofree char *reason = g_strconcat("command not found: ", program, NULL);
        if (program)
            workload_block(workload, ROW_UNAVAILABLE, reason);
    }
}

bool bundle_is_partial(const Bundle *bundle, const Session *session)
{
    for (guint i = 0; i < session->workloads->len; i++) {
        if (((Workload *)session->workloads->pdata[i])->blocked)
            return true;
    }
    return json_first(bundle->only) != NULL;
}

bool bundle_excuses(const Session *session, Workload *workload, GError *failure, GError **err)
{
    if (!session->options.bundle || error_code(failure) != CKX_NOT_FOUND) {
        g_propagate_error(err, failure);
        return false;
    }
    workload_block(workload, ROW_UNAVAILABLE, failure->message);
    g_error_free(failure);
    return true;
}
