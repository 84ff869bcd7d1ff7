#include "base/output.h"

#include "base/fs.h"

bool output_check(const char *path, OutputTest *is_ours, bool overwrite, GError **err)
{
    if (!fs_is_present(path))
        return true;
    if (fs_exists(path) && !fs_is_file(path))
        return fail(err, "cannot write %s: it is not a plain file", path);
    /* A link is the user's, whatever it leads to. */
    if (overwrite || (is_ours && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) && is_ours(path)))
        return true;
    return fail(err, "%s exists already%s; add --overwrite to replace it", path,
                is_ours ? ", and is not as ckx wrote it" : "");
}
