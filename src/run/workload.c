#include "run/workload.h"

#include <string.h>

#include "base/fs.h"
#include "base/placeholders.h"
#include "base/shell.h"
#include "base/words.h"
#include "build/marks.h"
#include "bundle/commands.h"
#include "deps/deps.h"
#include "run/pipes.h"

/* Larger files take too long to hash. */
#define MAX_EXAMINED_BYTES ((off_t)64 << 20)

/* A factor called port comes first. The record keeps the mark, since each run has another port. */
static char *fill(const Workload *workload, const char *text, bool is_command, int seed)
{
    char *filled = variant_fill(workload->variant, text, is_command, seed, NULL);

    if (workload->port) {
        g_autofree char *number = g_strdup_printf("%d", workload->port), *marked = filled;
        g_autoptr(GRegex) mark = g_regex_new("(?<!\\$)\\{port\\}", G_REGEX_RAW, 0, NULL);
        filled = g_regex_replace_literal(mark, marked, -1, 0, number, 0, NULL);
    }
    return filled;
}

static void fill_folders(const Workload *workload, GString *text)
{
    WORDS_EACH (dir, WORDS("CKX_RUN_DIR", "CKX_VARIANT_DIR")) {
        g_autofree char *bare = g_strconcat("$", dir, NULL),
                        *braced = g_strconcat("${", dir, "}", NULL);
        g_string_replace(text, bare, g_environ_getenv(workload->environment, dir), 0);
        g_string_replace(text, braced, g_environ_getenv(workload->environment, dir), 0);
    }
}

const char *workload_users_dir(const Workload *workload)
{
    return workload->program ? workload->caller_dir : workload->cwd;
}

char *workload_path(const Workload *workload, const char *text, const char *from, int seed)
{
    g_autofree char *filled = fill(workload, text, false, seed);
    g_autoptr(GString) path = g_string_new(filled);

    fill_folders(workload, path);
    if (text_after(path->str, "~/"))
        return fs_join(g_get_home_dir(), path->str + 2);
    return g_path_is_absolute(path->str) ? g_strdup(path->str) : fs_join(from, path->str);
}

char *workload_fill(const Workload *workload, const char *text)
{
    return text ? fill(workload, text, false, 0) : NULL;
}

char *workload_fill_command(const Workload *workload, const char *command, int seed)
{
    return command ? fill(workload, command, true, seed) : NULL;
}

void workload_block(Workload *workload, RowStatus status, const char *reason)
{
    workload->blocked = status;
    g_free(workload->reason);
    workload->reason = g_strdup(reason);
}

void workload_setenv(Workload *workload, const char *name, const char *value)
{
    workload->environment = g_environ_setenv(workload->environment, name, value, true);
}

void workload_activate(Workload *workload, const Env *environment)
{
    workload->environment = env_apply(environment, workload->environment);
    words_add(&workload->activated, json_text(environment->prepend, "PATH"));
}

bool workload_repeats(const Workload *workload)
{
    return (workload->program && json_get(workload->program->run_vars, REPEAT_VARIABLE)) ||
           (workload->command && json_get(workload->command->run_vars, REPEAT_VARIABLE));
}

int workload_repeat(const Workload *workload)
{
    const char *text = workload_repeats(workload)
                           ? g_environ_getenv(workload->run_environment, REPEAT_VARIABLE)
                           : NULL;
    guint64 count = 0;

    return text && g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &count, NULL) ? (int)count : 1;
}

static char *entry_value(const Workload *workload, const cJSON *variable, GStrv environment)
{
    g_auto(Problems) reported_earlier = {0};
    g_autofree char *text = json_scalar_text(variable);
    size_t length = strlen(text);
    bool quoted = length > 1 && *text == '"' && strchr(text + 1, '"') == text + length - 1;
    g_autofree char *bare = g_strndup(text + quoted, quoted ? length - 2 : length);
    g_autofree char *marked =
        marks_fill(workload->program, bare, MARKS_IN_TEXT, NULL, &reported_earlier);

    return shell_expand_variables(marked, environment);
}

/*
 * CK has a shell export an entry's values in the order of their names, so each can use those before
 * it. Those in `fixed` are plain text, and win.
 */
static void add_entry_variables(cJSON *variables, const cJSON *given, const cJSON *fixed,
                                const Workload *workload)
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
    LIST_EACH (const char, name, names) {
        g_autofree char *value = json_get(fixed, name)
                                     ? g_strdup(json_text(fixed, name))
                                     : entry_value(workload, json_get(given, name), environment);
        json_set_text(variables, name, value);
        environment = g_environ_setenv(environment, name, value, true);
    }
}

/* A user's values are text, but for ckx's two folders. */
static void add_plan_variables(cJSON *variables, const Workload *workload, int seed)
{
    const char *const *paths =
        workload->program ? AS_WORDS(workload->program->path_vars) : WORDS(NULL);

    JSON_EACH (setting, workload->variant->settings) {
        const char *name = text_after(setting->string, "env.");
        if (!name)
            continue;

        g_autofree char *filled = fill(workload, setting->valuestring, false, seed);
        g_autoptr(GString) value = g_string_new(filled);
        fill_folders(workload, value);
        /* The program runs in a cached folder, but the user means a path from where they stand. */
        if (value->len && !g_path_is_absolute(value->str) && g_strv_contains(paths, name))
            g_string_prepend(g_string_prepend_c(value, '/'), workload->caller_dir);
        json_set_text(variables, name, value->str);
    }
}

/* The plan's variables override the entry's. */
static cJSON *variables_for(const Workload *workload, bool to_build, int seed)
{
    const Program *program = workload->program;
    cJSON *variables = cJSON_CreateObject();
    g_autoptr(cJSON) given = cJSON_CreateObject(), fixed = cJSON_CreateObject();

    json_merge(given, program ? program->run_vars : NULL);
    json_merge(given, workload->command ? workload->command->run_vars : NULL);
    if (program && to_build)
        json_merge(given, program->compile_vars);
    else if (workload->plan->repeat && workload_repeats(workload))
        json_set_format(fixed, REPEAT_VARIABLE, "%d", workload->plan->repeat);
    add_plan_variables(fixed, workload, seed);
    add_entry_variables(variables, given, fixed, workload);
    json_merge(variables, fixed);
    add_entry_variables(variables, workload->run_time->run_set_env2, NULL, workload);
    return variables;
}

cJSON *workload_variables(const Workload *workload, int seed)
{
    return variables_for(workload, false, seed);
}

cJSON *workload_build_variables(const Workload *workload)
{
    cJSON *variables = variables_for(workload, true, 0);

    add_entry_variables(variables, workload->program->extra_env_for_compilation, NULL, workload);
    return variables;
}

GStrv workload_environment_with(const Workload *workload, const cJSON *variables)
{
    GStrv environment = g_strdupv(workload->environment);

    JSON_EACH (variable, variables)
        environment = g_environ_setenv(environment, variable->string, variable->valuestring, true);
    WORDS_EACH (folder, json_get(variables, "PATH") ? workload->activated : NULL)
        environment = prepend_path(environment, "PATH", folder);
    return environment;
}

void workload_bind(Workload *workload, int seed)
{
    if (workload->executable && !workload->uses_seed && !workload->variant->serve)
        return;

    g_autofree char *line = workload_fill_command(workload, workload->text, seed);
    g_strfreev(workload->argv);
    g_strfreev(workload->run_environment);
    g_free(workload->executable);
    workload->argv = shell_command_argv(line, workload->program ? "bash" : "sh");
    workload->is_script = shell_is_needed(line);
    g_strfreev(workload->watched_argv);
    workload->watched_argv = workload->command && workload->command->ignore_return_code
                                 ? NULL
                                 : pipes_watch(AS_WORDS(workload->argv), workload->dir);
    g_autoptr(cJSON) variables = workload_variables(workload, seed);
    workload->run_environment = workload_environment_with(workload, variables);

    g_autofree char *program = placeholders_fill(workload->argv[0], false);
    workload->executable = shell_find_program(
        program, g_environ_getenv(workload->run_environment, "PATH"), workload->cwd);
}

void workload_examine(const Workload *workload, cJSON *programs, cJSON *files)
{
    g_autofree char *line = workload_fill_command(workload, workload->text, 0);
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
            fs_size(path) <= MAX_EXAMINED_BYTES && !is_environments_program(path))
            json_set_text(files, *word, path);
    }
}

void workload_free(Workload *workload)
{
    g_ptr_array_unref(workload->deps);
    g_clear_pointer(&workload->build, build_free);
    g_free(workload->cached);
    g_clear_pointer(&workload->changed_since, g_ptr_array_unref);
    g_clear_pointer(&workload->lookups, g_ptr_array_unref);
    g_clear_pointer(&workload->written_outside, g_ptr_array_unref);
    g_clear_pointer(&workload->written, g_hash_table_unref);
    accesses_free(workload->accesses);
    build_digests_free(workload->built);
    g_strfreev(workload->watched_argv);
    g_clear_pointer(&workload->dataset, dataset_free);
    g_strfreev(workload->activated);
    g_strfreev(workload->environment);
    g_strfreev(workload->argv);
    g_strfreev(workload->run_environment);
    g_strfreev(workload->pre_process);
    g_strfreev(workload->post_process);
    cJSON_Delete(workload->calibration);
    g_clear_pointer(&workload->tails, g_ptr_array_unref);
    g_free(workload->text);
    g_free(workload->dir);
    g_free(workload->run_dir);
    layout_info_free(workload->layouts);
    g_clear_pointer(&workload->relinked, g_ptr_array_unref);
    g_clear_pointer(&workload->unnamed_code, g_ptr_array_unref);
    g_free(workload->cwd);
    g_free(workload->out);
    g_free(workload->clean_out);
    g_free(workload->err);
    g_free(workload->timer_file);
    g_free(workload->reason);
    g_free(workload->executable);
    g_clear_pointer(&workload->old_results, g_hash_table_unref);
    g_free(workload);
}
