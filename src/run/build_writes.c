#include "run/build_writes.h"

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

static bool has_extension(const char *path, const char *const *extensions)
{
    const char *dot = strrchr(strrchr(path, '/'), '.');
    return dot && g_strv_contains(extensions, dot + 1);
}

bool is_object_file(const char *path)
{
    return has_extension(path, WORDS("o", "obj", "lo", "a", "rlib"));
}

bool is_intermediate_file(const char *path)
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

void add_named_paths(GStrv *paths, const Workload *workload, const char *command)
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
        for (char **piece = pieces; *piece; piece++) {
            g_autofree char *path = g_canonicalize_filename(*piece, workload->cwd);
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
                    *command = workload_fill_command(workload, workload->text, 0);
    g_auto(GStrv) named = NULL;

    list_tree(listing, g_environ_getenv(workload->environment, "CKX_VARIANT_DIR"), seen);
    list_tree(listing, workload->cwd, seen);
    add_named_paths(&named, workload, build);
    add_named_paths(&named, workload, command);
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
