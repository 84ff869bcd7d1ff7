#include "store/alias.h"

#include <string.h>
#include <unistd.h>

#include "base/fields.h"
#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/text.h"

char *alias_path(const char *dir, char kind, const char *name)
{
    return g_strdup_printf("%s/.cm/alias-%c-%s", dir, kind, name);
}

static char *read_alias(const char *dir, char kind, const char *name)
{
    g_autofree char *path = alias_path(dir, kind, name);
    return fs_read_line(path);
}

char *alias_to_uid(const char *dir, const char *alias)
{
    if (is_uid(alias))
        return g_strdup(alias);

    g_autofree char *uid = read_alias(dir, 'a', alias);
    return uid && is_uid(uid) ? g_steal_pointer(&uid) : NULL;
}

static bool folder_has_uid(const char *dir, const char *name, const char *uid)
{
    if (text_is_empty(name) || name[0] == '.' || strchr(name, '/'))
        return false;

    g_autofree char *path = fs_join(dir, name);
    g_autofree char *actual = alias_to_uid(dir, name);
    return actual && g_ascii_strcasecmp(actual, uid) == 0 && fs_is_dir(path);
}

char *alias_folder_of(const char *dir, const char *uid)
{
    g_autofree char *lower = g_ascii_strdown(uid, -1);

    if (folder_has_uid(dir, lower, uid))
        return g_steal_pointer(&lower);

    g_autofree char *alias = read_alias(dir, 'u', lower);
    if (!alias || folder_has_uid(dir, alias, uid))
        return g_steal_pointer(&alias);

    /* The file is stale, as after a rename that was cut short; the folders know better. */
    g_autoptr(GPtrArray) names = fs_list(dir);
    LIST_EACH (const char, name, names) {
        if (folder_has_uid(dir, name, uid))
            return g_strdup(name);
    }
    return NULL;
}

static bool write_alias(const char *dir, char kind, const char *name, const char *content,
                        GError **err)
{
    g_autofree char *path = alias_path(dir, kind, name);
    g_autofree char *present = fs_read_line(path), *line = g_strconcat(content, "\n", NULL);
    return text_equal(present, content) || fs_write(path, line, strlen(line), FS_DURABLE, err);
}

static void drop_uid(const char *dir, const char *uid, const char *alias)
{
    g_autofree char *path = alias_path(dir, 'u', uid), *owner = fs_read_line(path);

    if (text_equal(owner, alias))
        unlink(path);
}

/* A command that was killed may have given the name another UID, which must not lead to it. */
static void drop_other_uid(const char *dir, const char *alias, const char *uid)
{
    g_autofree char *other = alias_to_uid(dir, alias);

    if (other && !text_equal(other, uid))
        drop_uid(dir, other, alias);
}

bool alias_write_name(const char *dir, const char *alias, const char *uid, GError **err)
{
    g_autofree char *cm = fs_join(dir, ".cm");

    if (!fs_make_lasting_dirs(cm, err))
        return false;
    drop_other_uid(dir, alias, uid);
    return is_uid(alias) || write_alias(dir, 'a', alias, uid, err);
}

bool alias_write(const char *dir, const char *alias, const char *uid, GError **err)
{
    return alias_write_name(dir, alias, uid, err) &&
           (is_uid(alias) || write_alias(dir, 'u', uid, alias, err));
}

void alias_remove(const char *dir, const char *alias, const char *uid)
{
    g_autofree char *path = alias_path(dir, 'a', alias);

    drop_other_uid(dir, alias, uid);
    drop_uid(dir, uid, alias);
    unlink(path);
}
