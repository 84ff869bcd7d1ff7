#include "run/once.h"

#include "base/fs.h"
#include "base/paths.h"
#include "base/text.h"
#include "deps/deps.h"
#include "run/builds.h"
#include "run/extract.h"
#include "run/measure.h"
#include "run/pipeline.h"
#include "run/printed_secrets.h"
#include "run/references.h"

cJSON *pipeline_compile(Session *session, GError **err)
{
    const Workload *workload = session->workloads->pdata[0];

    if (!build_provide(workload->build, NULL, err))
        return NULL;
    workload->build->fleeting = false; /* the binary is what was asked for */

    g_autofree char *binary = build_binary(workload->build);
    cJSON *result = cJSON_CreateObject();
    json_set_bool(result, "compiled", workload->build->compiled);
    json_set_text(result, "binary", binary);
    json_set_copy(result, "compile", workload->build->facts);
    json_set(result, "dependencies", deps_describe(workload->deps));
    return result;
}

static void add_output(cJSON *result, const char *key, const char *path)
{
    g_autoptr(GString) text = fs_read_tail(path, MAX_OUTPUT_BYTES);
    g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)text->len);

    if (fs_exists(path))
        json_set_text(result, key, valid);
}

/* The files that a program wrote stay until its next run. */
static void keep_working_folder(const Session *session, const Workload *workload, cJSON *result)
{
    g_autofree char *parent = path_in_cache("last-run"),
                    *kept = fs_join(parent, session->program->entry->name);

    if (fs_make_dirs(parent, NULL) && fs_remove_tree(kept, NULL) &&
        fs_rename(workload->cwd, kept, NULL))
        json_set_text(result, "directory", kept);
}

cJSON *pipeline_run_once(Session *session, bool capture, GError **err)
{
    Workload *workload = session->workloads->pdata[0];
    g_autoptr(Meter) meter = session_build(session, err) ? meter_new(session, !capture, err) : NULL;
    g_autoptr(cJSON) result = cJSON_CreateObject();

    if (!meter || !meter_run(meter, workload, MAX(session->plan->seed, 0), result, err))
        return NULL;

    g_autofree char *difference = NULL;
    if (!json_get(result, "reason") && !references_check(session, workload, NULL, &difference, err))
        return NULL;
    if (difference)
        line_set_status(result, ROW_WRONG_OUTPUT, difference);
    add_output(result, "stdout", workload->out);
    add_output(result, "stderr", workload->err);
    json_set_copy(result, "device", workload->device);
    conceal_logs(workload, true);
    if (session->program)
        keep_working_folder(session, workload, result);
    return g_steal_pointer(&result);
}
