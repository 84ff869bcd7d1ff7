#include "run/matching.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fs_tree.h"
#include "base/words.h"

/* Links may lead in a circle. */
#define DEEPEST 32

typedef struct {
    GPtrArray *files;
    GHashTable *seen;
    bool follow_links;
} Matches;

static void add(Matches *matches, const char *path, int depth)
{
    struct stat status;

    if ((matches->follow_links ? stat : lstat)(path, &status) != 0 || depth > DEEPEST ||
        !g_hash_table_add(matches->seen, S_ISDIR(status.st_mode)
                                             ? g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev,
                                                               (uintmax_t)status.st_ino)
                                             : g_strdup(path)))
        return;
    if (S_ISREG(status.st_mode))
        g_ptr_array_add(matches->files, g_strdup(path));

    g_autoptr(GPtrArray) names = S_ISDIR(status.st_mode) ? fs_list(path) : NULL;
    LIST_EACH (const char, name, names) {
        g_autofree char *inner = fs_join(path, name);
        add(matches, inner, depth + 1);
    }
}

static char *escaped(const char *text)
{
    GString *out = g_string_new(NULL);

    for (; *text; text++)
        g_string_append_printf(out, strchr("\\*?[]{}", *text) ? "\\%c" : "%c", *text);
    return g_string_free(out, false);
}

static void add_pattern(Matches *matches, const Workload *workload, const char *given,
                        const char *from, int seed)
{
    g_autofree char *pattern = workload_path(workload, given, from, seed);
    glob_t found = {0};

    /* The folders that ckx put in front are no part of the pattern. */
    WORDS_EACH (folder, WORDS(workload->run_dir, workload->dir, from)) {
        g_autofree char *safe = escaped(folder), *whole = pattern;
        const char *rest = text_after(whole, folder);
        pattern = rest ? g_strconcat(safe, rest, NULL) : g_strdup(whole);
        if (rest)
            break;
    }
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *path = g_canonicalize_filename(found.gl_pathv[i], NULL);
        add(matches, path, 0);
    }
    globfree(&found);
}

GPtrArray *matching_files(const Workload *workload, const char *const *patterns, const char *from,
                          int seed, bool follow_links)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Matches matches = {g_ptr_array_new_with_free_func(g_free), seen, follow_links};

    WORDS_EACH (pattern, patterns)
        if (*pattern)
            add_pattern(&matches, workload, pattern, from, seed);
    return matches.files;
}
