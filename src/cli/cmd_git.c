#include "cli/cmd_git.h"

#include <string.h>

#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "cli/cmd_archive.h"
#include "cli/cmd_targets.h"
#include "cli/given_secrets.h"
#include "record/origin.h"
#include "store/git_protocol.h"
#include "store/git_tree.h"
#include "target/dispatch.h"

#define ITEMS_LISTED 20

typedef struct {
    char *url;
    bool fetch;
} RemoteArgs;

static const OptionGroup remote_options = {
    "The remote",
    OPTIONS({OPTION(RemoteArgs, url), OPT_TEXT, "URL",
             "Use this git remote from now on, if the repo has none."},
            {"trust", OPT_FLAG, NULL, "Allow the repo's code to run, with what arrives now."}),
};

static const OptionGroup status_options = {
    "Repos",
    OPTIONS({OPTION(RemoteArgs, fetch), OPT_FLAG, NULL, "Ask the remote what is new."}),
};

static const OptionGroup commit_options = {
    "The commit",
    OPTIONS({"message", OPT_TEXT, "TEXT", "Describe it. By default it names the entries."}),
};

typedef void Teller(Invocation *call, const RepoState *state);

static void say_items(Invocation *call, const GPtrArray *changes)
{
    int listed = 0;

    LIST_EACH (const Change, change, changes) {
        if (listed++ < ITEMS_LISTED)
            say(call, "  %-8s %s", change_state_names[change->state], change->name);
    }
    if (listed > ITEMS_LISTED)
        say(call, "  and %d more", listed - ITEMS_LISTED);
}

static void say_left_out(Invocation *call, const RepoState *state)
{
    int listed = 0;

    JSON_EACH (item, state->left_out) {
        if (listed++ < ITEMS_LISTED)
            say(call, "  left out %s %s", item->string, item->valuestring);
    }
    if (listed > ITEMS_LISTED)
        say(call, "  and %d more left out", listed - ITEMS_LISTED);
}

static void tell_clone(Invocation *call, const RepoState *state)
{
    say(call, "Cloned %s as repo:%s", state->url, state->repo);
    say(call, "  %s", state->path);
    say_items(call, state->pulled);
}

static void tell_status(Invocation *call, const RepoState *state)
{
    const RemoteArgs *args = options_of(call, &status_options);
    const char *url = state->url;
    int ahead = state->ahead, behind = state->behind;

    say(call, "repo:%s is on %s, %s%s", state->repo, state->branch,
        url ? "and follows " : "with no remote", url ? url : "");
    if (url)
        say(call, "%d commit%s to push, %d to pull%s", ahead, text_plural(ahead), behind,
            args->fetch ? "" : " when last fetched");
    say(call, list_length(state->changes) ? "To commit:" : "Nothing to commit");
    say_items(call, state->changes);
    say_left_out(call, state);
}

static void say_cleaned(Invocation *call, const RepoState *state)
{
    g_autofree char *entries = texts_briefly(state->cleaned);

    if (*entries) {
        say(call, "Took secrets or private files out of %s.", entries);
        say(call, "The files as they were are in %s", state->originals);
    }
    warn_of_secrets_in(state->with_secrets);
}

static void tell_commit(Invocation *call, const RepoState *state)
{
    const char *name = state->repo;

    if (state->committed == MAYBE_YES)
        say(call, "Committed %.10s in repo:%s", state->commit, name);
    else
        say(call, "Nothing to commit in repo:%s", name);
    say_items(call, state->changes);
    say_left_out(call, state);
    say_cleaned(call, state);
    if (state->ahead)
        say(call, "Share it with: ckx push repo:%s%s", shell_quoted(name),
            state->url ? "" : " --url=URL");
}

static void tell_pull(Invocation *call, const RepoState *state)
{
    const char *name = state->repo;
    int rebased = state->rebased;

    say(call, list_length(state->pulled) ? "Pulled into repo:%s" : "repo:%s is up to date", name);
    say_items(call, state->pulled);
    if (rebased)
        say(call, "Rebased %d unpushed commit%s", rebased, text_plural(rebased));
    if (state->trust_withdrawn)
        say(call, "Running anything from it needs your consent again; --trust here gives that.");
}

static void tell_push(Invocation *call, const RepoState *state)
{
    const char *name = state->repo;
    int pushed = state->pushed;

    if (list_length(state->pulled))
        tell_pull(call, state);
    if (pushed)
        say(call, "Pushed %d commit%s of repo:%s to %s", pushed, text_plural(pushed), name,
            state->url);
    else
        say(call, "Nothing to push from repo:%s", name);
    if (list_length(state->changes))
        say(call, "These are not pushed until you run `ckx commit repo:%s`:", shell_quoted(name));
    say_items(call, state->changes);
}

static RepoState *act(Invocation *call, const char *action, const char *repo, Teller *tell,
                      GError **err)
{
    if (!conceal_labels(call, err))
        return NULL;

    g_autoptr(RepoRequest) request = repo_request_read(call->options);
    request->repo = repo;

    RepoState *state = git_ask_repo(action, request, err);
    if (state)
        tell(call, state);
    if (state && request->trust) {
        g_autoptr(Store) now = store_open();
        origin_accept_repo(now, repo);
    }
    return state;
}

static bool act_on_one(Invocation *call, const char *action, const char *repo, Teller *tell,
                       GError **err)
{
    g_autoptr(RepoState) state = act(call, action, repo, tell, err);

    take_result(call, repo_state_json(state));
    return state != NULL;
}

/* One repo's trouble does not hold up the rest. */
static bool act_on_all(Invocation *call, const char *pattern, Teller *tell, GError **err)
{
    const char *action = call->command->name;
    bool needs_remote = text_equal(action, "pull") || text_equal(action, "push");
    const RemoteArgs *args = options_of(call, &remote_options);
    cJSON *all = json_list_in(call->result, "repos");
    g_autoptr(GString) failures = g_string_new(NULL);

    if (args->url)
        return fail_usage(err, "--url goes with one repo:NAME");
    LIST_EACH (const Repo, repo, call->store->repos) {
        g_autoptr(GError) failure = NULL;
        if (repo->built_in || !cid_part_matches(pattern, repo->name, repo->uid) ||
            !git_tree_is_top(repo->path))
            continue;

        g_autoptr(RepoState) state = act(call, action, repo->name, tell, &failure);
        if (state)
            json_push(all, repo_state_json(state));
        else if (!needs_remote || error_code(failure) != CKX_NOT_FOUND)
            g_string_append_printf(failures, "%srepo:%s: %s", failures->len ? "\n" : "", repo->name,
                                   failure->message);
    }
    if (!json_first(all) && !failures->len)
        notice("No repo is shared through git; `ckx add repo:NAME --url=URL` clones one.");
    return !failures->len || fail(err, "%s", failures->str);
}

/* As in CK, `all` or nothing means every repo. *name is then NULL. */
static bool operand_repo(const Invocation *call, char **name, GError **err)
{
    const char *operand = call->operands->len ? call->operands->pdata[0] : "all";
    const char *rest = text_after(operand, "repo:");

    if (!rest && strchr(operand, ':'))
        return fail_usage(err, "%s takes repo:NAME, not %s", call->command->name, operand);
    if (text_equal(operand, "repo") &&
        g_strv_contains(WORDS("commit", "push"), call->command->name))
        return fail_usage(err, "say which: repo:NAME, or all");
    if (!g_strv_contains(WORDS("all", "repo", "repo:"), operand))
        *name = g_strdup(rest ? rest : operand);
    return true;
}

static bool act_on_operand(Invocation *call, Teller *tell, GError **err)
{
    g_autofree char *name = NULL;

    return operand_repo(call, &name, err) &&
           (cid_part_is_pattern(name) ? act_on_all(call, name, tell, err)
                                      : act_on_one(call, call->command->name, name, tell, err));
}

bool clone_as_repo(Invocation *call, const char *name, GError **err)
{
    return act_on_one(call, "clone", name, tell_clone, err) && identify_new_repo(call, name, err);
}

static char *name_from_url(const char *url)
{
    g_auto(GStrv) parts = text_split(url, "/:");
    char *last = *parts ? parts[g_strv_length(parts) - 1] : NULL;

    if (last && g_str_has_suffix(last, ".git"))
        last[strlen(last) - strlen(".git")] = '\0';
    return alias_from_text(last ? last : "");
}

static bool cmd_pull(Invocation *call, GError **err)
{
    const char *url = ((const RemoteArgs *)options_of(call, &remote_options))->url;
    g_autofree char *name = NULL;

    if (!operand_repo(call, &name, err))
        return false;
    if (!name && url)
        name = name_from_url(url);
    if (cid_part_is_pattern(name))
        return act_on_all(call, name, tell_pull, err);
    if (store_repo(call->store, name, url ? NULL : err))
        return act_on_one(call, "pull", name, tell_pull, err);
    if (url)
        return clone_as_repo(call, name, err);
    error_append(err, ". To clone it, add --url=URL");
    return false;
}

static bool cmd_status(Invocation *call, GError **err)
{
    return names_experiment(call) ? show_experiment_status(call, err)
                                  : act_on_operand(call, tell_status, err);
}

static bool cmd_commit(Invocation *call, GError **err)
{
    dispatch_gather_home(call->store);
    return act_on_operand(call, tell_commit, err);
}

static bool cmd_push(Invocation *call, GError **err)
{
    return act_on_operand(call, tell_push, err);
}

const Command pull_command = {
    .name = "pull",
    .operands = "[repo:NAME | all]",
    .summary = "Bring a repo up to date with its git remote",
    .description = "Rebases unpushed commits if they touch other files than the remote's do; "
                   "otherwise it changes nothing and says why. With --url, a repo that is not here "
                   "yet is cloned. Nothing that arrives is run, or trusted without --trust.",
    .example = "ckx pull repo:team",
    .most_operands = 1,
    .modules = "repo",
    .groups = GROUPS(&remote_options),
    .run = cmd_pull,
};

const Command status_command = {
    .name = "status",
    .operands = "[repo:NAME | experiment:NAME]",
    .summary = "Show what a repo has to commit, push and pull, or how far an experiment is",
    .description = "With no name, it shows every repo that is under git.",
    .most_operands = 1,
    .modules = "repo,experiment",
    .groups = GROUPS(&status_options),
    .run = cmd_status,
};

const Command commit_command = {
    .name = "commit",
    .operands = "repo:NAME | all",
    .summary = "Commit a repo's entries to git",
    .description = "Other files, keys, unfinished recordings, drafts and locks are left out. A "
                   "repo that is not under "
                   "git yet is put under it.",
    .example = "ckx commit repo:team --message='Add the ARM results'",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "repo",
    .groups = GROUPS(&commit_options),
    .run = cmd_commit,
};

const Command push_command = {
    .name = "push",
    .operands = "repo:NAME | all",
    .summary = "Send a repo's commits to its git remote",
    .description = "If others have pushed in the meantime, it pulls first.",
    .example = "ckx push repo:team",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "repo",
    .groups = GROUPS(&remote_options),
    .run = cmd_push,
};
