#include "record/run_files.h"

#include <limits.h>
#include <string.h>

#include "base/fs_tree.h"
#include "base/text.h"
#include "record/traces.h"

#define PREFIX "kept."

/* A trace's names have only [A-Za-z0-9_.-], so this is a URL's escaping with _ for %. */
char *run_file_stored_name(const char *path)
{
    GString *name = g_string_new(PREFIX);

    for (; *path; path++)
        g_string_append_printf(name, g_ascii_isalnum(*path) || strchr(".-", *path) ? "%c" : "_%02x",
                               (guchar)*path);
    return g_string_free(name, name->len > NAME_MAX);
}

bool run_file_is_stored_at(const char *path)
{
    return text_after(fs_last_part(path), PREFIX) != NULL;
}

/* NULL for a probe's file, and for a name that would lead out of the folder. */
static char *own_name(const char *stored)
{
    g_autofree char *escaped = g_strdup(text_after(stored, PREFIX));
    g_autofree char *name =
        escaped ? g_uri_unescape_string(g_strdelimit(escaped, "_", '%'), NULL) : NULL;

    return text_is_empty(name) || fs_leads_outside(name) ? NULL : g_steal_pointer(&name);
}

bool run_files_copy(const char *entry_dir, const Row *row, const char *to, GPtrArray *copied,
                    GError **err)
{
    g_autofree char *dir = traces_dir(entry_dir, row);
    g_autoptr(GPtrArray) names = dir ? fs_list(dir) : NULL;

    LIST_EACH (const char, stored, names) {
        g_autofree char *name = own_name(stored), *from = fs_join(dir, stored);
        if (!name || g_file_test(from, G_FILE_TEST_IS_SYMLINK) || !fs_is_file(from))
            continue;

        g_autofree char *path = fs_join(to, name), *parent = g_path_get_dirname(path);
        if (fs_is_present(path))
            return fail(err, "%s is there already", path);
        if (!fs_make_dirs(parent, err) || !fs_copy_file(from, path, err))
            return false;
        g_ptr_array_add(copied, g_steal_pointer(&name));
    }
    return true;
}
