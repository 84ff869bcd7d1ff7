#include "archive/belonging.h"

#include <string.h>

#include "base/file_kinds.h"
#include "base/fs.h"
#include "base/text.h"
#include "redact/roles.h"
#include "store/entry.h"
#include "store/git_protocol.h"
#include "store/git_tree.h"

struct Belonging {
    const Repo *repo;
    char *top;           /* of the git project that it is in, or NULL */
    GHashTable *tracked; /* NULL until a file needs it */
};

/* The folder that is that many levels down the name, or NULL. */
static char *folder_of(const Repo *repo, const char *name, int levels)
{
    const char *end = strchr(name, '/');

    while (end && --levels)
        end = strchr(end + 1, '/');
    return end ? g_strdup_printf("%s/%.*s", repo->path, (int)(end - name), name) : NULL;
}

bool belongs_in_entry(const Repo *repo, const char *name)
{
    g_autofree char *dir = file_role(name) == FILE_OF_USER ? folder_of(repo, name, 2) : NULL;
    return !dir || !entry_file_is_private(dir, name + strlen(dir) - strlen(repo->path));
}

Belonging *belonging_new(const Repo *repo)
{
    Belonging *belonging = g_new(Belonging, 1);

    *belonging = (Belonging){repo, git_tree_top(repo->path), NULL};
    return belonging;
}

void belonging_free(Belonging *belonging)
{
    g_free(belonging->top);
    g_clear_pointer(&belonging->tracked, g_hash_table_unref);
    g_free(belonging);
}

/* If git cannot be asked, nothing is known to be tracked. */
static bool is_tracked(Belonging *belonging, const char *name)
{
    if (!belonging->tracked) {
        g_autofree char *real = fs_real_path(belonging->repo->path);
        const char *inside = text_after(real, belonging->top);
        g_autofree char *folder = text_is_empty(inside) ? NULL : g_strconcat(inside + 1, "/", NULL);
        g_autoptr(RevisionAnswer) answer = git_ask_revisions(
            "tracked", &(RevisionRequest){.project = belonging->top, .folder = folder}, NULL);
        belonging->tracked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        LIST_EACH (const char, file, answer ? answer->tracked : NULL)
            g_hash_table_add(belonging->tracked, g_strdup(file));
    }
    return g_hash_table_contains(belonging->tracked, name);
}

static bool has_ck_folder(const Repo *repo, const char *name, int levels)
{
    g_autofree char *dir = folder_of(repo, name, levels),
                    *hidden = dir ? fs_join(dir, ".cm") : NULL;
    return hidden && fs_is_dir(hidden);
}

bool belongs_in_repo(Belonging *belonging, const char *name)
{
    const Repo *repo = belonging->repo;

    if (file_role(name) != FILE_OF_USER || has_ck_folder(repo, name, 2))
        return belongs_in_entry(repo, name);

    g_autofree char *path = fs_join(repo->path, name);
    return !file_is_private(name, path) &&
           (!belonging->top || is_tracked(belonging, name) ||
            (has_ck_folder(repo, name, 1) && file_is_source(name, path)));
}
