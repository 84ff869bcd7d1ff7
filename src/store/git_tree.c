#include "store/git_tree.h"

#include <string.h>

#include "base/fs.h"
#include "base/json.h"
#include "base/text.h"

bool git_tree_is_top(const char *dir)
{
    /* In a submodule or a linked working tree, .git is a file. */
    g_autofree char *hidden = fs_join(dir, ".git"), *head = fs_join(hidden, "HEAD");
    return fs_is_file(hidden) || fs_exists(head);
}

char *git_tree_top(const char *dir)
{
    g_autofree char *path = fs_real_path(dir);
    g_auto(GStrv) ceilings = text_split(g_getenv("GIT_CEILING_DIRECTORIES"), ":");

    while (path && *path) {
        if (git_tree_is_top(path))
            return g_steal_pointer(&path);
        *strrchr(path, '/') = '\0';
        if (g_strv_contains(AS_WORDS(ceilings), path))
            break;
    }
    return NULL;
}

bool git_tree_is_sparse(const char *top)
{
    g_autofree char *hidden = fs_join(top, ".git"), *pointer = fs_read_line(hidden);
    const char *elsewhere = pointer ? text_after(pointer, "gitdir: ") : NULL;
    g_autofree char *dir = g_canonicalize_filename(elsewhere ? elsewhere : ".git", top);

    for (const char *const *name = WORDS("config.worktree", "config"); *name; name++) {
        g_autofree char *path = fs_join(dir, *name),
                        *text = fs_read(path, JSON_MAX_BYTES, NULL, NULL);
        if (text && g_regex_match_simple("^\\s*sparseCheckout\\s*=\\s*true", text,
                                         G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0))
            return true;
    }
    return false;
}
