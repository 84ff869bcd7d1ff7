#include "archive/repeats.h"

#include <string.h>
#include <unistd.h>

#include "base/fs_tree.h"
#include "base/words.h"
#include "redact/roles.h"

/* Each line is a member that was left out, a tab, and the member that it equals. */
#define LIST_NAME ".cm/ckx-repeats"
#define LIST_MAX_BYTES ((size_t)64 << 20)

void repeats_leave_out(ZipContents *contents)
{
    g_autofree const char **members = zip_contents_names(contents);
    g_auto(GStrv) names = g_strdupv((char **)members);
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) list = g_string_new(NULL);

    WORDS_EACH (name, names) {
        if (file_role(name) != FILE_KEPT || !zip_contents_is_large(contents, name))
            continue;

        const char *first = g_hash_table_lookup(firsts, fs_last_part(name));
        if (!first) {
            g_hash_table_insert(firsts, (void *)fs_last_part(name), name);
        } else if (zip_contents_are_twins(contents, first, name)) {
            g_string_append_printf(list, "%s\t%s\n", name, first);
            zip_contents_remove(contents, name);
        }
    }
    if (list->len)
        zip_contents_add_text(contents, LIST_NAME, list->str);
}

static bool is_kept_file(const char *name)
{
    return member_check_name(name, NULL) && !member_is_private(name) &&
           file_role(name) == FILE_KEPT;
}

/* Whoever repacks an archive may have removed an entry, or a file, without changing the list. */
static bool restore(const char *dir, const char *name, const char *first, ArchiveSize *size,
                    GError **err)
{
    g_autofree char *path = fs_join(dir, name), *source = fs_join(dir, first);
    g_autofree char *sources = g_path_get_dirname(path), *entry = g_path_get_dirname(sources);

    if (!fs_is_dir(entry) || fs_exists(path) || !fs_is_file(source))
        return true;
    if (!fs_make_dirs(sources, err))
        return false;
    if (link(source, path) == 0)
        return archive_size_add(size, 0, err);
    return archive_size_add(size, fs_size(source), err) && fs_copy_file(source, path, err);
}

bool repeats_restore(const char *dir, ArchiveSize *size, GError **err)
{
    g_autofree char *path = fs_join(dir, LIST_NAME);

    if (!fs_exists(path))
        return true;

    g_autofree char *text = fs_read(path, LIST_MAX_BYTES, NULL, err);
    g_auto(GStrv) lines = text ? text_split(text, "\r\n") : NULL;
    WORDS_EACH (line, lines) {
        g_auto(GStrv) names = g_strsplit(line, "\t", 2);
        if (!names[1] || !is_kept_file(names[0]) || !is_kept_file(names[1]))
            return fail(err, "%s: a line does not name two files that experiments keep", LIST_NAME);
        if (!restore(dir, names[0], names[1], size, err))
            return false;
    }
    return text && fs_remove_tree(path, err);
}
