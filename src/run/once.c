#include "run/once.h"

#include "base/fs_tree.h"
#include "base/paths.h"
#include "deps/deps.h"
#include "run/builds.h"
#include "run/extract.h"
#include "run/measure.h"
#include "run/printed_secrets.h"
#include "run/references.h"

const StructType compiled_type =
    STRUCT_TYPE(Compiled, {FIELD(Compiled, compiled)}, {FIELD(Compiled, binary)},
                {FIELD_STRUCT(Compiled, compile, compile_result_type)},
                {FIELD_MAP(Compiled, dependencies, recorded_dependency_type)});

/* The output comes first, since a journalled run has a digest under `stdout`. */
const StructType single_run_type =
    STRUCT_TYPE(SingleRun, {FIELD(SingleRun, out), .key = "stdout"},
                {FIELD(SingleRun, err), .key = "stderr"}, {FIELD_INLINE(SingleRun, run, run_type)},
                {FIELD_STRUCT(SingleRun, device, device_type)}, {FIELD(SingleRun, directory)});

Compiled *compile_once(Session *session, GError **err)
{
    const Workload *workload = session->workloads->pdata[0];
    Build *build = workload->build;

    if (!build_provide(build, NULL, err))
        return NULL;
    build->fleeting = false; /* the binary is what was asked for */

    Compiled *result = compiled_new();
    *result = (Compiled){build->compiled, build_binary(build),
                         struct_copy(&compile_result_type, build->compilation),
                         deps_recorded(workload->deps)};
    return result;
}

static char *read_output(const char *path)
{
    g_autoptr(GString) text = fs_read_tail(path, MAX_OUTPUT_BYTES);
    return fs_exists(path) ? g_utf8_make_valid(text->str, (gssize)text->len) : NULL;
}

/* The files that a program wrote stay until its next run. */
static char *keep_working_folder(const Workload *workload)
{
    g_autofree char *parent = path_in_cache("last-run"),
                    *kept = fs_join(parent, workload->program->entry->name);

    return fs_make_dirs(parent, NULL) && fs_remove_tree(kept, NULL) &&
                   fs_rename(workload->cwd, kept, NULL)
               ? g_steal_pointer(&kept)
               : NULL;
}

SingleRun *run_once(Session *session, bool capture, GError **err)
{
    Workload *workload = session->workloads->pdata[0];
    g_autoptr(Meter) meter = session_build(session, err) ? meter_new(session, !capture, err) : NULL;
    g_autoptr(SingleRun) result = single_run_new();
    g_autofree char *difference = NULL;

    if (!meter ||
        !meter_measure(meter, workload, MAX(session->plan->seed, 0), NULL, &result->run, err) ||
        (!result->run.reason && !references_check(session, workload, NULL, &difference, err)))
        return NULL;
    if (difference)
        run_set_status(&result->run, ROW_WRONG_OUTPUT, difference);
    result->out = read_output(workload->out);
    result->err = read_output(workload->err);
    result->device = struct_copy(&device_type, workload->device);
    conceal_logs(workload, true);
    result->directory = workload->program ? keep_working_folder(workload) : NULL;
    return g_steal_pointer(&result);
}
