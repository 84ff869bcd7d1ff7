#include "run/code.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs_tree.h"
#include "base/paths.h"
#include "base/words.h"
#include "link/arguments.h"
#include "link/image.h"
#include "link/kept.h"
#include "machine/libraries.h"
#include "run/built.h"

#define MOST_WATCHED 2000
#define LONGEST_SCRIPT ((size_t)1 << 16)
/* Programs whose figures are about the file that they are given. */
#define INSPECTORS                                                                                 \
    "size|wc|stat|du|ls|nm|objdump|readelf|bloaty|strip|cat|gzip|xz|zstd|bzip2|cksum|\\w+sum"

typedef struct {
    const Session *session;
    const Workload *workload;
    GStrv named;        /* the real paths of what the command names, also through scripts */
    GPtrArray *files;   /* CodeFile */
    GPtrArray *others;  /* the same, for the programs that it does not name */
    GPtrArray *unnamed; /* the paths of the rest that looks like code; NULL for one that is gone */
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

/* Whoever has the sources could try passwords against a digest of the code. */
const char *shown_digest(const Workload *workload, const char *digest)
{
    const Build *build = workload->build;
    return build && build->fleeting && build->compilation && build->compilation->binary_sha256
               ? build->compilation->binary_sha256
               : digest;
}

static bool is_inspected(const Survey *survey, const char *path)
{
    g_autofree char *name = g_regex_escape_string(fs_last_part(path), -1);
    g_autofree char *pattern = g_strdup_printf("(^|[\\s;&|(`])(\\S*[/-])?(" INSPECTORS
                                               ")\\s([^|;&\\n>]*[\\s/<\"'])?%s($|[\\s\"';&|)`])",
                                               name);
    g_autofree char *command = workload_fill_command(survey->workload, survey->workload->text, 0);
    bool found = g_regex_match_simple(pattern, command, G_REGEX_RAW, 0);

    WORDS_EACH (script, survey->named) {
        g_autofree char *text = !found && fs_is_file(script) && !fs_is_compiled(script)
                                    ? fs_read(script, LONGEST_SCRIPT, NULL, NULL)
                                    : NULL;
        found = found || (text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0));
    }
    return found;
}

static bool looks_like_code(const char *path)
{
    return (is_shared_library(path) || fs_is_program(path)) && !strstr(path, "/CMakeFiles/");
}

static void consider(Survey *survey, const char *path, const Env *package)
{
    g_autofree char *real = looks_like_code(path) ? fs_real_path(path) : NULL;
    ImageFacts image;
    char *digest = real && !list_find(survey->files, real) && !list_find(survey->others, real)
                       ? image_digest(real, &image)
                       : NULL;

    if (!digest)
        return;

    CodeFile *file = g_new(CodeFile, 1);
    bool named = words_have(survey->named, real),
         library = is_shared_library(path) || (image.is_library && !named);
    g_ptr_array_add(library || named ? survey->files : survey->others, file);
    *file = (CodeFile){g_steal_pointer(&real), digest, package, library, false};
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
        else if (looks_like_code(item->data) && survey->unnamed->len < MOST_WATCHED)
            g_ptr_array_add(survey->unnamed, fs_real_path(item->data));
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

/* Conda's packages are someone else's builds, as the system's libraries are. */
static bool was_only_fetched(const char *top)
{
    g_autofree char *meta = fs_join(top, "conda-meta"), *links = fs_join(top, LINKS_DIR);
    return fs_is_dir(meta) && !fs_is_dir(links);
}

static void survey_packages(Survey *survey, const GPtrArray *deps, bool all)
{
    LIST_EACH (const Dependency, dependency, deps) {
        const Env *env = dependency->env;
        const char *top = env->install_location;
        g_autoptr(GPtrArray) names =
            top && !was_only_fetched(top) && (all || !is_shared_by_all(survey->session, env))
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

static bool is_in_package(const GPtrArray *deps, const char *path)
{
    LIST_EACH (const Dependency, dependency, deps) {
        g_autofree char *top = dependency->env->install_location
                                   ? fs_real_path(dependency->env->install_location)
                                   : NULL;
        if ((top && text_after(path, top)) || is_in_package(dependency->env->deps, path))
            return true;
    }
    return false;
}

/* Each variant's copy of a program loads the same from outside its own folder. */
static const cJSON *libraries_of(const Workload *workload, const CodeFile *program,
                                 GHashTable *loaded)
{
    const char *search = g_environ_getenv(workload->run_environment, "LD_LIBRARY_PATH"),
               *preload = g_environ_getenv(workload->run_environment, "LD_PRELOAD");
    g_autofree char *key = g_strjoin("\n", workload->build ? workload->build->key : program->path,
                                     program->digest, search ? search : "", preload, NULL);

    if (!g_hash_table_contains(loaded, key))
        g_hash_table_insert(loaded, g_strdup(key),
                            libraries_at_start(program->path, workload->run_environment));
    return g_hash_table_lookup(loaded, key);
}

/* A library may lie anywhere, and have been linked on an earlier day. */
static void add_loaded_libraries(Survey *survey, GHashTable *loaded)
{
    g_autofree char *work = fs_real_path(survey->session->work_dir);

    for (guint i = 0, count = survey->files->len; i < count; i++) {
        const CodeFile *file = survey->files->pdata[i];
        JSON_EACH (library,
                   file->is_library ? NULL : libraries_of(survey->workload, file, loaded)) {
            const char *path = library->valuestring;
            bool is_own = survey->workload->build && work && text_after(path, work);
            if (!is_own && !is_system_path(path) && !is_in_package(survey->workload->deps, path))
                consider(survey, path, NULL);
        }
    }
}

GPtrArray *code_of(const Session *session, Workload *workload, bool all_packages,
                   GHashTable *loaded)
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

    g_autoptr(GPtrArray) unnamed = g_ptr_array_new_with_free_func(g_free);
    Survey survey = {session, workload, named, g_ptr_array_new_with_free_func(code_file_free),
                     others,  unnamed};
    survey_packages(&survey, workload->deps, all_packages);
    survey_folders(&survey);
    add_unnamed_programs(&survey);
    if (session->workloads->len == 1 && !all_packages)
        return survey.files;
    add_loaded_libraries(&survey, loaded);
    LIST_EACH (CodeFile, file, survey.files)
        file->is_inspected =
            json_first(workload->plan->extract) && is_inspected(&survey, file->path);
    LIST_EACH (const CodeFile, file, others)
        g_ptr_array_add(unnamed, g_strdup(file->path));
    workload->unnamed_code = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < unnamed->len; i++) {
        if (unnamed->pdata[i] && !list_find(survey.files, unnamed->pdata[i]))
            g_ptr_array_add(workload->unnamed_code, g_strdup(unnamed->pdata[i]));
    }
    return survey.files;
}
