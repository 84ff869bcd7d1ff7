#include <unistd.h>

#include "base/fs_draft.h"
#include "record/traces.h"
#include "suites.h"

static void test_only_plain_files_are_kept(void)
{
    g_autoptr(Scratch) top = scratch_new(g_get_tmp_dir(), NULL);
    g_autofree char *trace = fs_join(top, "trace"), *entry = fs_join(top, "entry"),
                    *folder = fs_join(trace, "folder"), *plain = fs_join(trace, "a-1.txt"),
                    *odd = fs_join(trace, "a b"), *linked = fs_join(trace, "linked"),
                    *dangling = fs_join(trace, "dangling");
    const Row row = {.point = "0123456789abcdef"};

    g_assert_true(fs_make_dirs(folder, NULL));
    g_assert_true(fs_write(plain, "x", 1, FS_DERIVED, NULL));
    g_assert_true(fs_write(odd, "x", 1, FS_DERIVED, NULL));
    g_assert_no_errno(symlink("a-1.txt", linked));
    g_assert_no_errno(symlink("nothing", dangling));
    g_assert_true(traces_keep(trace, entry, &row, NULL));

    g_autofree char *dir = traces_dir(entry, &row);
    g_autoptr(GPtrArray) kept = fs_list(dir);
    g_assert_cmpuint(kept->len, ==, 1);
    g_assert_cmpstr(kept->pdata[0], ==, "a-1.txt");
}

UNIT_SUITE()
{
    g_test_add_func("/traces/plain-files", test_only_plain_files_are_kept);
}
