#include "run/checkout.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/helper.h"
#include "base/listing.h"
#include "base/notice.h"
#include "base/text.h"
#include "bundle/inputs.h"
#include "bundle/layout.h"
#include "bundle/revision_files.h"
#include "bundle/revision_levels.h"
#include "store/git_tree.h"

#define CHECKOUT_NAME "source"

static const cJSON *pinned(const Plan *plan, const char *key)
{
    return json_at(plan->document, "revisions", key, NULL);
}

static cJSON *included_names(Session *session, GError **err)
{
    g_autoptr(Bundle) own = bundle_new(session->plan->document, session->caller_dir);
    g_autoptr(HashCache) hashes = hash_cache_new();
    const Bundle *bundle = session->options.bundle ? session->options.bundle : own;

    if (bundle == own &&
        !gather_inputs(&(Gathering){own, session->plan, session->store, .hashes = hashes},
                       session->variants, NULL, err))
        return NULL;

    cJSON *names = cJSON_CreateArray();
    JSON_EACH (file, bundle_group(bundle, BUNDLE_INCLUDED))
        json_push_text(names, file->string);
    return names;
}

bool revisions_open(Session *session, GError **err)
{
    const cJSON *folder = pinned(session->plan, "folder");

    if (!plan_has_revisions(session->plan->document))
        return true;

    if (session->plan->program || !cJSON_IsString(folder) || fs_leads_outside(folder->valuestring))
        return fail(err,
                    "the plan's \"revisions\" need a command, and a \"folder\" in the project");
    for (guint i = 0; i < session->variants->len; i++) {
        const char *name = json_text(((Variant *)session->variants->pdata[i])->settings, "rev");
        if (name && !json_text(json_get(pinned(session->plan, "levels"), name), "tree"))
            return fail(err, "the plan's \"revisions\" do not have rev=%s", name);
    }

    g_autofree char *unpack_to = fs_join(session->work_dir, "objects");
    session->revisions = revisions_locate(session->plan->document, session->options.bundle,
                                          session->caller_dir, unpack_to, err);

    cJSON *included = session->revisions ? included_names(session, err) : NULL;
    return included && json_set(session->revisions, "included", included);
}

void revisions_place(Workload *workload)
{
    const char *level = workload->given.rev;
    const cJSON *revision = workload->revision =
        level ? json_get(pinned(workload->plan, "levels"), level) : NULL;

    if (!revision)
        return;
    g_free(workload->cwd);
    workload->cwd =
        fs_join(workload->dir, CHECKOUT_NAME, pinned(workload->plan, "folder")->valuestring);
    workload_setenv(workload, "CKX_REV_COMMIT", json_text_or(revision, "commit", ""));
    /* A build that asks git for its version must not hear of the user's working tree. */
    workload_setenv(workload, "GIT_CEILING_DIRECTORIES", workload->dir);
    for (const char *const *name = WORDS("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"); *name;
         name++)
        workload->environment = g_environ_unsetenv(workload->environment, *name);
}

static bool differs(const char *ours, const char *tracked)
{
    g_autofree char *sum = fs_is_file(tracked) ? hash_file(tracked, NULL) : NULL;
    g_autofree char *our_sum = sum ? hash_file(ours, NULL) : NULL;
    return sum && !text_equal(sum, our_sum);
}

/* An --include that takes in the sources themselves would hide any regression. */
static void warn_of_replaced(const Workload *workload, const cJSON *names)
{
    int others = json_length(names) - 1;
    g_autofree char *more = g_strdup_printf(" and %d more", others);

    if (json_first(names))
        warn("--include replaces %s%s in rev=%s, so that revision's own version is not measured",
             json_first(names)->valuestring, others ? more : "", workload->given.rev);
}

/* So that every revision, however old, runs today's benchmark on today's data. */
static bool lay_over(const Session *session, const Workload *workload, const char *name,
                     cJSON *replaced, GError **err)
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
    if (differs(source, target))
        json_push_text(replaced, name);
    return fs_remove_tree(target, err) && lay_file(source, target, err);
}

/* What the record only names has been laid out with the inputs, if a copy was found. */
static bool supply_absent(const Session *session, const Workload *workload, const cJSON *paths,
                          GError **err)
{
    const Bundle *bundle = session->options.bundle;
    bool dirty = json_yes(workload->revision, "dirty");
    g_autoptr(cJSON) lacking = cJSON_CreateArray(), replaced = cJSON_CreateArray();

    JSON_EACH (path, paths) {
        g_autofree char *name =
            revisions_name_from_caller(session->plan->document, path->valuestring);
        g_autofree char *target = g_canonicalize_filename(name, workload->cwd);
        if (dirty && bundle && json_get(bundle_group(bundle, BUNDLE_UNTRACKED), name) &&
            !lay_over(session, workload, name, replaced, err))
            return false;
        if (!fs_exists(target))
            json_push_text(lacking, name);
    }

    g_autofree char *list = list_briefly(lacking);
    if (*list)
        warn("rev=%s runs without what the record left out: %s. Replay in the project, or give an "
             "uncommitted file with --bind=NAME=PATH",
             workload->given.rev, list);
    return true;
}

bool revisions_check_out(const Session *session, const Workload *workload, GError **err)
{
    const cJSON *revision = workload->revision;
    g_autoptr(cJSON) request = cJSON_CreateObject(), replaced = cJSON_CreateArray();

    if (!revision)
        return true;
    json_set_copy(request, "objects", json_get(session->revisions, "objects"));
    json_set_copy(request, "level", revision);
    json_set_copy(request, "untracked", pinned(session->plan, "untracked"));
    json_set_format(request, "to", "%s/" CHECKOUT_NAME, workload->dir);

    g_autoptr(cJSON) answer = helper_ask(GIT_HELPER, "check_out", request, err);
    JSON_EACH (name, answer ? json_get(session->revisions, "included") : NULL) {
        if (!lay_over(session, workload, name->valuestring, replaced, err))
            return false;
    }
    warn_of_replaced(workload, replaced);
    /* The caller may stand in a folder that git does not track, such as build/. */
    return answer && supply_absent(session, workload, json_get(answer, "absent"), err) &&
           fs_make_dirs(workload->cwd, err);
}
