/* From a variant to the process that it starts. */
#include <string.h>

#include "base/fs.h"
#include "base/shell.h"
#include "base/text.h"
#include "env/conditions.h"
#include "env/device.h"
#include "run/datasets.h"
#include "run/session.h"

/* Larger files take too long to hash. */
#define MAX_EXAMINED_BYTES ((off_t)64 << 20)

const cJSON *workload_run_time(const Workload *workload)
{
    return json_get(workload->command, "run_time");
}

char *workload_setting(const Workload *workload, const char *key, int seed)
{
    const char *text = json_text(workload->variant->settings, key);
    bool is_command = text_equal(key, "build") || text_equal(key, "prepare");
    return text ? variant_fill(workload->variant, text, is_command, seed, NULL) : NULL;
}

void workload_block(Workload *workload, RowStatus status, const char *reason)
{
    workload->blocked = status;
    g_free(workload->reason);
    workload->reason = g_strdup(reason);
}

static void set_variable(Workload *workload, const char *name, const char *value)
{
    workload->environment = g_environ_setenv(workload->environment, name, value, true);
}

/* An entry's values are as a shell would read them; a user's are text, but for ckx's two folders.
 */
static void add_entry_variables(cJSON *variables, const cJSON *given, const Workload *workload)
{
    JSON_EACH (variable, given) {
        g_autofree char *text = json_scalar_text(variable),
                        *marked = substitute_variable_marks(text);
        g_autofree char *value = shell_expand_variables(marked, workload->environment);
        json_set_text(variables, variable->string, value);
    }
}

static void add_plan_variables(cJSON *variables, const Session *session, const Workload *workload,
                               int seed)
{
    g_auto(GStrv) paths =
        json_words(session->program ? json_get(session->program->meta, "path_vars") : NULL);

    JSON_EACH (setting, workload->variant->settings) {
        const char *name = text_after(setting->string, "env.");
        if (!name)
            continue;

        g_autofree char *filled = workload_setting(workload, setting->string, seed);
        g_autoptr(GString) value = g_string_new(filled);
        for (const char *const *dir = WORDS("CKX_RUN_DIR", "CKX_VARIANT_DIR"); *dir; dir++) {
            g_autofree char *bare = g_strconcat("$", *dir, NULL),
                            *braced = g_strconcat("${", *dir, "}", NULL);
            g_string_replace(value, bare, g_environ_getenv(workload->environment, *dir), 0);
            g_string_replace(value, braced, g_environ_getenv(workload->environment, *dir), 0);
        }
        /* The program runs in a cached folder, but the user means a path from where they stand. */
        if (value->len && !g_path_is_absolute(value->str) && g_strv_contains(AS_WORDS(paths), name))
            g_string_prepend(g_string_prepend_c(value, '/'), session->caller_dir);
        json_set_text(variables, name, value->str);
    }
}

cJSON *workload_variables(const Session *session, const Workload *workload, int seed)
{
    cJSON *variables = cJSON_CreateObject();

    if (session->program)
        add_entry_variables(variables, json_get(session->program->meta, "run_vars"), workload);
    add_entry_variables(variables, json_get(workload->command, "run_vars"), workload);
    add_plan_variables(variables, session, workload, seed);
    add_entry_variables(variables, json_get(workload_run_time(workload), "run_set_env2"), workload);
    return variables;
}

static GStrv full_environment(const Session *session, const Workload *workload, int seed)
{
    g_autoptr(cJSON) variables = workload_variables(session, workload, seed);
    GStrv environment = g_strdupv(workload->environment);

    JSON_EACH (variable, variables)
        environment = g_environ_setenv(environment, variable->string, variable->valuestring, true);
    return environment;
}

void workload_bind(const Session *session, Workload *workload, int seed)
{
    if (workload->executable && !workload->uses_seed)
        return;

    g_autofree char *line = variant_fill(workload->variant, workload->text, true, seed, NULL);
    g_strfreev(workload->argv);
    g_strfreev(workload->run_environment);
    g_free(workload->executable);
    workload->argv = shell_command_argv(line, session->program ? "bash" : "sh");
    workload->run_environment = full_environment(session, workload, seed);
    workload->executable = shell_find_program(
        workload->argv[0], g_environ_getenv(workload->run_environment, "PATH"), workload->cwd);
}

void workload_examine(const Workload *workload, cJSON *programs, cJSON *files)
{
    g_autofree char *line = variant_fill(workload->variant, workload->text, true, 0, NULL);
    const char *search_path = g_environ_getenv(workload->run_environment, "PATH");
    g_auto(GStrv) words = NULL;

    g_shell_parse_argv(line, NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        g_autofree char *expanded = shell_expand_variables(*word, workload->run_environment);
        g_autofree char *program = shell_find_program(expanded, search_path, workload->cwd);
        g_autofree char *path = program && word == words
                                    ? g_strdup(program)
                                    : g_canonicalize_filename(expanded, workload->cwd);
        bool is_output = word != words && strchr(word[-1], '>');
        if (program && programs)
            json_push_unique(programs, program);
        if (!workload->command && !is_output && fs_is_file(path) &&
            fs_size(path) <= MAX_EXAMINED_BYTES)
            json_set_text(files, *word, path);
    }
}

static bool resolve(Session *session, Workload *workload, GError **err)
{
    g_autoptr(cJSON) wanted = program_dependencies(session->program, workload->command);
    g_autoptr(cJSON) choices = cJSON_CreateObject(), question = cJSON_CreateArray();
    g_autofree char *owner = g_strconcat("program:", session->program->entry->name, NULL);

    conditions_apply_command(wanted, workload->command);
    JSON_EACH (setting, workload->variant->settings) {
        g_autofree char *value = text_after(setting->string, "deps.")
                                     ? workload_setting(workload, setting->string, 0)
                                     : NULL;
        json_set_text(choices, setting->string, value);
    }
    json_push(question, json_copy(wanted));
    json_push(question, json_copy(choices));

    g_autofree char *key = json_print(question, JSON_SORTED);
    GPtrArray *deps = g_hash_table_lookup(session->resolved, key);
    if (!deps) {
        deps = resolve_dependencies(session->resolver, wanted, choices, owner, err);
        if (!deps)
            return false;
        g_hash_table_insert(session->resolved, g_steal_pointer(&key), deps);
    }
    g_ptr_array_unref(workload->deps);
    workload->deps = g_ptr_array_ref(deps);
    workload->environment = deps_apply(deps, workload->environment);
    return true;
}

/* Run variables reach the compiler too, as they do in CK. */
static bool plan_build(Session *session, Workload *workload, GError **err)
{
    g_auto(GStrv) environment = full_environment(session, workload, 0);
    g_auto(GStrv) includes = deps_include_flags(workload->deps),
                  libraries = deps_link_flags(workload->deps);
    g_autoptr(cJSON) identities = deps_identities(workload->deps);
    g_autofree char *flags = workload_setting(workload, "flags", 0),
                    *lflags = workload_setting(workload, "lflags", 0);
    BuildInputs inputs = {environment,
                          workload->environment,
                          session->caller_dir,
                          includes,
                          libraries,
                          identities,
                          flags,
                          lflags};
    const char *compiler = json_text_or(session->program->meta, "compiler_env", "CK_CC");
    const char *resolved = g_environ_getenv(workload->environment, compiler);

    if (resolved && !text_equal(resolved, g_environ_getenv(environment, compiler)))
        return fail_usage(err,
                          "setting %s would hide from the record which compiler was used; choose "
                          "one with deps.compiler, as in --deps.compiler=clang",
                          compiler);

    for (cJSON *identity = json_first(identities), *next; identity; identity = next) {
        next = identity->next;
        if (!json_at(session->program->meta, "compile_deps", identity->string, NULL))
            json_remove(identities, identity->string);
    }
    workload->build = build_new(session->program, &inputs, err);
    return workload->build != NULL;
}

static char *path_in_cwd(const Workload *workload, const char *key, const char *fallback)
{
    const char *name = json_text(workload_run_time(workload), key);
    return text_is_empty(name) ? fs_join(workload->dir, fallback) : fs_join(workload->cwd, name);
}

static bool take_command(Session *session, Workload *workload, GError **err)
{
    const cJSON *settings = workload->variant->settings;
    g_autofree char *key = workload_setting(workload, "cmd_key", 0), *line = NULL;

    if (session->program) {
        workload->command = program_command(session->program, key, err);

        g_autofree char *marked =
            workload->command ? workload_take_dataset(session, workload, err) : NULL;
        line = marked ? program_substitute(session->program, marked, err) : NULL;
        if (!line)
            return false;
    } else {
        line = g_strstrip(g_strdup(json_text_or(settings, "cmd", "")));
        if (!*line)
            return fail_usage(err, "there is nothing to run: name a program, as in program:NAME, "
                                   "or give --cmd='COMMAND'");
        if (shell_context(line) != SHELL_UNQUOTED && !strchr(line, '#') && !strstr(line, "<<"))
            return fail_usage(err, "the command `%s` has an unclosed quote", line);
    }
    workload->text = g_strjoin(" ", line, json_text(settings, "args"), NULL);
    workload->cwd =
        session->program ? fs_join(workload->dir, "entry/tmp") : g_strdup(session->caller_dir);
    workload->out = path_in_cwd(workload, "run_cmd_out1", "stdout");
    workload->err = path_in_cwd(workload, "run_cmd_out2", "stderr");
    workload->timer_file = path_in_cwd(workload, "fine_grain_timer_file", "timer.json");
    return true;
}

/* A driver may set up its cache as it starts, and a cold cache must stay untouched. */
static GStrv probe_environment(const Session *session, const Workload *workload)
{
    /* Variables can load code, and a dry run has no consent to run any. */
    g_auto(GStrv) all =
        session->options.dry_run ? g_get_environ() : full_environment(session, workload, 0);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();

    for (char **variable = all; *variable; variable++) {
        if (!strstr(*variable, session->work_dir))
            g_strv_builder_add(kept, *variable);
    }
    return g_strv_builder_end(kept);
}

static const cJSON *devices_for(Session *session, const Workload *workload, GError **err)
{
    g_autoptr(cJSON) variables = workload_variables(session, workload, 0);
    g_autoptr(GString) key = g_string_new("devices");

    /* Only some variables can change which devices there are. */
    JSON_EACH (variable, variables) {
        if (!text_after(variable->string, "CK_"))
            g_string_append_printf(key, " %s=%s", variable->string, variable->valuestring);
    }

    const cJSON *known = session_recall(session, WORDS(key->str));
    g_auto(GStrv) environment = known ? NULL : probe_environment(session, workload);
    return known ? known
                 : session_remember(session, WORDS(key->str), devices_probe(environment, err));
}

static bool needs_device(const cJSON *command)
{
    g_autofree char *need =
        json_scalar_text(json_at(command, "run_time", "need_compute_device", NULL));
    return !text_is_empty(need) && !text_equal(need, "no");
}

/* Where a program says which of its commands use a device, the others do not. */
static bool takes_device(const Session *session, const Workload *workload, bool asked)
{
    JSON_EACH (command, session->program ? json_get(session->program->meta, "run_cmds") : NULL) {
        if (needs_device(command))
            return needs_device(workload->command);
    }
    return asked;
}

static bool choose_device(Session *session, Workload *workload, GError **err)
{
    g_autofree char *wanted = workload_setting(workload, "device", 0);
    g_autoptr(GError) absence = NULL;

    if (!takes_device(session, workload, wanted != NULL))
        return true;

    const cJSON *devices = devices_for(session, workload, err);
    const cJSON *device = devices ? device_choose(devices, wanted, &absence) : NULL;
    if (absence && error_code(absence) == CKX_NOT_FOUND) {
        workload_block(workload, ROW_UNAVAILABLE, absence->message);
        return true;
    }
    if (absence)
        g_propagate_error(err, g_steal_pointer(&absence));
    if (!device)
        return false;
    workload->device = json_copy(device);
    set_variable(workload, "CK_COMPUTE_PLATFORM_ID", json_text(device, "platform_id"));
    set_variable(workload, "CK_COMPUTE_DEVICE_ID", json_text(device, "device_id"));
    return true;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

Workload *workload_new(Session *session, const Variant *variant, guint index, cJSON *used_names,
                       GError **err)
{
    g_autoptr(Workload) workload = g_new0(Workload, 1);

    workload->variant = variant;
    workload->deps = dependency_list_new();
    workload->environment = g_get_environ();
    /* Equal lengths give every variant the same size of environment, and so the same stack. */
    workload->dir = g_strdup_printf("%s/%05u", session->work_dir, index);
    if (!take_command(session, workload, err))
        return NULL;

    g_autofree char *state = fs_join(workload->dir, "state"),
                    *settings = json_print(variant->settings, JSON_COMPACT);
    set_variable(workload, "CKX_RUN_DIR", session->run_dir);
    set_variable(workload, "CKX_VARIANT_DIR", state);
    set_variable(workload, "CKX_TIMER_FILE", workload->timer_file);
    set_variable(workload, "PWD", workload->cwd);
    workload->uses_seed = strstr(workload->text, "{seed") || strstr(settings, "{seed");
    g_free(variant_fill(variant, workload->text, false, 0, used_names));
    if (session->program &&
        (!resolve(session, workload, err) || !plan_build(session, workload, err)))
        return NULL;
    return choose_device(session, workload, err) ? g_steal_pointer(&workload) : NULL;
}

void workload_free(Workload *workload)
{
    g_ptr_array_unref(workload->deps);
    g_clear_pointer(&workload->build, build_free);
    cJSON_Delete(workload->device);
    cJSON_Delete(workload->built_files);
    g_clear_pointer(&workload->dataset, dataset_free);
    g_strfreev(workload->environment);
    g_strfreev(workload->argv);
    g_strfreev(workload->run_environment);
    g_free(workload->text);
    g_free(workload->dir);
    g_free(workload->cwd);
    g_free(workload->out);
    g_free(workload->err);
    g_free(workload->timer_file);
    g_free(workload->reason);
    g_free(workload->executable);
    g_free(workload);
}
