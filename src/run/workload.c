#include "run/workload.h"

#include <string.h>

#include "base/fs.h"
#include "base/placeholders.h"
#include "base/shell.h"
#include "base/text.h"
#include "build/marks.h"
#include "bundle/availability.h"
#include "bundle/bundle.h"
#include "bundle/checkout.h"
#include "bundle/revisions.h"
#include "machine/device.h"
#include "run/calibration.h"
#include "run/pipes.h"
#include "run/workload_program.h"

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

static char *entry_value(const Session *session, const cJSON *variable, GStrv environment)
{
    g_auto(Problems) reported_earlier = {0};
    g_autofree char *text = json_scalar_text(variable);
    size_t length = strlen(text);
    bool quoted = length > 1 && *text == '"' && strchr(text + 1, '"') == text + length - 1;
    g_autofree char *bare = g_strndup(text + quoted, quoted ? length - 2 : length);
    g_autofree char *marked =
        marks_fill(session->program, bare, MARKS_IN_TEXT, NULL, &reported_earlier);

    return shell_expand_variables(marked, environment);
}

/*
 * CK has a shell export an entry's values in the order of their names, so each can use those before
 * it. Those in `fixed` are plain text, and win.
 */
static void add_entry_variables(cJSON *variables, const cJSON *given, const cJSON *fixed,
                                const Session *session, const Workload *workload)
{
    if (!json_first(given))
        return;

    g_auto(GStrv) environment = workload_environment_with(workload, variables);
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    JSON_EACH (variable, given)
        g_ptr_array_add(names, variable->string);
    JSON_EACH (variable, fixed)
        g_ptr_array_add(names, variable->string);
    g_ptr_array_sort(names, text_pointer_compare);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *value = json_get(fixed, name)
                                     ? g_strdup(json_text(fixed, name))
                                     : entry_value(session, json_get(given, name), environment);
        json_set_text(variables, name, value);
        environment = g_environ_setenv(environment, name, value, true);
    }
}

/* A user's values are text, but for ckx's two folders. */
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

/* `stage` names more variables of the entry, which the plan's still override. */
static cJSON *variables_for(const Session *session, const Workload *workload, const char *stage,
                            int seed)
{
    const cJSON *meta = session->program ? session->program->meta : NULL;
    cJSON *variables = cJSON_CreateObject();
    g_autoptr(cJSON) given = cJSON_CreateObject(), fixed = cJSON_CreateObject();
    int repeat = json_int(session->plan->document, "repeat", 0);

    json_merge(given, json_get(meta, "run_vars"));
    json_merge(given, json_get(workload->command, "run_vars"));
    if (stage)
        json_merge(given, json_get(meta, stage));
    else if (repeat && workload_repeats(session, workload))
        json_set_format(fixed, REPEAT_VARIABLE, "%d", repeat);
    add_plan_variables(fixed, session, workload, seed);
    add_entry_variables(variables, given, fixed, session, workload);
    json_merge(variables, fixed);
    add_entry_variables(variables, json_get(workload_run_time(workload), "run_set_env2"), NULL,
                        session, workload);
    return variables;
}

cJSON *workload_variables(const Session *session, const Workload *workload, int seed)
{
    return variables_for(session, workload, NULL, seed);
}

cJSON *workload_build_variables(const Session *session, const Workload *workload)
{
    cJSON *variables = variables_for(session, workload, "compile_vars", 0);

    add_entry_variables(variables, json_get(session->program->meta, "extra_env_for_compilation"),
                        NULL, session, workload);
    return variables;
}

GStrv workload_environment_with(const Workload *workload, const cJSON *variables)
{
    GStrv environment = g_strdupv(workload->environment);

    JSON_EACH (variable, variables)
        environment = g_environ_setenv(environment, variable->string, variable->valuestring, true);
    return environment;
}

static GStrv full_environment(const Session *session, const Workload *workload, int seed)
{
    g_autoptr(cJSON) variables = workload_variables(session, workload, seed);
    return workload_environment_with(workload, variables);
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
    workload->is_script = shell_is_needed(line);
    g_strfreev(workload->watched_argv);
    workload->watched_argv = json_yes(workload->command, "ignore_return_code")
                                 ? NULL
                                 : pipes_watch(AS_WORDS(workload->argv), workload->dir);
    workload->run_environment = full_environment(session, workload, seed);

    g_autofree char *program = placeholders_fill(workload->argv[0], false);
    workload->executable = shell_find_program(
        program, g_environ_getenv(workload->run_environment, "PATH"), workload->cwd);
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

static char *path_in_cwd(const Workload *workload, const char *key, const char *fallback)
{
    const char *name = json_text(workload_run_time(workload), key);
    return text_is_empty(name) ? fs_join(workload->dir, fallback) : fs_join(workload->cwd, name);
}

static bool take_line(Workload *workload, GError **err)
{
    char *line = workload->text =
        g_strstrip(g_strdup(json_text_or(workload->variant->settings, "cmd", "")));

    if (!*line)
        return fail_usage(err, "there is nothing to run: name a program, as in program:NAME, "
                               "or give --cmd='COMMAND'");
    return shell_context(line) == SHELL_UNQUOTED || strchr(line, '#') || strstr(line, "<<") ||
           fail_usage(err, "the command `%s` has an unclosed quote", line);
}

static bool take_command(Session *session, Workload *workload, GError **err)
{
    g_autofree char *copy = fs_join(workload->dir, "entry"),
                    *state = fs_join(workload->dir, "state");

    workload->cwd =
        session->program ? program_work_dir(session->program, copy) : g_strdup(session->caller_dir);
    revisions_place(session, workload);
    set_variable(workload, "CKX_RUN_DIR", session->run_dir);
    set_variable(workload, "CKX_VARIANT_DIR", state);
    set_variable(workload, "PWD", workload->cwd);

    GError *failure = NULL;
    if (!(session->program ? workload_take_program(session, workload, &failure)
                           : take_line(workload, &failure)) &&
        !bundle_excuses(session, workload, failure, err))
        return false;

    g_autofree char *line = workload->text;
    workload->text =
        g_strjoin(" ", line ? line : "", json_text(workload->variant->settings, "args"), NULL);
    workload->out = path_in_cwd(workload, "run_cmd_out1", "stdout");
    workload->err = path_in_cwd(workload, "run_cmd_out2", "stderr");
    workload->timer_file = path_in_cwd(workload, "fine_grain_timer_file", "timer.json");
    set_variable(workload, "CKX_TIMER_FILE", workload->timer_file);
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

    if (session->options.compile_only || !takes_device(session, workload, wanted != NULL))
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

    g_autofree char *settings = json_print(variant->settings, JSON_COMPACT);
    workload->uses_seed = strstr(workload->text, "{seed") || strstr(settings, "{seed");
    g_free(variant_fill(variant, workload->text, false, 0, used_names));
    return choose_device(session, workload, err) ? g_steal_pointer(&workload) : NULL;
}

void workload_free(Workload *workload)
{
    g_ptr_array_unref(workload->deps);
    g_clear_pointer(&workload->build, build_free);
    cJSON_Delete(workload->device);
    g_clear_pointer(&workload->written, g_hash_table_unref);
    cJSON_Delete(workload->built);
    g_strfreev(workload->watched_argv);
    g_clear_pointer(&workload->dataset, dataset_free);
    g_strfreev(workload->environment);
    g_strfreev(workload->argv);
    g_strfreev(workload->run_environment);
    g_strfreev(workload->pre_process);
    g_strfreev(workload->post_process);
    cJSON_Delete(workload->calibration);
    g_free(workload->text);
    g_free(workload->dir);
    g_free(workload->cwd);
    g_free(workload->out);
    g_free(workload->clean_out);
    g_free(workload->err);
    g_free(workload->timer_file);
    g_free(workload->reason);
    g_free(workload->executable);
    g_free(workload);
}
