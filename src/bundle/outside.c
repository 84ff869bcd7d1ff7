#include "bundle/outside.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/words.h"
#include "bundle/commands.h"

static bool is_dataset(const cJSON *group)
{
    return text_after(group->string, "dataset:") != NULL;
}

static GStrv listed(const cJSON *meta, const cJSON *group, const char *key)
{
    return json_words(is_dataset(group) == text_equal(key, "dataset_files") ? json_get(meta, key)
                                                                            : NULL);
}

#define PATH_KEYS WORDS("source_files", "include_dirs", "dataset_files")

static bool is_outside(const cJSON *group, const char *path)
{
    if (is_dataset(group))
        return fs_leads_outside(path);
    if (g_path_is_absolute(path))
        return !is_ambient_path(path);

    /* Deep enough that no likely number of ../ is lost at the root. */
    g_autofree char *reached = g_canonicalize_filename(path, "/1/2/3/4/5/6/repo/module/entry");
    return text_after(path, "..") && !text_after(reached, "/1/2/3/4/5/6/repo/");
}

/* The file itself, or one in that folder. */
static bool is_included(const Bundle *bundle, const char *path)
{
    g_autofree char *whole = g_path_is_absolute(path) ? g_canonicalize_filename(path, NULL) : NULL;

    JSON_EACH (file, whole ? bundle_group(bundle, BUNDLE_INCLUDED) : NULL) {
        g_autofree char *home = g_canonicalize_filename(file->string, bundle->directory);
        const char *rest = text_after(home, whole);
        if (rest && (!*rest || *rest == '/'))
            return true;
    }
    return false;
}

static cJSON *recorded_description(const Bundle *bundle, const cJSON *group)
{
    const char *sum = strchr(group->string, ':') ? json_text(group, DESCRIPTION_FILE) : NULL;
    g_autofree char *path = sum ? bundle_content(bundle, sum) : NULL;

    return path ? json_read_object(path, NULL) : NULL;
}

GStrv outside_paths(const Bundle *bundle, const cJSON *group)
{
    g_autoptr(cJSON) meta = recorded_description(bundle, group);
    GStrv paths = NULL;

    WORDS_EACH (key, PATH_KEYS) {
        g_auto(GStrv) given = listed(meta, group, key);
        WORDS_EACH (path, given) {
            if (is_outside(group, path) && (is_dataset(group) || !is_included(bundle, path)))
                words_add(&paths, path);
        }
    }
    return paths;
}

/* A run knows a dataset's file by its name, so the file goes where that leads. */
static bool supply_data(const Bundle *bundle, const char *entry_dir, const char *name,
                        const char *bound, GError **err)
{
    g_autofree char *joined = fs_join(entry_dir, name),
                    *top = g_path_get_dirname(bundle->repo.path);
    g_autofree char *target = g_canonicalize_filename(joined, NULL),
                    *dir = g_path_get_dirname(target),
                    *real_top = g_canonicalize_filename(top, NULL);
    const char *inside = text_after(target, real_top);

    if (!inside || *inside != '/')
        return fail(err, "--bind=%s: that name leads too far from its dataset", name);
    return fs_is_present(target) || (fs_make_dirs(dir, err) && fs_copy_file(bound, target, err));
}

/* What stands for one of a description's paths here, or NULL. */
static char *stand_in_for(const Bundle *bundle, const char *path, const char *root)
{
    const char *bound = json_text(bundle->bindings, path);
    g_autofree char *laid = fs_join(root, path);

    if (is_included(bundle, path) && fs_exists(laid))
        return g_steal_pointer(&laid);
    return g_strdup(bound);
}

bool outside_supply(const Bundle *bundle, const cJSON *group, const char *entry_dir,
                    const char *root, bool quiet, GError **err)
{
    g_autofree char *file = fs_join(entry_dir, DESCRIPTION_FILE);
    g_autoptr(cJSON) meta = json_read_object(file, NULL);
    bool changed = false;

    WORDS_EACH (key, PATH_KEYS) {
        g_auto(GStrv) paths = listed(meta, group, key), now = NULL;
        bool moved = false;
        WORDS_EACH (path, paths) {
            /* A session that is resumed has been pointed to its files before. */
            bool outside = is_outside(group, path) && !text_after(path, root);
            g_autofree char *here = outside ? stand_in_for(bundle, path, root) : NULL;
            if (here && !fs_exists(here))
                return fail_usage(err, "--bind=%s: there is no %s", path, here);
            if (here && is_dataset(group) && !supply_data(bundle, entry_dir, path, here, err))
                return false;
            if (outside && !here && !quiet && !is_dataset(group))
                warn("%s builds with %s, which the record does not hold; whatever is there now is "
                     "used, unless you give --bind=%s=PATH",
                     group->string, path, shell_quoted(path));
            moved |= here && !is_dataset(group);
            words_add(&now, here ? here : path);
            /* Perhaps only some of the folder's headers were included. */
            if (here && text_equal(key, "include_dirs") && !json_get(bundle->bindings, path))
                words_add(&now, path);
        }
        if (moved)
            json_set(meta, key, json_from_words(AS_WORDS(now)));
        changed |= moved;
    }
    return !changed || json_write_file(file, meta, JSON_INDENT, err);
}
