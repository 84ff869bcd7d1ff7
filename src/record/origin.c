#include "record/origin.h"

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/paths.h"
#include "ck/points.h"
#include "record/experiment.h"
#include "record/inputs_files.h"
#include "store/lookup.h"

static char *mark_of(const char *digest)
{
    g_autofree char *dir = path_in_home("accepted");
    return digest ? fs_join(dir, digest) : NULL;
}

static char *mark_of_file(const char *path)
{
    g_autofree char *digest = hash_file(path, NULL);
    return mark_of(digest);
}

/* They have the plan, and the hash of every file that goes with it. */
static GPtrArray *marked_files(const char *dir)
{
    GPtrArray *paths = inputs_files(dir);

    g_ptr_array_add(paths, fs_join(dir, HEADER_FILE));
    return paths;
}

static char *mark_of_points(const Entry *experiment)
{
    g_autoptr(GPtrArray) names = fs_list(experiment->path);
    g_autoptr(cJSON) digests = cJSON_CreateArray();

    LIST_EACH (const char, name, names) {
        g_autofree char *path = fs_join(experiment->path, name);
        g_autofree char *point = point_of_subpoint(name),
                        *digest = point ? hash_file(path, NULL) : NULL;
        if (digest)
            json_push_text(digests, digest);
    }

    g_autofree char *digest = json_first(digests) ? hash_json(digests) : NULL;
    return mark_of(digest);
}

/* Takes the path. It is not synced: a mark that is lost only costs a question. */
static bool leave_mark(char *taken, GError **err)
{
    g_autofree char *mark = taken, *dir = mark ? g_path_get_dirname(mark) : NULL;

    return !mark || (fs_make_dirs(dir, err) && fs_write(mark, "", 0, FS_DERIVED, err));
}

bool origin_accept_file(const char *path, GError **err)
{
    return leave_mark(mark_of_file(path), err);
}

bool origin_accept_recording(const char *dir, GError **err)
{
    g_autoptr(GPtrArray) paths = marked_files(dir);

    LIST_EACH (const char, path, paths) {
        if (!origin_accept_file(path, err))
            return false;
    }
    return true;
}

void origin_accept_entry(const Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);

    LIST_EACH (const char, dir, dirs)
        origin_accept_recording(dir, NULL);
    leave_mark(mark_of_points(experiment), NULL);
}

void origin_accept_repo(const Store *store, const char *name)
{
    g_autoptr(Cid) cid = cid_new(name, "experiment", NULL);
    g_autoptr(GPtrArray) entries = store_list(store, cid, NULL);

    LIST_EACH (const Entry, entry, entries)
        origin_accept_entry(entry);
}

static bool is_there(char *taken)
{
    g_autofree char *mark = taken;
    return mark && fs_exists(mark);
}

bool origin_is_accepted(const Entry *experiment, const char *dir)
{
    g_autoptr(GPtrArray) paths = dir ? marked_files(dir) : NULL;

    LIST_EACH (const char, path, paths) {
        if (!is_there(mark_of_file(path)))
            return false;
    }
    return dir || is_there(mark_of_points(experiment));
}
