#include "store/git_tree.h"

#include <string.h>

#include "base/fs.h"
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
