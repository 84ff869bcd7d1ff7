#include "run/revision_programs.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/text.h"
#include "build/borrowed.h"
#include "store/git_tree.h"

static bool check_out(const Session *session, const Revision *revision, const char *top,
                      GError **err)
{
    RevisionRequest request = {.level = revision,
                               .untracked = session->revisions->untracked,
                               .objects = session->located->objects,
                               .to = top};
    g_autoptr(RevisionAnswer) answer =
        fs_remove_tree(top, err) ? git_ask_revisions("check_out", &request, err) : NULL;

    return answer != NULL;
}

/* Packages, datasets and the like are as they are now, for every revision. */
static bool is_of_other_entry(const char *path, const char *top, const char *own)
{
    for (g_autofree char *dir = g_path_get_dirname(path); strlen(dir) > strlen(top);
         *strrchr(dir, '/') = '\0') {
        if (entry_exists(&(Entry){.path = dir}))
            return !text_equal(dir, own);
    }
    return false;
}

static GPtrArray *files_changed_since(const Session *session, const Revision *revision)
{
    g_autofree char *own = fs_real_path(session->program->entry->path),
                    *top = own && !session->options.bundle ? git_tree_top(own) : NULL;

    if (!top)
        return NULL;

    g_autoptr(RevisionAnswer) answer =
        git_ask_revisions("changed", &(RevisionRequest){.project = top, .level = revision}, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    LIST_EACH (const char, name, answer ? answer->tracked : NULL) {
        g_autofree char *path = fs_join(top, name);
        if (!is_of_other_entry(path, top, own))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return paths;
}

/* Its sources are copied by ckx itself, so no build is seen to follow such a link. */
static bool check_links(const Workload *workload, GError **err)
{
    JSON_EACH (file, workload->program->sources) {
        g_autofree char *path = fs_join(workload->program->entry->path, file->string),
                        *real = fs_real_path(path);
        if (real && list_has_text(workload->changed_since, real))
            return fail(err,
                        "in rev=%s, %s is a link to %s in your working tree, which has changed "
                        "since; name that file by a relative path in the entry's description",
                        workload->revision->name, file->string, real);
    }
    return true;
}

bool revision_take_program(Session *session, Workload *workload, GError **err)
{
    const Revision *revision = workload->revision;

    /* The entry as it is now is in the record anyway, with the files that git does not know. */
    if (!revision || !session->program || revision->dirty)
        return true;

    const Entry *now = session->program->entry;
    g_autofree char *top = fs_join(session->work_dir, "revisions", fs_last_part(revision->tree));
    g_autoptr(Entry) entry = entry_new(session->store, now->repo, now->module, now->name);
    workload->changed_since = files_changed_since(session, revision);
    g_free(entry->path);
    entry->path = g_canonicalize_filename(session->revisions->folder, top);
    LIST_EACH (const Program, program, session->revised_programs) {
        if (text_equal(program->entry->path, entry->path)) {
            workload->program = program;
            return check_links(workload, err);
        }
    }
    if (!check_out(session, revision, top, err))
        return false;
    if (!entry_exists(entry))
        return fail(err, "rev=%s has no program:%s", revision->name, now->name);

    Program *program = program_load(g_steal_pointer(&entry), err);
    if (!program)
        return fail_in(err, "rev=%s: ", revision->name);
    workload->program = list_add(&session->revised_programs, program);
    LIST_EACH (const Borrowed, borrowed, program->borrowed) {
        if (borrowed->entry && !session_may_run(session, borrowed->entry, err))
            return false;
    }
    return check_links(workload, err);
}
