#include "probe/preload.h"

#include <string.h>

#include "base/paths.h"
#include "base/text.h"

void add_to_variable(ProbedRun *run, const char *name, const char *item)
{
    const char *present = g_environ_getenv(run->environment, name);
    g_autofree char *list =
        text_is_empty(present) ? g_strdup(item) : g_strconcat(present, ":", item, NULL);

    run->environment = g_environ_setenv(run->environment, name, list, true);
}

void preload_helper(ProbedRun *run, const char *library)
{
    g_autofree char *path = path_of_helper(library), *dir = g_path_get_dirname(path);
    /* LD_PRELOAD splits at spaces, but the library path does not. */
    bool has_space = strchr(path, ' ');

    if (has_space)
        add_to_variable(run, "LD_LIBRARY_PATH", dir);
    add_to_variable(run, "LD_PRELOAD", has_space ? library : path);
}
