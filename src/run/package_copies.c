#include "run/package_copies.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/launcher.h"
#include "base/words.h"

#define LIBRARY_PATH "LD_LIBRARY_PATH"

/* It is among the layouts, and so is made afresh for a resume. */
static char *folder_for(const Session *session, const Env *package)
{
    return fs_join(session->work_dir, "layouts", "packages", package->uid);
}

/* The search path comes before the folder that a program was linked with. */
static void redirect(const Session *session, const GPtrArray *deps, GStrv *environment,
                     char **command)
{
    LIST_EACH (const Dependency, dependency, deps) {
        const Env *env = dependency->env;
        g_autofree char *copy = env->install_location ? folder_for(session, env) : NULL;
        redirect(session, env->deps, environment, command);
        if (!copy || !fs_is_dir(copy))
            continue;

        g_autofree char *libraries = fs_join(copy, "lib");
        const char *before = g_environ_getenv(*environment, LIBRARY_PATH);
        g_autofree char *path =
            g_strjoin(":", libraries, text_is_empty(before) ? NULL : before, NULL);
        *environment = g_environ_setenv(*environment, LIBRARY_PATH, path, true);
        for (char **variable = *environment; *variable; variable++)
            text_replace(variable, env->install_location, copy);
        text_replace(command, env->install_location, copy);
    }
}

bool package_copy_is_unused(const Session *session, const Workload *workload, const CodeFile *file)
{
    if (!file->is_library || !workload->executable)
        return false;

    g_auto(GStrv) environment = g_strdupv(workload->run_environment);
    g_autofree char *program = g_strdup(workload->executable);
    redirect(session, workload->deps, &environment, &program);

    g_autofree char *loaded = launch_query(WORDS("ldd", program), AS_WORDS(environment));
    return loaded && strstr(loaded, file->package->install_location);
}

char *package_copy_of(const Session *session, const CodeFile *file, cJSON *copies, GError **err)
{
    g_autofree char *copy = folder_for(session, file->package), *parent = g_path_get_dirname(copy),
                    *top = fs_real_path(file->package->install_location);

    if (!fs_is_dir(copy) && !(fs_make_dirs(parent, err) && fs_link_tree(top, copy, err))) {
        fs_remove_tree(copy, NULL);
        return NULL;
    }
    json_set_text(copies, file->package->install_location, copy);
    return fs_join(copy, text_after(file->path, top));
}

void package_copies_use(const Session *session, Workload *workload)
{
    if (!workload->relinked)
        return;
    redirect(session, workload->deps, &workload->environment, &workload->text);
    g_clear_pointer(&workload->executable, g_free);
}
