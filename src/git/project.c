#include "git/project.h"

#include "base/text.h"
#include "git/library.h"
#include "git/sparse.h"
#include "redact/roles.h"

bool action_tracked(const RevisionRequest *request, RevisionAnswer *answer, GError **err)
{
    g_autoptr(git_repository) project = repository_open(request->project, err);
    g_autoptr(git_index) index = NULL;
    const char *folder = request->folder ? request->folder : "";

    if (!project || !library_ok(git_repository_index(&index, project), "read git's index", err))
        return false;
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const char *inner = text_after(git_index_get_byindex(index, i)->path, folder);
        if (inner && g_utf8_validate(inner, -1, NULL) && file_role(inner) == FILE_OF_USER)
            list_add(&answer->tracked, g_strdup(inner));
    }
    return true;
}

bool action_changed(const RevisionRequest *request, RevisionAnswer *answer, GError **err)
{
    const char *what = "tell which files changed";
    g_autoptr(git_repository) project = repository_open(request->project, err);
    g_autofree char *name =
        g_strconcat(request->level ? request->level->commit : "", "^{tree}", NULL);
    g_autoptr(git_object) tree = NULL;
    g_autoptr(git_diff) diff = NULL;

    if (!project || !library_ok(git_revparse_single(&tree, project, name), what, err) ||
        !library_ok(git_diff_tree_to_workdir_with_index(&diff, project, (git_tree *)tree, NULL),
                    what, err))
        return false;
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++)
        list_add(&answer->tracked,
                 g_utf8_make_valid(git_diff_get_delta(diff, i)->new_file.path, -1));
    return true;
}

static bool is_dirty(git_repository *project, const char *folder, bool *dirty, GError **err)
{
    const char *what = "tell if files changed";
    g_autoptr(git_status_list) list = NULL;
    g_autoptr(git_index) index = NULL;
    git_status_options options;

    git_status_options_init(&options, GIT_STATUS_OPTIONS_VERSION);
    if (!text_is_empty(folder)) {
        options.flags = GIT_STATUS_OPT_INCLUDE_UNTRACKED | GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS |
                        GIT_STATUS_OPT_DISABLE_PATHSPEC_MATCH;
        options.pathspec = (git_strarray){(char **)&folder, 1};
    }
    if (!library_ok(git_status_list_new(&list, project, &options), what, err) ||
        !library_ok(git_repository_index(&index, project), what, err))
        return false;
    *dirty = false;
    for (size_t i = 0; i < git_status_list_entrycount(list) && !*dirty; i++) {
        const git_status_entry *entry = git_status_byindex(list, i);
        *dirty = entry->status != GIT_STATUS_WT_DELETED ||
                 !sparse_leaves_out(index, entry->index_to_workdir->new_file.path);
    }
    return true;
}

ProjectState *action_describe(const RevisionRequest *request)
{
    ProjectState *state = project_state_new();
    g_autoptr(GError) trouble = NULL;
    g_autoptr(git_repository) project = repository_open(request->project, &trouble);
    git_oid head = project ? id_of_reference(project, "HEAD") : (git_oid){0};
    bool dirty;

    state->commit = id_text(&head);
    if (project && is_dirty(project, request->folder, &dirty, &trouble))
        state->dirty = dirty ? MAYBE_YES : MAYBE_NO;
    state->unknown = trouble ? g_strdup(trouble->message) : NULL;
    return state;
}
