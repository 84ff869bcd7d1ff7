#include "build/program.h"

#include "base/fs.h"
#include "base/notice.h"
#include "base/schema.h"
#include "base/shell.h"
#include "base/text.h"
#include "build/borrowed.h"
#include "build/sources.h"
#include "secret/secrets.h"

static const SchemaRow program_schema[] = {
    {"tags", IS_WORDS},
    {"source_files", IS_WORDS},
    {"include_dirs", IS_WORDS},
    {"compiler_add_include_as_env_from_deps", IS_WORDS},
    {"linker_add_lib_as_env", IS_WORDS},
    {"compile_deps", IS_OBJECT},
    {"deps", IS_OBJECT},
    {"compile_cmds", IS_OBJECT},
    {"link_cmds", IS_OBJECT},
    {"use_compile_script", IS_FLAG},
    {"compile_vars", IS_VARIABLES},
    {"extra_env_for_compilation", IS_VARIABLES},
    {"linker_env", IS_TEXT},
    {"extra_ld_vars_first", IS_TEXT},
    {"no_target_file", IS_FLAG},
    {"process_in_tmp", IS_FLAG},
    {"run_correctness_output_files", IS_WORDS},
    {"run_deps", IS_OBJECT},
    {"build_compiler_vars", IS_VARIABLES},
    {"compiler_env", IS_TEXT},
    {"compiler_flags_as_env", IS_TEXT},
    {"extra_ld_vars", IS_TEXT},
    {"target_file", IS_TEXT},
    {"skip_bin_ext", IS_FLAG},
    {"no_compile", IS_FLAG},
    {"run_vars", IS_VARIABLES},
    {"path_vars", IS_WORDS},
    {"run_cmds", IS_OBJECT},
    {"default_cmd_key", IS_TEXT},
    {0},
};

static const SchemaRow command_schema[] = {
    {"run_time", IS_OBJECT},         {"run_vars", IS_VARIABLES}, {"run_deps", IS_OBJECT},
    {"ignore_return_code", IS_FLAG}, {"dataset_tags", IS_WORDS}, {0},
};

static const SchemaRow run_time_schema[] = {
    {"run_cmd_main", IS_TEXT},
    {"run_cmd_out1", IS_TEXT},
    {"run_cmd_out2", IS_TEXT},
    {"run_output_files", IS_WORDS},
    {"run_set_env2", IS_VARIABLES},
    {"fine_grain_timer_file", IS_TEXT},
    {"need_compute_device", IS_SCALAR},
    {"pre_process_cmd", IS_TEXT},
    {"pre_process_cmds", IS_LIST},
    {"post_process_cmd", IS_TEXT},
    {"post_process_cmds", IS_LIST},
    {"run_delete_files", IS_WORDS},
    {"run_make_directories", IS_WORDS},
    {"run_correctness_output_files", IS_WORDS},
    {"run_correctness_vars", IS_WORDS},
    {"output_invariant_of_repeat", IS_FLAG},
    {0},
};

static bool check_command(const cJSON *command, const char *path, GError **err)
{
    g_autofree char *place = g_strdup_printf("%s: run_cmds.%s", path, command->string);
    g_autofree char *inner = g_strconcat(place, ".run_time", NULL);

    return schema_check(command, command_schema, false, place, err) &&
           schema_check(json_get(command, "run_time"), run_time_schema, false, inner, err);
}

static bool check_build_commands(const Program *program, const char *path, GError **err)
{
    static const SchemaRow schema[] = {{"cmd", IS_TEXT}, {0}};

    for (const char *const *key = WORDS("compile_cmds", "link_cmds"); *key; key++) {
        JSON_EACH (system, json_get(program->meta, *key)) {
            g_autofree char *place = g_strdup_printf("%s: %s.%s", path, *key, system->string);
            if (!schema_check(system, schema, false, place, err))
                return false;
        }
    }
    return !json_yes(program->meta, "use_compile_script") || program_has_build_script(program) ||
           fail(err, "%s: \"use_compile_script\" needs compile_cmds.default.cmd", path);
}

Program *program_load(Entry *entry, GError **err)
{
    g_autoptr(Program) program = g_new0(Program, 1);
    g_autofree char *path = entry_meta_path(entry);

    program->entry = entry;
    program->meta = entry_meta(entry, err);
    if (!program->meta || !schema_check(program->meta, program_schema, false, path, err) ||
        !check_build_commands(program, path, err))
        return NULL;
    program->sources = sources_digest(entry, err);
    conceal_description(secrets(), entry->meta);
    program->borrowed = program->sources ? borrowed_find(entry->store, program->meta, err) : NULL;
    return program->borrowed ? g_steal_pointer(&program) : NULL;
}

void program_free(Program *program)
{
    entry_free(program->entry);
    cJSON_Delete(program->sources);
    g_clear_pointer(&program->borrowed, g_ptr_array_unref);
    g_free(program);
}

static const cJSON *choose_command(const Program *program, const char *key, GError **err)
{
    const cJSON *commands = json_get(program->meta, "run_cmds");
    g_autoptr(GPtrArray) keys = g_ptr_array_new();

    key = key ? key : json_text(program->meta, "default_cmd_key");
    if (json_get(commands, key ? key : "default"))
        return json_get(commands, key ? key : "default");
    JSON_EACH (command, commands)
        g_ptr_array_add(keys, command->string);
    if (!keys->len) {
        g_autofree char *path = entry_meta_path(program->entry);
        error_set(err, CKX_FAILED, "%s has no \"run_cmds\"", path);
        return NULL;
    }

    int chosen = key ? -1 : keys->len == 1 ? 0 : can_ask() ? ask_choice("Commands:", keys) : -1;
    if (chosen >= 0)
        return json_get(commands, keys->pdata[chosen]);
    for (guint i = 0; i < keys->len; i++)
        keys->pdata[i] = (void *)shell_quoted(keys->pdata[i]);
    g_ptr_array_add(keys, NULL);

    g_autofree char *list = g_strjoinv(", ", (char **)keys->pdata);
    g_autofree char *problem =
        key ? g_strdup_printf("no command \"%s\"", key) : g_strdup("several commands");
    error_set(err, CKX_USAGE, "program:%s has %s; give --cmd_key= one of %s", program->entry->name,
              problem, list);
    return NULL;
}

const cJSON *program_command(const Program *program, const char *key, GError **err)
{
    const cJSON *command = choose_command(program, key, err);
    g_autofree char *path = entry_meta_path(program->entry);
    return command && check_command(command, path, err) ? command : NULL;
}

const cJSON *meta_compile_dependencies(const cJSON *meta)
{
    const cJSON *named = json_get(meta, "compile_deps");
    return json_first(named) ? named : json_get(meta, "deps");
}

cJSON *program_dependencies(const Program *program, const cJSON *command)
{
    cJSON *all = cJSON_CreateObject();

    json_merge(all, meta_compile_dependencies(program->meta));
    json_merge(all, json_get(program->meta, "run_deps"));
    json_merge(all, json_get(command, "run_deps"));
    return all;
}

const char *program_compiler_variable(const Program *program)
{
    const char *name = json_text(program->meta, "compiler_env");
    return text_is_empty(name) ? "CK_CC" : name;
}

bool program_is_compiled(const Program *program)
{
    return !json_yes(program->meta, "no_compile");
}

const char *program_build_command(const Program *program, const char *key)
{
    const cJSON *systems = json_get(program->meta, key);
    return json_text_or(json_get(systems, "linux"), "cmd",
                        json_text(json_get(systems, "default"), "cmd"));
}

bool program_has_build_script(const Program *program)
{
    return json_yes(program->meta, "use_compile_script") &&
           !text_is_empty(program_build_command(program, "compile_cmds"));
}

char *program_binary_name(const Program *program)
{
    const char *name = json_text(program->meta, "target_file");

    if (text_is_empty(name) && json_yes(program->meta, "no_target_file"))
        return g_strdup("");
    return g_strconcat(text_is_empty(name) ? "a" : name,
                       json_yes(program->meta, "skip_bin_ext") ? "" : ".out", NULL);
}

static bool works_in_tmp(const Program *program)
{
    return !json_get(program->meta, "process_in_tmp") || json_yes(program->meta, "process_in_tmp");
}

char *program_work_dir(const Program *program, const char *copy)
{
    return works_in_tmp(program) ? fs_join(copy, "tmp") : g_strdup(copy);
}

const char *program_way_to_entry(const Program *program)
{
    return works_in_tmp(program) ? "../" : "./";
}

GStrv command_steps(const cJSON *command, const char *kind)
{
    g_autofree char *one = g_strconcat(kind, "_process_cmd", NULL),
                    *many = g_strconcat(one, "s", NULL);
    g_autoptr(cJSON) steps = cJSON_CreateArray();
    const cJSON *run_time = json_get(command, "run_time");

    JSON_EACH (step, json_get(run_time, many))
        json_push(steps, json_copy(step));
    if (!text_is_empty(json_text(run_time, one)))
        json_push_text(steps, json_text(run_time, one));
    return json_words(steps);
}

GStrv command_dataset_tags(const cJSON *command)
{
    g_autofree char *listed = json_join(json_get(command, "dataset_tags"), ",");
    return text_split(listed, ","); /* real entries have empty ones */
}

GStrv command_checked_outputs(const Program *program, const cJSON *command)
{
    const char *key = "run_correctness_output_files";
    g_auto(GStrv) own = json_words(json_at(command, "run_time", key, NULL));
    return *own ? g_steal_pointer(&own) : json_words(json_get(program->meta, key));
}
