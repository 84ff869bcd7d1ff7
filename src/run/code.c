#include "run/code.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs_tree.h"
#include "base/paths.h"
#include "base/words.h"
#include "link/image.h"
#include "link/kept.h"
#include "run/built.h"

typedef struct {
    const Session *session;
    const Workload *workload;
    GStrv named;       /* the real paths of what the command names, also through scripts */
    GPtrArray *files;  /* CodeFile */
    GPtrArray *others; /* the same, for the programs that it does not name */
} Survey;

static void code_file_free(void *data)
{
    CodeFile *file = data;

    g_free(file->path);
    g_free(file->digest);
    g_free(file);
}

char *lasting_store_of(const char *path)
{
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1),
                    *top = path_in_cache("links");
    return fs_join(top, name);
}

static void consider(Survey *survey, const char *path, const Env *package)
{
    bool library = is_shared_library(path);
    g_autofree char *real = library || fs_is_program(path) ? fs_real_path(path) : NULL;
    char *digest = real && !strstr(real, "/CMakeFiles/") && !list_find(survey->files, real) &&
                           !list_find(survey->others, real)
                       ? image_digest(real, NULL)
                       : NULL;

    if (!digest)
        return;

    CodeFile *file = g_new(CodeFile, 1);
    g_ptr_array_add(library || words_have(survey->named, real) ? survey->files : survey->others,
                    file);
    *file = (CodeFile){g_steal_pointer(&real), digest, package, library};
}

/* As build-O3/libx.so is another variant's, if this one's build wrote build-O2/libx.so. */
static bool has_own_namesake(const Workload *workload, const char *path)
{
    g_autoptr(GList) written = workload->written && !g_hash_table_contains(workload->written, path)
                                   ? g_hash_table_get_keys(workload->written)
                                   : NULL;

    for (const GList *own = written; own; own = own->next) {
        if (text_equal(fs_last_part(own->data), fs_last_part(path)))
            return true;
    }
    return false;
}

/* The caller's folder holds much that no build made. */
static bool may_be_built(const Survey *survey, const char *path)
{
    const Workload *workload = survey->workload;
    struct stat status;

    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (text_after(path, workload->dir))
        return true;
    if (!workload->variant->build || !(is_shared_library(path) || status.st_mode & S_IXUSR))
        return false;
    if (has_own_namesake(workload, path))
        return false;

    g_autofree char *real = fs_real_path(path), *store = real ? lasting_store_of(real) : NULL;
    return status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 >=
               survey->session->opened ||
           (store && fs_is_dir(store)) ||
           (text_after(path, workload->cwd) && words_have(survey->named, real));
}

static void survey_folders(Survey *survey)
{
    g_autoptr(Listing) listing = listing_take(survey->workload);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(listing), (GCompareFunc)strcmp);

    for (const GList *item = paths; item; item = item->next) {
        if (may_be_built(survey, item->data))
            consider(survey, item->data, NULL);
    }
}

static bool depends_on(const GPtrArray *deps, const Env *package)
{
    LIST_EACH (const Dependency, dependency, deps)
        if (text_equal(dependency->env->install_location, package->install_location) ||
            depends_on(dependency->env->deps, package))
            return true;
    return false;
}

static bool is_shared_by_all(const Session *session, const Env *package)
{
    LIST_EACH (const Workload, workload, session->workloads)
        if (!workload->blocked && !depends_on(workload->deps, package))
            return false;
    return true;
}

static bool is_kept_link(const char *relative)
{
    return text_equal(relative, LINKS_DIR);
}

static void survey_packages(Survey *survey, const GPtrArray *deps, bool all)
{
    LIST_EACH (const Dependency, dependency, deps) {
        const Env *env = dependency->env;
        const char *top = env->install_location;
        g_autoptr(GPtrArray) names = top && (all || !is_shared_by_all(survey->session, env))
                                         ? fs_list_files(top, is_kept_link, NULL)
                                         : NULL;
        g_autofree char *real_top = names ? fs_real_path(top) : NULL;
        LIST_EACH (const char, name, names) {
            g_autofree char *path = fs_join(top, name), *real = fs_real_path(path);
            if (real && real_top && text_after(real, real_top))
                consider(survey, path, env);
        }
        survey_packages(survey, env->deps, all);
    }
}

static bool is_started_by_another(const Survey *survey, const CodeFile *program)
{
    const char *name = fs_last_part(program->path);
    const char *command = survey->workload->text;

    if (program->package && text_has_name(command, strlen(command), name))
        return true;
    WORDS_EACH (path, survey->named)
        if (file_has_name(path, name) && !text_equal(fs_last_part(path), name))
            return true;
    return false;
}

/* A command that names none of the programs, as `make bench` does, may start any. */
static void add_unnamed_programs(Survey *survey)
{
    bool names_one = false;

    LIST_EACH (const CodeFile, file, survey->files)
        names_one |= !file->is_library;
    for (guint i = 0; i < survey->others->len;) {
        const CodeFile *file = survey->others->pdata[i];
        if ((!names_one && !file->package) || is_started_by_another(survey, file))
            g_ptr_array_add(survey->files, g_ptr_array_steal_index(survey->others, i));
        else
            i++;
    }
}

GPtrArray *code_of(const Session *session, const Workload *workload, bool all_packages)
{
    Built *built = built_new(workload);
    g_auto(GStrv) named = NULL;
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(code_file_free);

    if (workload->executable)
        words_add(&built->reach, workload->executable);
    WORDS_EACH (path, built->reach) {
        g_autofree char *real = fs_real_path(path);
        if (real)
            words_add(&named, real);
    }
    built_free(built);

    Survey survey = {session, workload, named, g_ptr_array_new_with_free_func(code_file_free),
                     others};
    survey_packages(&survey, workload->deps, all_packages);
    survey_folders(&survey);
    add_unnamed_programs(&survey);
    return survey.files;
}
