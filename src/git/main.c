#include "base/helper.h"
#include "base/text.h"
#include "git/actions.h"
#include "git/levels.h"
#include "git/library.h"
#include "git/request.h"
#include "git/revisions.h"
#include "git/tracked.h"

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
    GitAction *run;
} actions[] = {
    {"clone", action_clone},     {"status", action_status},   {"commit", action_commit},
    {"pull", action_pull},       {"push", action_push},       {"describe", action_describe},
    {"resolve", action_resolve}, {"locate", action_locate},   {"check_out", action_check_out},
    {"pack", action_pack},       {"tracked", action_tracked}, {"sift", action_sift},
};

static bool serve(const char *action, const cJSON *request, cJSON *result, GError **err)
{
    g_autoptr(Store) store = store_open();

    library_start();
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        if (text_equal(action, actions[i].name))
            return actions[i].run(store, request, result, err);
    }
    return fail_usage(err, "ckx-git has no action \"%s\"", action);
}

int main(int argc, char **argv)
{
    return helper_serve(argc, argv, serve);
}
