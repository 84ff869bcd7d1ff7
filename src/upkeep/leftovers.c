#include "upkeep/leftovers.h"

#include <dirent.h>

#include "base/fs_draft.h"
#include "base/text.h"

static void walk(const char *dir, int depth, bool follow, LeftoverVisitor *visit, void *data)
{
    DIR *listing = depth > 0 ? opendir(dir) : NULL;

    for (const struct dirent *item; listing && (item = readdir(listing));) {
        bool is_draft = fs_is_draft(item->d_name);
        if ((item->d_type == DT_REG && !is_draft) ||
            g_strv_contains(WORDS(".", "..", ".git"), item->d_name))
            continue;

        g_autofree char *path = fs_join(dir, item->d_name);
        g_auto(Fd) claim = is_draft ? fs_claim_leftover(path) : -1;
        if (claim >= 0)
            visit(path, data);
        else if (!is_draft &&
                 (follow || item->d_type == DT_DIR || !g_file_test(path, G_FILE_TEST_IS_SYMLINK)))
            walk(path, depth - 1, false, visit, data);
    }
    if (listing)
        closedir(listing);
}

void leftovers_each(const char *dir, int depth, LeftoverVisitor *visit, void *data)
{
    walk(dir, depth, true, visit, data);
}
