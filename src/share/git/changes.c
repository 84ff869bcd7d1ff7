#include "share/git/changes.h"

#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "record/experiment.h"
#include "record/journal.h"
#include "share/git/layout.h"
#include "store/alias.h"

#define SUBJECT_NAMES 3

typedef struct {
    const Clone *clone;
    git_tree *head;
    GHashTable *finished; /* the recordings' folders that were whole before git looked */
    GHashTable *held;     /* paths, and the starts of paths, that wait for a recording to end */
    GHashTable *seen;     /* the entries that have been examined, and those that are listed */
    Changes *changes;
} Survey;

static GHashTable *text_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* One that ends while git lists the files could otherwise be taken without its last ones. */
static void note_finished(Survey *survey)
{
    g_autofree char *module = fs_join(survey->clone->repo->path, "experiment");
    g_autoptr(GPtrArray) names = fs_list(module);

    for (guint i = 0; i < names->len; i++) {
        g_autoptr(Entry) entry =
            entry_new(NULL, survey->clone->repo, "experiment", names->pdata[i]);
        g_autoptr(GPtrArray) dirs = experiment_recordings(entry);
        for (guint d = 0; d < dirs->len; d++) {
            if (recording_is_finished(dirs->pdata[d]))
                g_hash_table_add(survey->finished, g_strdup(dirs->pdata[d]));
        }
    }
}

static void hold_recording(Survey *survey, const char *folder, const char *dir)
{
    g_autoptr(cJSON) header = recording_read_header(dir, NULL);

    g_hash_table_add(survey->held, g_strconcat(folder, "/recordings", strrchr(dir, '/'), NULL));
    JSON_EACH (variant, json_get(header, "variants"))
        g_hash_table_add(survey->held,
                         g_strconcat(folder, "/ckp-", json_text_or(variant, "point", ""), NULL));
}

/* A header names its sources, and a journal its outputs, by the hash that is the file's name. */
static void drop_those_named(GPtrArray *sources, const char *dir, const char *name)
{
    g_autofree char *path = fs_join(dir, name), *text = fs_read(path, G_MAXINT, NULL, NULL);

    for (guint i = text ? sources->len : 0; i-- > 0;) {
        if (strstr(text, sources->pdata[i]))
            g_ptr_array_remove_index_fast(sources, i);
    }
}

static void hold_unused_sources(Survey *survey, const Entry *entry, const char *folder,
                                const GPtrArray *recordings)
{
    g_autofree char *dir = fs_join(entry->path, "sources");
    g_autoptr(GPtrArray) unused = fs_list(dir);

    for (guint i = 0; i < recordings->len; i++) {
        if (!g_hash_table_contains(survey->finished, recordings->pdata[i]))
            continue;
        drop_those_named(unused, recordings->pdata[i], HEADER_FILE);
        drop_those_named(unused, recordings->pdata[i], JOURNAL_FILE);
    }
    for (guint s = 0; s < unused->len; s++)
        g_hash_table_add(survey->held, fs_join(folder, "sources", unused->pdata[s]));
}

static void hold_entry(Survey *survey, const Entry *entry, const char *folder)
{
    g_autofree char *module = g_path_get_dirname(entry->path);
    g_autofree char *uid = alias_to_uid(module, entry->name);

    g_hash_table_add(survey->held, g_strdup(folder));
    g_hash_table_add(survey->held, g_strconcat("experiment/.cm/alias-a-", entry->name, NULL));
    g_hash_table_add(survey->held, g_strconcat("experiment/.cm/alias-u-", uid, NULL));
}

static void examine_experiment(Survey *survey, const char *path)
{
    g_autofree char *folder = text_after(path, "experiment/") ? layout_entry_of(path) : NULL;

    if (!folder || !g_hash_table_add(survey->seen, g_strconcat(folder, "/", NULL)))
        return;

    g_autoptr(Entry) entry =
        entry_new(NULL, survey->clone->repo, "experiment", strchr(folder, '/') + 1);
    g_autoptr(GPtrArray) dirs = experiment_recordings(entry);
    g_autofree char *name = layout_owner(path);
    guint unfinished = 0;
    for (guint i = 0; i < dirs->len; i++) {
        if (g_hash_table_contains(survey->finished, dirs->pdata[i]))
            continue;
        hold_recording(survey, folder, dirs->pdata[i]);
        json_set_text(survey->changes->left_out, name, "has an unfinished recording");
        unfinished++;
    }
    if (!unfinished)
        return;
    hold_unused_sources(survey, entry, folder, dirs);

    g_autofree char *description = entry_meta_path(entry);
    g_autoptr(cJSON) meta = json_read_object(description, NULL);
    if (unfinished == dirs->len && !tree_has(survey->head, folder) && !json_get(meta, "plan"))
        hold_entry(survey, entry, folder);
}

static bool is_held(const Survey *survey, const char *path)
{
    g_autofree char *start = g_strdup(path);

    for (char *end = start + strlen(start); end > start; end--) {
        if (*end && *end != '/' && *end != '.')
            continue;

        bool is_point = *end != '.' || strstr(start, "/ckp-");
        *end = '\0';
        if (is_point && g_hash_table_contains(survey->held, start))
            return true;
    }
    return false;
}

static const char *why_left_out(const Survey *survey, const char *path, unsigned status)
{
    const char *filter = NULL;

    if (status & GIT_STATUS_IGNORED)
        return "has files that git's ignore rules leave out";
    if (g_str_has_suffix(path, "/"))
        return "holds a git repository of its own";
    git_attr_get(&filter, survey->clone->git, 0, path, "filter");
    return git_attr_value(filter) == GIT_ATTR_VALUE_STRING
               ? "has files for a filter such as LFS, which only git itself can commit"
               : NULL;
}

static void classify(Survey *survey, const char *path, unsigned status)
{
    g_autofree char *name = layout_owner(path);

    if (layout_is_scratch(path) || is_held(survey, path) ||
        ((status & GIT_STATUS_IGNORED) && !text_after(path, "experiment/")))
        return;

    const char *why = why_left_out(survey, path, status);
    if (why) {
        json_set_text(survey->changes->left_out, name ? name : path, why);
        return;
    }
    g_ptr_array_add(survey->changes->paths, g_strdup(path));

    g_autofree char *unit = layout_unit(path), *place = fs_join(survey->clone->repo->path, unit);
    if (name && g_hash_table_add(survey->seen, g_strdup(name)))
        change_add(survey->changes->summary, name, tree_has(survey->head, unit), fs_exists(place));
}

static const char *path_at(git_status_list *list, size_t index)
{
    const git_status_entry *entry = git_status_byindex(list, index);
    return (entry->index_to_workdir ? entry->index_to_workdir : entry->head_to_index)
        ->new_file.path;
}

Changes *changes_find(const Clone *clone, GError **err)
{
    git_oid commit = clone_head(clone);
    g_autoptr(git_tree) head = tree_of_commit(clone->git, &commit, err);
    g_autoptr(GHashTable) finished = text_set_new(), held = text_set_new(), seen = text_set_new();
    g_autoptr(Changes) changes = g_new(Changes, 1);
    g_autoptr(git_status_list) list = NULL;
    git_status_options options;
    Survey survey = {clone, head, finished, held, seen, changes};

    *changes = (Changes){g_ptr_array_new_with_free_func(g_free), cJSON_CreateArray(),
                         cJSON_CreateObject()};
    git_status_options_init(&options, GIT_STATUS_OPTIONS_VERSION);
    options.flags = GIT_STATUS_OPT_INCLUDE_UNTRACKED | GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS |
                    GIT_STATUS_OPT_INCLUDE_IGNORED | GIT_STATUS_OPT_EXCLUDE_SUBMODULES;
    note_finished(&survey);
    if (!head ||
        !library_ok(git_status_list_new(&list, clone->git, &options), "list the changes", err))
        return NULL;
    for (size_t i = 0; i < git_status_list_entrycount(list); i++)
        examine_experiment(&survey, path_at(list, i));
    for (size_t i = 0; i < git_status_list_entrycount(list); i++)
        classify(&survey, path_at(list, i), git_status_byindex(list, i)->status);
    return g_steal_pointer(&changes);
}

void changes_free(Changes *changes)
{
    g_ptr_array_unref(changes->paths);
    cJSON_Delete(changes->summary);
    cJSON_Delete(changes->left_out);
    g_free(changes);
}

static char *compose_message(const cJSON *summary)
{
    GString *message = g_string_new("Update");
    int count = json_length(summary), named = 0;

    JSON_EACH (item, count <= SUBJECT_NAMES ? summary : NULL)
        g_string_append_printf(message, "%s %s", named++ ? "," : "", json_text(item, "name"));
    if (count > SUBJECT_NAMES)
        g_string_append_printf(message, " %d entries and files", count);
    g_string_append(message, count ? "\n\n" : " the repo's own files\n");
    JSON_EACH (item, summary)
        g_string_append_printf(message, "%s %s\n", json_text(item, "state"),
                               json_text(item, "name"));
    return g_string_free(message, false);
}

static bool stage(const Clone *clone, git_index *index, const GPtrArray *paths, GError **err)
{
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *place = fs_join(clone->repo->path, path);
        g_autofree char *what = g_strconcat("commit ", path, NULL);
        struct stat status;
        bool present = lstat(place, &status) == 0 && !S_ISDIR(status.st_mode);
        if (!library_ok(present ? git_index_add_bypath(index, path)
                                : git_index_remove_bypath(index, path),
                        what, err))
            return false;
    }
    return true;
}

/* A commit can add thousands of objects, so they are synced together rather than one by one. */
static bool write_objects(const Clone *clone, git_index *index, const Changes *changes,
                          git_oid *tree, GError **err)
{
    g_autofree char *objects = fs_join(git_repository_commondir(clone->git), "objects");

    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 0);

    bool written = stage(clone, index, changes->paths, err) &&
                   library_ok(git_index_write_tree(tree, index), "commit", err);
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    return written && fs_sync_tree(objects, err);
}

bool changes_commit(const Clone *clone, const Changes *changes, const char *message,
                    git_oid *commit, GError **err)
{
    const char *what = "commit";
    git_oid head = clone_head(clone), tree_id;
    g_autoptr(git_index) index = clone_index(clone, err);
    g_autoptr(git_tree) before = index ? tree_of_commit(clone->git, &head, err) : NULL;

    *commit = (git_oid){0};
    if (!before || !write_objects(clone, index, changes, &tree_id, err) ||
        !library_ok(git_index_write(index), what, err))
        return false;
    if (git_oid_equal(&tree_id, git_tree_id(before)))
        return true;

    g_autofree char *composed = compose_message(changes->summary);
    g_autoptr(git_signature) author = clone_signature(clone, "AUTHOR", err);
    g_autoptr(git_signature) committer = author ? clone_signature(clone, "COMMITTER", err) : NULL;
    g_auto(git_buf) text = {0};
    return committer &&
           library_ok(git_message_prettify(&text, message ? message : composed, false, '#'), what,
                      err) &&
           commit_was_written(git_commit_create_from_ids(
                                  commit, clone->git, NULL, author, committer, NULL, text.ptr,
                                  &tree_id, !git_oid_is_zero(&head), (const git_oid *[]){&head}),
                              clone->git, commit, what, err) &&
           clone_move_head(clone, &head, commit, "ckx commit", err);
}
