#include "run/tracing.h"

#include <string.h>

#include "base/fs.h"
#include "base/paths.h"
#include "base/text.h"

#define TRACER "libckx-cltrace.so"

bool tracing_check(GError **err)
{
    g_autofree char *tracer = path_of_helper(TRACER);

    return fs_is_file(tracer) ||
           fail(err, "this ckx was built without the OpenCL tracer; install OpenCL's headers (apt "
                     "install opencl-c-headers) and build it again");
}

char *tracing_dir(const Workload *workload)
{
    return fs_join(workload->dir, "trace");
}

static GStrv add_to_list(GStrv environment, const char *name, const char *item)
{
    const char *present = g_environ_getenv(environment, name);
    g_autofree char *list =
        text_is_empty(present) ? g_strdup(item) : g_strconcat(present, ":", item, NULL);
    return g_environ_setenv(environment, name, list, true);
}

/* Both ways in are set, since nobody can tell whether the loader has layers; the tracer counts
 * once. */
GStrv tracing_begin(const Workload *workload, GError **err)
{
    g_autofree char *dir = tracing_dir(workload), *tracer = path_of_helper(TRACER);
    g_autofree char *tracer_dir = g_path_get_dirname(tracer);

    if (!fs_remove_tree(dir, err) || !fs_make_dirs(dir, err))
        return NULL;

    GStrv environment =
        g_environ_setenv(g_strdupv(workload->run_environment), "CKX_TRACE_DIR", dir, true);
    environment = add_to_list(environment, "OPENCL_LAYERS", tracer);
    if (!strchr(tracer, ' '))
        return add_to_list(environment, "LD_PRELOAD", tracer);
    /* LD_PRELOAD splits at spaces, but the library path does not. */
    return add_to_list(add_to_list(environment, "LD_LIBRARY_PATH", tracer_dir), "LD_PRELOAD",
                       TRACER);
}
