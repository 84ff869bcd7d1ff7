/* virtual, cat and locate: an env in a shell of one's own. */
#include "base/fs.h"
#include "base/launcher.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "cli/cmd_env.h"
#include "cli/options.h"
#include "deps/env.h"

typedef struct {
    char *shell_cmd;
} ShellArgs;

static const OptionGroup shell_options = {
    "The shell",
    OPTIONS({OPTION(ShellArgs, shell_cmd), OPT_TEXT, "COMMAND",
             "Run this instead of an interactive shell."}),
};

static Env *only_match(const Invocation *call, guint index, GError **err)
{
    g_autoptr(Cid) cid = operand_cid(call, index, err);

    if (!cid)
        return NULL;
    if (!text_equal(cid->module, "env")) {
        error_set(err, CKX_USAGE, "%s works on envs: ckx %s env --tags=TAG,...",
                  call->command->name, call->command->name);
        return NULL;
    }

    g_autoptr(GPtrArray) envs = matching_envs(call, cid);
    g_autoptr(GString) listing = g_string_new(NULL);
    if (envs->len == 1)
        return g_ptr_array_steal_index(envs, 0);
    LIST_EACH (Env, env, envs) {
        g_autofree char *label = env_label(env);
        g_string_append_printf(listing, "\n  env:%s  %s", env->uid, label);
    }
    if (envs->len)
        error_set(err, CKX_FAILED, "%u envs match:%s\nName one, or add tags.", envs->len,
                  listing->str);
    else
        error_set(err, CKX_NOT_FOUND,
                  "no env matches; `ckx show env` lists them, and detect or install adds one");
    return NULL;
}

static char *script_of(const Invocation *call, const Env *env)
{
    return fs_join(call->store->local->path, "env", env->uid, "env.sh");
}

static bool cmd_virtual(Invocation *call, GError **err)
{
    const char *command = ((const ShellArgs *)options_of(call, &shell_options))->shell_cmd;
    g_autoptr(GString) script = g_string_new("set -e\n");

    if (call->json)
        return fail_usage(err, "virtual hands over the terminal, so it has no JSON output");
    for (guint i = 0; i < call->operands->len; i++) {
        g_autoptr(Env) env = only_match(call, i, err);
        if (!env)
            return false;

        g_autofree char *path = script_of(call, env), *quoted = shell_quote(path);
        g_string_append_printf(script, ". %s\n", quoted);
    }
    g_string_append_printf(script, "set +e\n%s", command ? command : "exec \"${SHELL:-bash}\"");
    if (!command)
        notice("Starting a shell with the env's variables; `exit` leaves it.");

    g_autoptr(Launcher) launcher = launcher_new(true, err);
    Job job = {.argv = WORDS("bash", "-c", script->str), .interactive = true};
    LaunchReply reply;
    if (!launcher || !launcher_run(launcher, &job, &reply, err))
        return false;

    g_autofree char *failure = reply_failure(&reply, &job);
    return !failure || fail(err, "the shell failed: %s", failure);
}

static bool cmd_cat(Invocation *call, GError **err)
{
    g_autoptr(Env) env = only_match(call, 0, err);
    g_autofree char *path = env ? script_of(call, env) : NULL;
    g_autofree char *script = path ? fs_read(path, JSON_MAX_BYTES, NULL, err) : NULL;

    if (script) {
        json_set_text(call->result, "path", path);
        json_set_text(call->result, "script", script);
        g_string_append(call->text, script);
    }
    return script != NULL;
}

static bool cmd_locate(Invocation *call, GError **err)
{
    g_autoptr(Env) env = only_match(call, 0, err);

    if (!env)
        return false;

    const char *place = env->install_location      ? env->install_location
                        : env->customize.full_path ? env->customize.full_path
                                                   : "";
    json_set_text(json_object_in(call->result, "install_locations"), env->uid, place);
    say(call, "%s", place);
    return true;
}

const Command virtual_command = {
    .name = "virtual",
    .operands = "env[:UID] ...",
    .summary = "Start a shell, or run a command, with an env's variables",
    .example = "ckx virtual env --tags=compiler,gcc --shell_cmd='$CK_CC --version'",
    .fewest_operands = 1,
    .most_operands = -1,
    .modules = "env",
    .executes = true,
    .groups = GROUPS(&filter_options, &shell_options),
    .run = cmd_virtual,
};

const Command cat_command = {
    .name = "cat",
    .operands = "env[:UID]",
    .summary = "Print the script that sets an env's variables",
    .example = "ckx cat env --tags=compiler,gcc",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "env",
    .groups = GROUPS(&filter_options),
    .run = cmd_cat,
};

const Command locate_command = {
    .name = "locate",
    .operands = "env[:UID]",
    .summary = "Print where an env's software is",
    .description = "That is a package's folder, or the file that was detected.",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "env",
    .groups = GROUPS(&filter_options),
    .run = cmd_locate,
};
