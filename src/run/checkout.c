#include "run/checkout.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/words.h"
#include "bundle/inputs.h"
#include "bundle/layout.h"
#include "bundle/revision_files.h"

#define CHECKOUT_NAME "source"

static bool find_included(Session *session, GError **err)
{
    g_autoptr(Bundle) own = bundle_new(NULL, session->caller_dir);
    g_autoptr(HashCache) hashes = hash_cache_new();
    const Bundle *bundle = session->options.bundle ? session->options.bundle : own;
    Gathering gathering = {own, session->plan, session->store, .hashes = hashes};

    if (bundle == own && !gather_inputs(&gathering, session->variants, NULL, err))
        return false;
    session->included = json_copy(bundle_group(bundle, BUNDLE_INCLUDED));
    return true;
}

bool revisions_open(Session *session, GError **err)
{
    if (!session->plan->revisions)
        return true;

    const Revisions *revisions = session->revisions = revisions_read(session->plan->revisions);
    if (!revisions->folder || fs_leads_outside(revisions->folder))
        return fail(err, "the plan's \"revisions\" need a \"folder\" in the project");
    LIST_EACH (const Variant, variant, session->variants) {
        const Revision *level = list_find(revisions->levels, variant->rev);
        if (variant->rev && !(level && level->tree))
            return fail(err, "the plan's \"revisions\" do not have rev=%s", variant->rev);
    }

    g_autofree char *unpack_to = fs_join(session->work_dir, "objects");
    session->located = revisions_locate(
        revisions, session->options.bundle,
        session->program ? session->program->entry->path : session->caller_dir, unpack_to, err);
    return session->located && (session->program || find_included(session, err));
}

void revisions_place(const Session *session, Workload *workload)
{
    const Revision *revision = workload->revision;

    if (!revision || workload->program)
        return;
    g_free(workload->cwd);
    workload->cwd = fs_join(workload->dir, CHECKOUT_NAME, session->revisions->folder);
    workload_setenv(workload, "CKX_REV_COMMIT", revision->commit ? revision->commit : "");
    /* A build that asks git for its version must not hear of the user's working tree. */
    workload_setenv(workload, "GIT_CEILING_DIRECTORIES", workload->dir);
    WORDS_EACH (name, WORDS("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"))
        workload->environment = g_environ_unsetenv(workload->environment, name);
}

char *checkout_path(const Workload *workload, const char *name)
{
    return fs_join(workload->dir, CHECKOUT_NAME, name);
}

static bool differs(const char *ours, const char *tracked)
{
    g_autofree char *sum = fs_is_file(tracked) ? hash_file(tracked, NULL) : NULL;
    g_autofree char *our_sum = sum ? hash_file(ours, NULL) : NULL;
    return sum && !text_equal(sum, our_sum);
}

/* An --include that takes in the sources themselves would hide any regression. */
static void warn_of_replaced(const Workload *workload, const GPtrArray *names)
{
    int others = (int)names->len - 1;
    g_autofree char *more = g_strdup_printf(" and %d more", others);

    if (names->len)
        warn("--include replaces %s%s in rev=%s, so that revision's own version is not measured",
             (char *)names->pdata[0], others ? more : "", workload->variant->rev);
}

/* So that every revision, however old, runs today's benchmark on today's data. */
static bool lay_over(const Session *session, const Workload *workload, const char *name,
                     GPtrArray *replaced, GError **err)
{
    g_autofree char *source = g_canonicalize_filename(name, session->caller_dir);
    g_autofree char *target = g_canonicalize_filename(name, workload->cwd);
    g_autofree char *top = g_strconcat(workload->dir, "/" CHECKOUT_NAME "/", NULL);
    g_autofree char *dir = g_path_get_dirname(target);

    if (!text_after(target, top) || !fs_is_file(source))
        return true;
    /* A link of the revision's could lead back to the user's own files. */
    for (g_autofree char *part = g_strdup(dir); text_after(part, top); *strrchr(part, '/') = '\0') {
        if (g_file_test(part, G_FILE_TEST_IS_SYMLINK) && !fs_remove_tree(part, err))
            return false;
    }
    if (replaced && differs(source, target))
        g_ptr_array_add(replaced, (char *)name);
    return fs_remove_tree(target, err) && lay_file(source, target, err);
}

/* What the record only names has been laid out with the inputs, if a copy was found. */
static bool supply_absent(const Session *session, const Workload *workload, const GPtrArray *paths,
                          GError **err)
{
    const Bundle *bundle = session->options.bundle;
    g_autoptr(GPtrArray) lacking = g_ptr_array_new_with_free_func(g_free);

    LIST_EACH (const char, path, paths) {
        g_autofree char *name = revisions_name_from_caller(session->revisions, path);
        g_autofree char *target = g_canonicalize_filename(name, workload->cwd);
        if (workload->revision->dirty && bundle &&
            json_get(bundle_group(bundle, BUNDLE_UNTRACKED), name) &&
            !lay_over(session, workload, name, NULL, err))
            return false;
        if (!fs_exists(target))
            g_ptr_array_add(lacking, g_steal_pointer(&name));
    }

    g_autofree char *list = texts_briefly(lacking);
    if (*list)
        warn("rev=%s runs without what the record left out: %s. Replay in the project, or give an "
             "uncommitted file with --bind=NAME=PATH",
             workload->variant->rev, list);
    return true;
}

bool revisions_check_out(const Session *session, const Workload *workload, GError **err)
{
    if (!workload->revision || workload->program)
        return true;

    g_autofree char *to = fs_join(workload->dir, CHECKOUT_NAME);
    RevisionRequest request = {.level = workload->revision,
                               .untracked = session->revisions->untracked,
                               .objects = session->located->objects,
                               .to = to};
    g_autoptr(RevisionAnswer) answer = git_ask_revisions("check_out", &request, err);
    g_autoptr(GPtrArray) replaced = g_ptr_array_new();
    JSON_EACH (file, answer ? session->included : NULL) {
        if (!lay_over(session, workload, file->string, replaced, err))
            return false;
    }
    warn_of_replaced(workload, replaced);
    /* The caller may stand in a folder that git does not track, such as build/. */
    return answer && supply_absent(session, workload, answer->absent, err) &&
           fs_make_dirs(workload->cwd, err);
}
