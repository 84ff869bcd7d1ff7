#include "run/revision_programs.h"

#include "base/fs_tree.h"
#include "base/text.h"
#include "build/borrowed.h"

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

bool revision_take_program(Session *session, Workload *workload, GError **err)
{
    const Revision *revision = workload->revision;

    /* The entry as it is now is in the record anyway, with the files that git does not know. */
    if (!revision || !session->program || revision->dirty)
        return true;

    const Entry *now = session->program->entry;
    g_autofree char *top = fs_join(session->work_dir, "revisions", fs_last_part(revision->tree));
    g_autoptr(Entry) entry = entry_new(session->store, now->repo, now->module, now->name);
    g_free(entry->path);
    entry->path = g_canonicalize_filename(session->revisions->folder, top);
    LIST_EACH (const Program, program, session->revised_programs) {
        if (text_equal(program->entry->path, entry->path)) {
            workload->program = program;
            return true;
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
    return true;
}
