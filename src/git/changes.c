#include "git/changes.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/json_parse.h"
#include "base/shell.h"
#include "base/text.h"
#include "git/layout.h"
#include "git/sparse.h"
#include "record/experiment.h"
#include "record/inputs_files.h"
#include "record/journal.h"
#include "redact/roles.h"
#include "store/alias.h"

typedef struct {
    const Clone *clone;
    git_tree *head;
    git_index *index;
    GHashTable *finished; /* the recordings' folders that were whole before git looked */
    GHashTable *held;     /* paths, and the starts of paths, that wait for a later commit */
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
    g_autoptr(RecordingHeader) header = recording_load_header(dir, NULL);

    g_hash_table_add(survey->held, g_strconcat(folder, "/recordings", strrchr(dir, '/'), NULL));
    LIST_EACH (const VariantDescription, variant, header ? header->variants : NULL)
        g_hash_table_add(survey->held, g_strconcat(folder, "/ckp-", variant->point, NULL));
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

        g_autoptr(GPtrArray) inputs = inputs_files(recordings->pdata[i]);
        LIST_EACH (const char, path, inputs)
            drop_those_named(unused, recordings->pdata[i], fs_last_part(path));
    }
    for (guint s = 0; s < unused->len; s++)
        g_hash_table_add(survey->held, fs_join(folder, "sources", unused->pdata[s]));
}

/* The UID that the last commit gives the entry of this name. */
static char *committed_uid(const Survey *survey, const char *alias_file)
{
    g_autoptr(git_object) file = NULL;

    if (git_object_lookup_bypath(&file, (git_object *)survey->head, alias_file, GIT_OBJECT_BLOB))
        return NULL;
    return g_strstrip(
        g_strndup(git_blob_rawcontent((git_blob *)file), git_blob_rawsize((git_blob *)file)));
}

/* With its alias files, as they are and as they were. */
static void hold_entry(Survey *survey, const char *folder)
{
    g_autofree char *module = g_path_get_dirname(folder), *name = g_path_get_basename(folder);
    g_autofree char *dir = fs_join(survey->clone->repo->path, module);
    char *by_name = alias_path(module, 'a', name);
    g_autofree char *uid = alias_to_uid(dir, name), *old_uid = committed_uid(survey, by_name);

    g_hash_table_add(survey->held, g_strdup(folder));
    g_hash_table_add(survey->held, by_name);
    if (uid)
        g_hash_table_add(survey->held, alias_path(module, 'u', uid));
    if (old_uid)
        g_hash_table_add(survey->held, alias_path(module, 'u', old_uid));
}

/* Under its new name it would be there twice, and lack those files. */
static void hold_renamed(Survey *survey, const char *folder)
{
    g_autofree char *module = g_path_get_dirname(folder), *name = g_path_get_basename(folder);
    g_autofree char *dir = fs_join(survey->clone->repo->path, module),
                    *by_name = alias_path(module, 'a', name), *uid = committed_uid(survey, by_name);
    g_autofree char *now = uid ? alias_folder_of(dir, uid) : NULL;
    g_autofree char *moved = now ? fs_join(module, now) : NULL;

    if (moved)
        hold_entry(survey, moved);
}

/* To ckx an entry that is not checked out is absent, so it may free its name or give it again. */
static void examine_sparse(Survey *survey, const char *path, unsigned status)
{
    g_autofree char *folder = layout_entry_of(path), *named = layout_entry_named_by(path);
    bool removed = folder && (status & GIT_STATUS_WT_DELETED) && layout_is_description(path);
    bool remade = folder && (status & GIT_STATUS_WT_MODIFIED) &&
                  text_equal(path + strlen(folder), "/.cm/info.json");
    const char *entry = removed || remade ? folder : named;

    if (!entry || !sparse_leaves_out_some(survey->index, entry))
        return;

    g_autofree char *name = g_strdelimit(g_utf8_make_valid(entry, -1), "/", ':');
    hold_entry(survey, entry);
    hold_renamed(survey, entry);
    json_set_text(survey->changes->left_out, name,
                  "was removed or made anew, but the sparse checkout lacks some of its files");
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
        hold_entry(survey, folder);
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

static bool is_in_entry(const Survey *survey, const char *path)
{
    g_autofree char *folder = layout_entry_of(path);

    for (const char *const *file = WORDS(".cm/meta.json", ".cm/data.json"); folder && *file;
         file++) {
        g_autofree char *description = fs_join(folder, *file);
        g_autofree char *place = fs_join(survey->clone->repo->path, description);
        if (fs_exists(place) || tree_has(survey->head, description) ||
            git_index_get_bypath(survey->index, description, 0))
            return true;
    }
    return false;
}

/* A project may have thousands of other files, so they go by their top folder. */
static void leave_stray(Survey *survey, const char *path)
{
    g_autofree char *top = g_strndup(path, strcspn(path, "/"));
    g_autofree char *aliases = fs_join(survey->clone->repo->path, top, ".cm");
    g_autofree char *unit = fs_is_dir(aliases) ? layout_unit(path) : g_steal_pointer(&top);
    g_autofree char *name = g_utf8_make_valid(unit, -1);

    if (g_hash_table_add(survey->seen, g_strconcat("/", name, NULL)))
        json_set_new(survey->changes->left_out, name,
                     cJSON_CreateString("is no entry; git itself can commit it"));
}

/* One that the user has given to git was named outright. */
static bool is_private(const Survey *survey, const char *path, unsigned status)
{
    g_autofree char *folder = layout_entry_of(path);
    g_autofree char *dir = folder ? fs_join(survey->clone->repo->path, folder) : NULL;

    return folder && (status & (GIT_STATUS_WT_NEW | GIT_STATUS_WT_MODIFIED)) &&
           file_role(path) == FILE_OF_USER && entry_file_is_private(dir, path + strlen(folder) + 1);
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
    if (name && !(status & GIT_STATUS_IGNORED) && !is_in_entry(survey, path)) {
        leave_stray(survey, path);
        return;
    }
    if (is_private(survey, path, status)) {
        g_autofree char *shown = g_utf8_make_valid(path, -1);
        json_set_text(survey->changes->left_out, shown, "looks private; `git add` it to share it");
        return;
    }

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

/* NULL for a file that is only left out of a sparse checkout. */
static const char *path_at(const Survey *survey, git_status_list *list, size_t index)
{
    const git_status_entry *entry = git_status_byindex(list, index);
    const char *path =
        (entry->index_to_workdir ? entry->index_to_workdir : entry->head_to_index)->new_file.path;

    return (entry->status & GIT_STATUS_WT_DELETED) && sparse_leaves_out(survey->index, path) ? NULL
                                                                                             : path;
}

/* After `git clone --no-checkout`, every file would pass for deleted. */
static bool check_checked_out(const Survey *survey, GError **err)
{
    return !git_tree_entrycount(survey->head) || fs_exists(git_index_path(survey->index)) ||
           fail(err, "repo:%s has not been checked out; run `git -C %s checkout`",
                survey->clone->repo->name, shell_quoted(survey->clone->repo->path));
}

Changes *changes_find(const Clone *clone, GError **err)
{
    git_oid commit = clone_head(clone);
    g_autoptr(git_tree) head = tree_of_commit(clone->git, &commit, err);
    g_autoptr(git_index) index = head ? clone_index(clone, err) : NULL;
    g_autoptr(GHashTable) finished = text_set_new(), held = text_set_new(), seen = text_set_new();
    g_autoptr(Changes) changes = g_new(Changes, 1);
    g_autoptr(git_status_list) list = NULL;
    git_status_options options;
    Survey survey = {clone, head, index, finished, held, seen, changes};

    *changes =
        (Changes){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new(), cJSON_CreateObject()};
    git_status_options_init(&options, GIT_STATUS_OPTIONS_VERSION);
    options.flags = GIT_STATUS_OPT_INCLUDE_UNTRACKED | GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS |
                    GIT_STATUS_OPT_INCLUDE_IGNORED | GIT_STATUS_OPT_EXCLUDE_SUBMODULES;
    note_finished(&survey);
    if (!index || !check_checked_out(&survey, err) ||
        !library_ok(git_status_list_new(&list, clone->git, &options), "list the changes", err))
        return NULL;
    for (size_t i = 0; i < git_status_list_entrycount(list); i++) {
        const char *path = path_at(&survey, list, i);
        if (!path)
            continue;
        examine_experiment(&survey, path);
        examine_sparse(&survey, path, git_status_byindex(list, i)->status);
    }
    for (size_t i = 0; i < git_status_list_entrycount(list); i++) {
        const char *path = path_at(&survey, list, i);
        if (path)
            classify(&survey, path, git_status_byindex(list, i)->status);
    }
    return g_steal_pointer(&changes);
}

void changes_free(Changes *changes)
{
    g_ptr_array_unref(changes->paths);
    list_free(&change_type, changes->summary);
    cJSON_Delete(changes->left_out);
    g_free(changes);
}
