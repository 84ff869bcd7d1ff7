/* What is done with resolved revisions, and the note of a project's commit. */
#include <string.h>

#include "base/text.h"
#include "share/git/request.h"
#include "share/git/snapshot.h"

static bool read_id(const cJSON *level, const char *key, git_oid *id, GError **err)
{
    const char *text = json_text_or(level, key, "");

    return (strlen(text) == GIT_OID_HEXSZ && git_oid_fromstr(id, text) == 0) ||
           fail(err, "a revision's \"%s\" is not a git hash", key);
}

static GHashTable *id_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* The pieces make one pack. Its objects get their names from their content, so none can lie. */
static bool unpack(const cJSON *pieces, const char *dir, GError **err)
{
    const char *what = "read the recorded revisions";
    g_autofree char *packs = fs_join(dir, "pack");
    g_autoptr(git_indexer) indexer = NULL;
    git_indexer_progress progress = {0};

    if (!fs_remove_tree(dir, err) || !fs_make_dirs(packs, err) ||
        !library_ok(git_indexer_new(&indexer, packs, 0, NULL, NULL), what, err))
        return false;
    JSON_EACH (piece, pieces) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(piece->valuestring, false, NULL);
        if (!file || !g_mapped_file_get_contents(file))
            return fail(err, "cannot %s from %s", what, piece->valuestring);
        if (!library_ok(git_indexer_append(indexer, g_mapped_file_get_contents(file),
                                           g_mapped_file_get_length(file), &progress),
                        what, err))
            return false;
    }
    return library_ok(git_indexer_commit(indexer, &progress), what, err);
}

static bool is_whole(git_repository *objects, const git_oid *tree, GError **err)
{
    g_autoptr(GHashTable) counted = id_set_new();
    guint64 bytes = 0;
    return snapshot_measure(objects, tree, counted, &bytes, err);
}

/* A snapshot with submodules or uncommitted changes is in no project, but can be made from one. */
static bool find_level(git_repository *objects, git_repository *project, const cJSON *level,
                       GError **err)
{
    g_autoptr(GError) absence = NULL;
    bool dirty = json_yes(level, "dirty");
    git_oid tree, commit, remade;

    if (!read_id(level, "tree", &tree, err))
        return false;
    if (is_whole(objects, &tree, &absence))
        return true;
    if (project && dirty)
        snapshot_working_tree(objects, project, &remade, NULL);
    else if (project && read_id(level, "commit", &commit, NULL))
        snapshot_commit(objects, project, &commit, &remade, NULL);
    return is_whole(objects, &tree, NULL) ||
           fail(err,
                "the files of rev=%s are not in the record or here (%s). Run this in a clone of "
                "the project that has commit %s%s",
                level->string, absence->message, json_text_or(level, "commit", "?"),
                dirty ? " checked out, with the same uncommitted changes" : " and its submodules");
}

bool action_locate(G_GNUC_UNUSED Store *store, const cJSON *request, cJSON *result, GError **err)
{
    const cJSON *pieces = json_get(request, "pieces");
    cJSON *folders = json_list_in(result, "objects");
    g_autoptr(git_repository) first = NULL;

    if (json_first(pieces)) {
        if (!unpack(pieces, json_text(request, "unpack_to"), err))
            return false;
        json_push_text(folders, json_text(request, "unpack_to"));
    }
    JSON_EACH (top, json_get(request, "projects")) {
        g_autoptr(git_repository) project = repository_open(top->valuestring, NULL);
        if (project)
            objects_list(project, folders);
        if (!first)
            first = g_steal_pointer(&project);
    }

    g_autoptr(git_repository) objects = objects_open(folders, err);
    JSON_EACH (level, objects ? json_get(request, "levels") : NULL) {
        if (!find_level(objects, first, level, err))
            return false;
    }
    return objects != NULL;
}

bool action_check_out(G_GNUC_UNUSED Store *store, const cJSON *request, G_GNUC_UNUSED cJSON *result,
                      GError **err)
{
    g_autoptr(git_repository) objects = objects_open(json_get(request, "objects"), err);
    git_oid tree;

    return objects && read_id(request, "tree", &tree, err) &&
           snapshot_write(objects, &tree, json_text(request, "to"), err);
}

static int put_bytes(void *bytes, size_t length, void *fd)
{
    return fs_write_all(*(Fd *)fd, bytes, length) ? 0 : GIT_EUSER;
}

static bool put_pack(Fd fd, void *builder, GError **err)
{
    int code = git_packbuilder_foreach(builder, put_bytes, &fd);
    return code == GIT_EUSER ? fail_errno(err, "cannot write the revisions' files")
                             : library_ok(code, "pack the revisions", err);
}

/* Only trees and files go in: no commit, so no author and no history. */
bool action_pack(G_GNUC_UNUSED Store *store, const cJSON *request, cJSON *result, GError **err)
{
    const char *what = "pack the revisions";
    g_autoptr(git_repository) objects = objects_open(json_get(request, "objects"), err);
    g_autoptr(GHashTable) counted = id_set_new();
    g_autoptr(git_packbuilder) builder = NULL;
    guint64 bytes = 0;

    if (!objects || !library_ok(git_packbuilder_new(&builder, objects), what, err))
        return false;
    JSON_EACH (level, json_get(request, "levels")) {
        git_oid tree;
        if (!read_id(level, "tree", &tree, err) ||
            !snapshot_measure(objects, &tree, counted, &bytes, err) ||
            !library_ok(git_packbuilder_insert_tree(builder, &tree), what, err))
            return false;
    }
    json_set_number(result, "bytes", (double)bytes);
    return (double)bytes > json_number(request, "limit") ||
           fs_write_from(json_text(request, "to"), put_pack, builder, FS_DERIVED, err);
}

static bool is_dirty(git_repository *project, const char *folder, bool *dirty, GError **err)
{
    g_autoptr(git_status_list) list = NULL;
    git_status_options options;

    git_status_options_init(&options, GIT_STATUS_OPTIONS_VERSION);
    if (!text_is_empty(folder)) {
        options.flags = GIT_STATUS_OPT_INCLUDE_UNTRACKED | GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS |
                        GIT_STATUS_OPT_DISABLE_PATHSPEC_MATCH;
        options.pathspec = (git_strarray){(char **)&folder, 1};
    }
    if (!library_ok(git_status_list_new(&list, project, &options), "tell if files changed", err))
        return false;
    *dirty = git_status_list_entrycount(list) > 0;
    return true;
}

/* What libgit2 cannot read is no reason to stop a benchmark. */
bool action_describe(G_GNUC_UNUSED Store *store, const cJSON *request, cJSON *result,
                     G_GNUC_UNUSED GError **err)
{
    g_autoptr(GError) trouble = NULL;
    g_autoptr(git_repository) project = repository_open(json_text(request, "project"), &trouble);
    git_oid head = project ? id_of_reference(project, "HEAD") : (git_oid){0};
    bool dirty;

    json_set(result, "commit", cJSON_CreateNull());
    json_set(result, "dirty", cJSON_CreateNull());
    json_set_id(result, "commit", &head);
    if (project && is_dirty(project, json_text(request, "entry"), &dirty, &trouble))
        json_set_bool(result, "dirty", dirty);
    json_set_text(result, "unknown", trouble ? trouble->message : NULL);
    return true;
}
