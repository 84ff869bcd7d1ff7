#include "base/helper.h"
#include "base/text.h"
#include "git/actions.h"
#include "git/levels.h"
#include "git/library.h"
#include "git/lineage.h"
#include "git/project.h"
#include "git/revisions.h"

#ifdef __SANITIZE_ADDRESS__
/* libgit2 1.5 leaks PCRE2's match data whenever it searches its settings by pattern. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libpcre2-8.so\n";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

static const struct {
    const char *name;
    bool (*run)(Store *store, const RepoRequest *request, RepoState *state, GError **err);
} repo_actions[] = {
    {"clone", action_clone}, {"status", action_status}, {"commit", action_commit},
    {"pull", action_pull},   {"push", action_push},
};

static const struct {
    const char *name;
    bool (*run)(const RevisionRequest *request, RevisionAnswer *answer, GError **err);
} revision_actions[] = {
    {"resolve", action_resolve}, {"locate", action_locate},   {"check_out", action_check_out},
    {"pack", action_pack},       {"sift", action_sift},       {"tracked", action_tracked},
    {"order", action_order},     {"changed", action_changed}, {"between", action_between},
};

static cJSON *serve(const char *action, const cJSON *json, GError **err)
{
    library_start();
    for (size_t i = 0; i < G_N_ELEMENTS(repo_actions); i++) {
        if (!text_equal(action, repo_actions[i].name))
            continue;

        g_autoptr(Store) store = store_open();
        g_autoptr(RepoRequest) request = repo_request_read(json);
        g_autoptr(RepoState) state = repo_state_new();
        return repo_actions[i].run(store, request, state, err) ? repo_state_json(state) : NULL;
    }

    g_autoptr(RevisionRequest) request = revision_request_read(json);
    g_autoptr(RevisionAnswer) answer = revision_answer_new();
    for (size_t i = 0; i < G_N_ELEMENTS(revision_actions); i++) {
        if (text_equal(action, revision_actions[i].name))
            return revision_actions[i].run(request, answer, err) ? revision_answer_json(answer)
                                                                 : NULL;
    }
    if (text_equal(action, "describe")) {
        g_autoptr(ProjectState) state = action_describe(request);
        return project_state_json(state);
    }
    error_set(err, CKX_USAGE, "ckx-git has no action \"%s\"", action);
    return NULL;
}

int main(int argc, char **argv)
{
    return helper_serve(argc, argv, serve);
}
