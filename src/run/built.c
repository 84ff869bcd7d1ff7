#include "run/built.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/paths.h"
#include "base/shell.h"
#include "base/words.h"
#include "run/toolchain.h"

/* Folders are listed nearest first, so in a home folder this still covers what a build writes. */
#define MOST_FILES_LISTED 200000
#define MOST_BYTES_HASHED ((off_t)256 << 20)
/* A command names a script, which names a program, which names a library. */
#define REACH_DEPTH 3

static bool has_extension(const char *path, const char *const *extensions)
{
    const char *dot = strrchr(strrchr(path, '/'), '.');
    return dot && g_strv_contains(extensions, dot + 1);
}

bool is_object_file(const char *path)
{
    return has_extension(path, WORDS("o", "obj", "lo", "a", "rlib"));
}

bool is_shared_library(const char *path)
{
    return g_str_has_suffix(path, ".so") || strstr(fs_last_part(path), ".so.");
}

/* An object file, a header, a log: what a build needs, and a run does not. */
static bool is_intermediate_file(const char *path)
{
    return is_object_file(path) || strstr(path, "/CMakeFiles/") || strstr(path, "/__pycache__/") ||
           g_str_has_suffix(path, "/Makefile") || g_str_has_suffix(path, "/CMakeCache.txt") ||
           has_extension(path, WORDS("c", "cc", "cpp", "h", "hpp", "d", "s", "i", "log", "gcno",
                                     "gcda", "mk", "cmake", "ninja", "mod", "la", "status", "dwo"));
}

bool is_code_file(const char *path)
{
    return !is_intermediate_file(path) &&
           (fs_is_program(path) || fs_is_compiled(path) ||
            has_extension(path, WORDS("jar", "class", "py", "js", "wasm", "dll", "sh", "cl")));
}

/* Adds the files and folders that the command's words name, as absolute paths. */
static void add_named_paths(GStrv *paths, const Workload *workload, const char *command)
{
    g_autofree char *expanded =
        shell_expand_variables(command ? command : "", workload->run_environment);
    g_auto(GStrv) words = NULL;

    if (!g_shell_parse_argv(expanded, NULL, &words, NULL))
        words = command_words(expanded);
    for (char **word = words; *word; word++) {
        /* What is redirected to is written, and not used. */
        g_autofree char *read = g_strndup(
            *word, word > words && g_str_has_suffix(word[-1], ">") ? 0 : strcspn(*word, ">"));
        g_auto(GStrv) pieces = text_split(read, "=:;&|<()");
        WORDS_EACH (piece, pieces) {
            g_autofree char *path = g_canonicalize_filename(piece, workload->cwd);
            if (fs_exists(path))
                words_merge(paths, WORDS(path));
        }
    }
}

static char *stamp_of(const struct stat *status)
{
    return g_strdup_printf("%llu %lld %lld.%ld", (unsigned long long)status->st_ino,
                           (long long)status->st_size, (long long)status->st_ctim.tv_sec,
                           status->st_ctim.tv_nsec);
}

static bool is_passed_over(const char *path, const char *const *own)
{
    return g_strv_contains(own, path) ||
           g_strv_contains(WORDS("/.git", "/.hg", "/.svn"), strrchr(path, '/')) ||
           g_strv_contains(WORDS("/", "/dev", "/proc", "/sys", "/usr", "/tmp"), path);
}

static void list_tree(Listing *listing, const char *top, GHashTable *seen)
{
    g_autofree char *cache = path_in_cache("."), *repos = path_in_home("repos");
    g_autofree char *plain_cache = g_canonicalize_filename(cache, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(queue, g_strdup(top));
    for (guint next = 0; next < queue->len && next < MOST_FILES_LISTED; next++) {
        const char *path = queue->pdata[next];
        struct stat status;
        if ((next ? lstat : stat)(path, &status) != 0 || !g_hash_table_add(seen, g_strdup(path)))
            continue;
        if (S_ISREG(status.st_mode) || (S_ISLNK(status.st_mode) && fs_is_file(path)))
            g_hash_table_insert(listing, g_strdup(path), stamp_of(&status));
        if (!S_ISDIR(status.st_mode) || (next && is_passed_over(path, WORDS(plain_cache, repos))))
            continue;

        g_autoptr(GPtrArray) names = fs_list(path);
        for (guint i = 0; i < names->len && queue->len < MOST_FILES_LISTED; i++)
            g_ptr_array_add(queue, fs_join(path, names->pdata[i]));
    }
}

Listing *listing_take(const Workload *workload)
{
    Listing *listing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *build = workload_fill_command(workload, workload->variant->build, 0),
                    *command = workload_fill_command(workload, workload->text, 0),
                    *serve = workload_fill_command(workload, workload->variant->serve, 0);
    g_auto(GStrv) named = NULL;

    list_tree(listing, g_environ_getenv(workload->environment, "CKX_VARIANT_DIR"), seen);
    list_tree(listing, workload->cwd, seen);
    add_named_paths(&named, workload, build);
    add_named_paths(&named, workload, command);
    add_named_paths(&named, workload, serve);
    WORDS_EACH (path, named) {
        if (!is_passed_over(path, WORDS(NULL)))
            list_tree(listing, path, seen);
    }
    return listing;
}

char *written_digest(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return NULL;
    return is_intermediate_file(path) || status.st_size > MOST_BYTES_HASHED ? stamp_of(&status)
                                                                            : hash_file(path, NULL);
}

GHashTable *listing_changes(Listing *before, Listing *after)
{
    GHashTable *changes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTableIter files;
    void *path, *stamp;

    for (g_hash_table_iter_init(&files, after); g_hash_table_iter_next(&files, &path, &stamp);) {
        if (!text_equal(stamp, g_hash_table_lookup(before, path)))
            g_hash_table_insert(changes, g_strdup(path), written_digest(path));
    }
    return changes;
}

void built_free(void *data)
{
    Built *built = data;

    g_free(built->build);
    g_free(built->command);
    g_strfreev(built->words);
    cJSON_Delete(built->variables);
    g_strfreev(built->reach);
    g_ptr_array_unref(built->written);
    g_ptr_array_unref(built->spoilt);
    g_ptr_array_unref(built->kept);
    g_free(built);
}

static const char *name_of(const char *path)
{
    return strrchr(path, '/') + 1;
}

const char *built_digest(const Built *built, const char *path)
{
    return built->workload->written ? g_hash_table_lookup(built->workload->written, path) : NULL;
}

static bool is_name_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
}

bool text_has_name(const char *text, size_t length, const char *name)
{
    size_t size = strlen(name);

    for (const char *at = text; (at = memmem(at, length - (at - text), name, size)); at++) {
        if ((at == text || !is_name_letter(at[-1])) && !is_name_letter(at[size]))
            return true;
    }
    return false;
}

bool file_has_name(const char *path, const char *name)
{
    size_t length;
    g_autofree char *text =
        fs_is_file(path) ? fs_read(path, MOST_BYTES_SEARCHED, &length, NULL) : NULL;
    return text && text_has_name(text, length, name);
}

static void add_reach(GStrv *reach, const Workload *workload, const char *text, int depth)
{
    g_auto(GStrv) named = NULL;

    add_named_paths(&named, workload, text);
    WORDS_EACH (path, named) {
        if (words_have(*reach, path))
            continue;
        words_add(reach, path);

        g_autofree char *script = depth < REACH_DEPTH && fs_is_file(path) &&
                                          !fs_is_compiled(path) &&
                                          (is_code_file(path) || !strchr(name_of(path), '.'))
                                      ? fs_read(path, 1 << 16, NULL, NULL)
                                      : NULL;
        if (script)
            add_reach(reach, workload, script, depth + 1);
    }
}

Built *built_new(const Workload *workload)
{
    Built built = {.workload = workload,
                   .own_dir = g_environ_getenv(workload->environment, "CKX_VARIANT_DIR"),
                   .build = workload_fill_command(workload, workload->variant->build, 0),
                   .command = workload_fill_command(workload, workload->text, 0),
                   .variables = workload_variables(workload, 0),
                   .reach = g_new0(char *, 1),
                   .written = g_ptr_array_new(),
                   .spoilt = g_ptr_array_new(),
                   .kept = g_ptr_array_new()};
    g_autoptr(GList) paths = workload->written ? g_hash_table_get_keys(workload->written) : NULL;
    g_autofree char *prepare = workload_fill_command(workload, workload->variant->prepare, 0),
                    *serve = workload_fill_command(workload, workload->variant->serve, 0);

    built.words = command_words(built.build);
    paths = g_list_sort(paths, (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next) {
        g_ptr_array_add(built.written, path->data);
        if (is_intermediate_file(path->data))
            continue;

        g_autofree char *now = written_digest(path->data);
        bool same = text_equal(now, built_digest(&built, path->data));
        g_ptr_array_add(same ? built.kept : built.spoilt, path->data);
    }
    add_reach(&built.reach, workload, built.command, 1);
    add_reach(&built.reach, workload, prepare, 1);
    add_reach(&built.reach, workload, serve, 1);
    return g_memdup2(&built, sizeof built);
}

bool build_reads(const Workload *workload, const char *build, const char *variable)
{
    g_auto(GStrv) files = NULL;

    add_named_paths(&files, workload, build);
    add_named_paths(&files, workload, "Makefile makefile GNUmakefile CMakeLists.txt");
    WORDS_EACH (file, files) {
        if (!g_str_has_suffix(file, ".c") && !fs_is_compiled(file) && file_has_name(file, variable))
            return true;
    }
    return is_toolchain_variable(variable) || text_has_name(build, strlen(build), variable);
}

bool built_owns(const Built *built, const char *path)
{
    return text_after(path, built->workload->dir) != NULL;
}

static bool has_own_copy(const Built *built, const char *path)
{
    LIST_EACH (const char, kept, built->kept) {
        if (text_equal(name_of(kept), name_of(path)))
            return true;
    }
    return false;
}

bool built_reaches(const Built *built, const char *path)
{
    WORDS_EACH (named, built->reach) {
        const char *rest = text_after(path, named);
        if (rest && (!*rest || (*rest == '/' && !text_equal(named, built->workload->cwd))))
            return true;
    }
    return false;
}

bool built_runs_own_code(const Built *built)
{
    LIST_EACH (const char, kept, built->kept) {
        if (built_reaches(built, kept) && is_code_file(kept))
            return true;
    }
    return false;
}

bool built_may_use(const Built *built, const char *path)
{
    bool own_code = built_runs_own_code(built), is_library = is_shared_library(path);
    bool own_copy = has_own_copy(built, path),
         names_own_dir = words_have(built->reach, built->own_dir);

    if (words_have(built->reach, path) && !(own_copy && names_own_dir))
        return true;
    if (own_copy && (own_code || names_own_dir))
        return is_library && !names_own_dir && !json_get(built->variables, "LD_LIBRARY_PATH") &&
               !strstr(built->build, "ORIGIN");
    if (is_code_file(path) && !is_library)
        return !own_code && !built->kept->len;
    WORDS_EACH (named, built->reach) {
        /* A bare word such as "count" is in most programs. */
        if ((strchr(name_of(path), '.') || !fs_is_compiled(named)) &&
            file_has_name(named, name_of(path)))
            return true;
    }
    return is_library && !own_code;
}
