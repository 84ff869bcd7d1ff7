#include "cli/cmd_env.h"

#include "base/fs.h"
#include "base/launcher.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/words.h"
#include "cli/last_compile.h"
#include "cli/options.h"
#include "deps/detect.h"
#include "deps/env.h"
#include "deps/providers.h"
#include "deps/resolve.h"
#include "plan/settings.h"
#include "report/grid.h"
#include "secret/secrets.h"

typedef struct {
    char *full_path, *search_dirs;
} DetectArgs;

static const OptionGroup detect_options = {
    "Where to look",
    OPTIONS({OPTION(DetectArgs, full_path), OPT_TEXT, "FILE",
             "Register this very program, or this library's .pc file."},
            {OPTION(DetectArgs, search_dirs), OPT_TEXT, "DIR,...", "Look in these folders first."}),
};

static void report_env(Invocation *call, const Env *env, const char *verb)
{
    g_autofree char *label = env_label(env);

    json_set_text(call->result, "env_data_uid", env->uid);
    json_set_text(call->result, "env_data_uoa", env->uid);
    json_set_text(call->result, "version", env->setup.version);
    json_set(call->result, "dict", env_json(env));
    say(call, "%s %s as env:%s", verb, label, env->uid);
}

/* A bare module, with --tags, means the entry that has them. */
static Entry *named_or_tagged(const Invocation *call, const char *module, GError **err)
{
    const char *operand = call->operands->pdata[0], *rest = text_after(operand, module);
    GStrv tags = given_tags(call);

    if (!text_equal(rest, "") && !text_equal(rest, ":"))
        return store_find_in(call->store, module, operand, err);
    if (*tags)
        return provider_by_tags(call->store, module, tags, err);
    error_set(err, CKX_USAGE, "say which: %s:NAME, or %s --tags=TAG,...", module, module);
    return NULL;
}

/* A misspelt variation would otherwise install the default one. */
static bool check_tags(const Invocation *call, const Env *env, GError **err)
{
    WORDS_EACH (tag, given_tags(call)) {
        if (!words_have(env->tags, tag))
            return fail_usage(err, "%s has no tag or variation \"%s\"", env->source, tag);
    }
    return true;
}

static bool cmd_detect(Invocation *call, GError **err)
{
    const DetectArgs *args = options_of(call, &detect_options);
    DetectHints hints = {args->full_path, args->search_dirs};
    g_autoptr(Entry) soft = named_or_tagged(call, "soft", err);

    if (!soft || !entry_check_trust(soft, call->trust, err))
        return false;

    g_autoptr(GPtrArray) found = soft_detect(soft, &hints, err);
    while (found && found->len > 1 && !check_tags(call, found->pdata[0], NULL))
        g_ptr_array_remove_index(found, 0);
    if (!found || !check_tags(call, found->pdata[0], err) ||
        !soft_register(call->store, found->pdata[0], false, err))
        return false;
    report_env(call, found->pdata[0], "Registered");
    for (guint i = 1; i < found->len; i++) {
        const Env *other = found->pdata[i];
        const char *path = other->customize.full_path;
        json_push_text(json_list_in(call->result, "others"), path);
        say(call, "Version %s is there too; to register it, add --full_path=%s",
            other->setup.version, shell_quoted(path));
    }
    return true;
}

static bool cmd_install(Invocation *call, GError **err)
{
    g_autoptr(Entry) package = named_or_tagged(call, "package", err);
    GStrv tags = given_tags(call);
    g_autoptr(Resolver) resolver =
        resolver_new(call->store, (ResolverOptions){.consent = call->trust});
    g_autoptr(Resolver) rehearsal = resolver_new(call->store, (ResolverOptions){call->trust, true});
    g_autoptr(cJSON) settings = cJSON_CreateObject();

    if (!package)
        return false;
    WORDS_EACH (key, WORDS("env", "deps")) {
        const cJSON *given = json_get(call->options, key);
        if (given && !settings_add(settings, key, given, err))
            return false;
    }
    conceal_plan(secrets(), settings);
    /* A misspelt tag or --deps.NAME shows only once the whole tree is known, and must not install
     * anything. */
    if (json_get(call->options, "deps") || *tags) {
        g_autoptr(Env) promised =
            resolve_and_install(rehearsal, package, AS_WORDS(tags), settings, err);
        if (!promised || !check_tags(call, promised, err) ||
            !resolver_check_names(rehearsal, settings, err))
            return false;
    }

    g_autoptr(Env) env = resolve_and_install(resolver, package, AS_WORDS(tags), settings, err);
    if (!env)
        return false;
    report_env(call, env, "Installed");
    json_set_text(call->result, "install_location", env->install_location);
    say(call, "  %s", env->install_location);
    return true;
}

/* The registered envs that have this UID, if any, and the --tags. All are in `local`. */
static GPtrArray *matching_envs(const Invocation *call, const Cid *cid)
{
    GStrv tags = given_tags(call);
    GPtrArray *envs = env_search(call->store, AS_WORDS(tags));

    for (guint i = envs->len; i-- > 0;) {
        const Env *env = envs->pdata[i];
        if (!cid_part_matches(cid->entry, env->uid, env->uid) ||
            !cid_part_matches(cid->repo, call->store->local->name, call->store->local->uid))
            g_ptr_array_remove_index(envs, i);
    }
    return envs;
}

static void list_env(cJSON *list, Grid *grid, const Env *env)
{
    g_auto(GStrv) tags = env->tags ? g_strdupv(env->tags) : g_new0(char *, 1);
    cJSON *item = json_push_object(list);

    qsort(tags, g_strv_length(tags), sizeof *tags, text_pointer_compare);
    grid_row(grid);
    grid_left(grid, env->uid);
    grid_right(grid, env->setup.target_os_uoa);
    grid_right(grid, env->setup.target_os_bits);
    grid_left(grid, env->name);
    grid_left(grid, env->setup.version);
    grid_take_left(grid, g_strjoinv(",", tags));
    json_set_text(item, "data_uid", env->uid);
    json_set_text(item, "data_uoa", env->uid);
    json_set_text(item, "data_name", env->name);
    json_set_text(item, "version", env->setup.version);
    json_set(item, "tags", json_from_words(AS_WORDS(tags)));
    json_set(item, "meta", env_json(env));
}

bool show_envs(Invocation *call, const Cid *cid, G_GNUC_UNUSED GError **err)
{
    g_autoptr(GPtrArray) envs = matching_envs(call, cid);
    g_autoptr(Grid) grid = grid_new();
    cJSON *list = json_list_in(call->result, "lst");

    WORDS_EACH (heading, WORDS("Env UID:", "Target OS:", "Bits:", "Name:", "Version:", "Tags:"))
        grid_left(grid, heading);
    grid_row(grid);
    grid_left(grid, "");
    LIST_EACH (Env, env, envs)
        list_env(list, grid, env);
    grid_print(grid, call->text, 0, 1);
    return true;
}

/* A build is never stale, so all that `compile` leaves to clean is its choice of options. */
static bool clean_program(Invocation *call, const Cid *cid, GError **err)
{
    if (cid_part_is_pattern(cid->entry))
        return fail_usage(err, "name one program: ckx clean program:NAME");

    g_autoptr(Entry) program = store_find(call->store, cid, err);
    if (!program || !last_compile_remember(program, NULL, err))
        return false;

    notice("`ckx run program:%s` will use no earlier options; `ckx gc` frees its builds",
           shell_quoted(program->name));
    return true;
}

static bool cmd_clean(Invocation *call, GError **err)
{
    g_autoptr(Cid) cid = operand_cid(call, 0, err);

    if (!cid)
        return false;
    if (text_equal(cid->module, "program"))
        return clean_program(call, cid, err);
    if (!text_equal(cid->module, "env"))
        return fail_usage(err, "clean works on envs and programs: ckx clean env --tags=TAG,...");

    g_autoptr(GPtrArray) envs = matching_envs(call, cid),
                         names = g_ptr_array_new_with_free_func(g_free);
    cJSON *removed = json_list_in(call->result, "removed");
    if (!envs->len && !cid_part_is_pattern(cid->entry)) {
        error_set(err, CKX_NOT_FOUND, "env:%s not found", cid->entry);
        return false;
    }
    LIST_EACH (const Env, env, envs)
        g_ptr_array_add(names, env_label(env));
    /* An env can be made again, so a script need not insist; a person is still asked. */
    if (can_ask() && !confirm_removal(call, names, err))
        return false;
    for (guint i = 0; i < envs->len; i++) {
        if (!env_remove(call->store, envs->pdata[i], err))
            return false;
        json_push_text(removed, ((Env *)envs->pdata[i])->uid);
        say(call, "Removed %s", (char *)names->pdata[i]);
    }
    return true;
}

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

const Command detect_command = {
    .name = "detect",
    .operands = "soft[:NAME]",
    .summary = "Find installed software and register it as an env",
    .description = "Looks on PATH, in pkg-config, in the folders of libraries and in named "
                   "folders, and nowhere else.",
    .example = "ckx detect soft:compiler.clang",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "soft",
    .executes = true,
    .groups = GROUPS(&detect_options, &filter_options, &trust_options),
    .run = cmd_detect,
};

const Command install_command = {
    .name = "install",
    .operands = "package[:NAME]",
    .summary = "Build a package and register it as an env",
    .description =
        "Installs its dependencies first. Copies built with other options or "
        "dependencies stay beside it. --tags choose the package, and among its variations.",
    .example = "ckx install package:lib-caffe --env.CK_CAFFE_FLAGS=-O2",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "package",
    .executes = true,
    .groups = GROUPS(&dependency_options, &filter_options, &trust_options),
    .run = cmd_install,
};

const Command clean_command = {
    .name = "clean",
    .operands = "env:UID | env --tags=TAG,... | program:NAME",
    .summary = "Unregister envs, and delete what ckx installed for them",
    .description = "Detected software itself is never touched, and what is needed again is "
                   "installed again. Of a program, it forgets the options of the last `compile`.",
    .example = "ckx clean env --tags=lib,caffe",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "env,program",
    .groups = GROUPS(&filter_options, &force_options),
    .run = cmd_clean,
};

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
