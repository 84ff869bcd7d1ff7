#include "build/program.h"

#include "base/fs.h"
#include "base/hand_written.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/words.h"
#include "build/borrowed.h"
#include "build/sources.h"
#include "secret/secrets.h"

static const StructType run_time_type =
    STRUCT_TYPE(RunTime, {FIELD_BORROWED(RunTime, run_cmd_main), .shape = IS_TEXT},
                {FIELD_BORROWED(RunTime, run_cmd_out1), .shape = IS_TEXT},
                {FIELD_BORROWED(RunTime, run_cmd_out2), .shape = IS_TEXT},
                {FIELD(RunTime, run_output_files), .shape = IS_WORDS},
                {FIELD_BORROWED(RunTime, run_set_env2), .shape = IS_VARIABLES},
                {FIELD_BORROWED(RunTime, fine_grain_timer_file), .shape = IS_TEXT},
                {FIELD_BORROWED(RunTime, need_compute_device), .shape = IS_SCALAR},
                {FIELD_BORROWED(RunTime, pre_process_cmd), .shape = IS_TEXT},
                {FIELD(RunTime, pre_process_cmds), .shape = IS_LIST},
                {FIELD_BORROWED(RunTime, post_process_cmd), .shape = IS_TEXT},
                {FIELD(RunTime, post_process_cmds), .shape = IS_LIST},
                {FIELD(RunTime, run_delete_files), .shape = IS_WORDS},
                {FIELD(RunTime, run_make_directories), .shape = IS_WORDS},
                {FIELD(RunTime, run_correctness_output_files), .shape = IS_WORDS},
                {FIELD(RunTime, run_correctness_vars), .shape = IS_WORDS},
                {FIELD(RunTime, output_invariant_of_repeat), .shape = IS_FLAG});

static const StructType command_type =
    STRUCT_TYPE(ProgramCommand, {FIELD_BORROWED(ProgramCommand, name)},
                {FIELD_NESTED(ProgramCommand, run_time, run_time_type), .shape = IS_OBJECT},
                {FIELD_BORROWED(ProgramCommand, run_vars), .shape = IS_VARIABLES},
                {FIELD_BORROWED(ProgramCommand, run_deps), .shape = IS_OBJECT},
                {FIELD(ProgramCommand, ignore_return_code), .shape = IS_FLAG},
                {FIELD(ProgramCommand, dataset_tags), .shape = IS_WORDS},
                {FIELD_BORROWED(ProgramCommand, update_deps)});

static const StructType program_type = STRUCT_TYPE(
    Program, {FIELD_INLINE(Program, os, os_limits_type)}, {FIELD(Program, tags), .shape = IS_WORDS},
    {FIELD(Program, no_compile), .shape = IS_FLAG},
    {FIELD(Program, use_compile_script), .shape = IS_FLAG},
    {FIELD(Program, no_target_file), .shape = IS_FLAG},
    {FIELD(Program, skip_bin_ext), .shape = IS_FLAG},
    {FIELD(Program, process_in_tmp), .shape = IS_FLAG, .initial = true},
    {FIELD(Program, skip_compiler_vars)}, {FIELD(Program, skip_local_include)},
    {FIELD(Program, skip_add_prefix_for_target_file)},
    {FIELD(Program, source_files), .shape = IS_WORDS},
    {FIELD(Program, include_dirs), .shape = IS_WORDS},
    {FIELD(Program, compiler_add_include_as_env_from_deps), .shape = IS_WORDS},
    {FIELD(Program, linker_add_lib_as_env), .shape = IS_WORDS},
    {FIELD_BORROWED(Program, compiler_env), .shape = IS_TEXT},
    {FIELD_BORROWED(Program, linker_env), .shape = IS_TEXT},
    {FIELD_BORROWED(Program, main_language)},
    {FIELD_BORROWED(Program, target_file), .shape = IS_TEXT},
    {FIELD_BORROWED(Program, compiler_flags_as_env), .shape = IS_TEXT},
    {FIELD_BORROWED(Program, extra_ld_vars_first), .shape = IS_TEXT},
    {FIELD_BORROWED(Program, extra_ld_vars), .shape = IS_TEXT},
    {FIELD_BORROWED(Program, build_compiler_vars), .shape = IS_VARIABLES},
    {FIELD_BORROWED(Program, compile_vars), .shape = IS_VARIABLES},
    {FIELD_BORROWED(Program, extra_env_for_compilation), .shape = IS_VARIABLES},
    {FIELD_BORROWED(Program, compile_deps), .shape = IS_OBJECT},
    {FIELD_BORROWED(Program, deps), .shape = IS_OBJECT},
    {FIELD_BORROWED(Program, compile_cmds), .shape = IS_OBJECT},
    {FIELD_BORROWED(Program, link_cmds), .shape = IS_OBJECT},
    {FIELD_MAP(Program, commands, command_type), .key = "run_cmds", .shape = IS_OBJECT},
    {FIELD_BORROWED(Program, default_cmd_key), .shape = IS_TEXT},
    {FIELD(Program, path_vars), .shape = IS_WORDS},
    {FIELD(Program, run_correctness_output_files), .shape = IS_WORDS},
    {FIELD_BORROWED(Program, run_vars), .shape = IS_VARIABLES},
    {FIELD_BORROWED(Program, run_deps), .shape = IS_OBJECT},
    {FIELD_BORROWED(Program, summary_metrics)});

/* `systems` is {system: {cmd}}. */
static bool read_build_command(const cJSON *systems, const char *path, const char **command,
                               GError **err)
{
    static const SchemaRow schema[] = {{"cmd", IS_TEXT}, {0}};

    JSON_EACH (system, systems) {
        g_autofree char *place =
            g_strdup_printf("%s: %s.%s", path, systems->string, system->string);
        if (!schema_check(system, schema, false, place, err))
            return false;
    }
    *command = json_text_or(json_get(systems, "linux"), "cmd",
                            json_text(json_get(systems, "default"), "cmd"));
    return true;
}

static bool complete_build(Program *program, const char *path, GError **err)
{
    const char *name = program->target_file;

    if (!json_first(program->compile_deps))
        program->compile_deps = program->deps;
    if (text_is_empty(program->compiler_env))
        program->compiler_env = "CK_CC";
    if (text_is_empty(program->linker_env))
        program->linker_env = program->compiler_env;
    WORDS_EACH (file, program->source_files)
        g_strstrip(file);
    program->binary = text_is_empty(name) && program->no_target_file
                          ? g_strdup("")
                          : g_strconcat(text_is_empty(name) ? "a" : name,
                                        program->skip_bin_ext ? "" : ".out", NULL);
    return read_build_command(program->compile_cmds, path, &program->compile_cmd, err) &&
           read_build_command(program->link_cmds, path, &program->link_cmd, err) &&
           (!program->use_compile_script || !text_is_empty(program->compile_cmd) ||
            fail(err, "%s: \"use_compile_script\" needs compile_cmds.default.cmd", path));
}

static void complete_command(const Program *program, ProgramCommand *command, const cJSON *stated)
{
    RunTime *run_time = &command->run_time;
    g_autofree char *tags = g_strjoinv(",", command->dataset_tags);

    command->stated = stated;
    run_time->stated = json_get(stated, "run_time");
    g_strfreev(command->dataset_tags);
    command->dataset_tags = text_split(tags, ","); /* real entries have empty ones */
    if (!text_is_empty(run_time->pre_process_cmd))
        words_add(&run_time->pre_process_cmds, run_time->pre_process_cmd);
    if (!text_is_empty(run_time->post_process_cmd))
        words_add(&run_time->post_process_cmds, run_time->post_process_cmd);
    if (!*run_time->run_correctness_output_files)
        WORDS_EACH (file, program->run_correctness_output_files)
            words_add(&run_time->run_correctness_output_files, file);
}

Program *program_load(Entry *entry, GError **err)
{
    g_autoptr(Entry) taken = entry;
    g_autofree char *path = entry_meta_path(entry);

    if (!entry_meta(entry, err) || !struct_check(&program_type, entry->meta, false, path, err))
        return NULL;
    conceal_description(secrets(), entry->meta);

    g_autoptr(Program) program = struct_read_whole(&program_type, entry->meta);
    guint index = 0;
    program->entry = g_steal_pointer(&taken);
    program->meta = entry->meta;
    JSON_EACH (stated, json_get(entry->meta, "run_cmds"))
        complete_command(program, program->commands->pdata[index++], stated);
    program->sources = complete_build(program, path, err) ? sources_digest(entry, err) : NULL;
    program->borrowed = program->sources ? borrowed_find(entry->store, program->meta, err) : NULL;
    return program->borrowed ? g_steal_pointer(&program) : NULL;
}

void program_free(Program *program)
{
    entry_free(program->entry);
    cJSON_Delete(program->sources);
    g_clear_pointer(&program->borrowed, g_ptr_array_unref);
    g_free(program->binary);
    struct_free(&program_type, program);
}

static const ProgramCommand *find_command(const Program *program, const char *name, GError **err)
{
    const ProgramCommand *named = list_find(program->commands, name ? name : "default");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) list = g_string_new(NULL);

    if (named)
        return named;
    LIST_EACH (ProgramCommand, command, program->commands) {
        g_ptr_array_add(names, (char *)command->name);
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", shell_quoted(command->name));
    }

    int chosen = name ? -1 : names->len == 1 ? 0 : can_ask() ? ask_choice("Commands:", names) : -1;
    if (chosen >= 0)
        return program->commands->pdata[chosen];

    g_autofree char *problem =
        name ? g_strdup_printf("no command \"%s\"", name) : g_strdup("several commands");
    error_set(err, CKX_USAGE, "program:%s has %s; give --cmd_key= one of %s", program->entry->name,
              problem, list->str);
    return NULL;
}

const ProgramCommand *program_choose_command(const Program *program, const char *name, GError **err)
{
    g_autofree char *path = entry_meta_path(program->entry);

    if (!list_length(program->commands)) {
        error_set(err, CKX_FAILED, "%s has no \"run_cmds\"", path);
        return NULL;
    }

    const ProgramCommand *command =
        find_command(program, name ? name : program->default_cmd_key, err);
    if (!command)
        return NULL;

    g_autofree char *place = g_strdup_printf("%s: run_cmds.%s", path, command->name);
    g_autofree char *inner = g_strconcat(place, ".run_time", NULL);
    return struct_check(&command_type, command->stated, false, place, err) &&
                   struct_check(&run_time_type, command->run_time.stated, false, inner, err)
               ? command
               : NULL;
}

GPtrArray *program_requirements(const Program *program, const ProgramCommand *command)
{
    g_autoptr(cJSON) all = cJSON_CreateObject();

    json_merge(all, program->compile_deps);
    json_merge(all, program->run_deps);
    if (command) {
        json_merge(all, command->run_deps);
        requirements_apply_command(all, command->name, command->update_deps);
    }

    g_autoptr(cJSON) selected = requirements_select(all, NULL);
    return requirements_read(selected);
}

bool program_links_with(const Program *program, const char *dependency)
{
    return !json_yes(json_get(program->compile_deps, dependency), "skip_linking");
}

bool program_is_compiled(const Program *program)
{
    return !program->no_compile;
}

char *program_work_dir(const Program *program, const char *copy)
{
    return program->process_in_tmp ? fs_join(copy, "tmp") : g_strdup(copy);
}

const char *program_way_to_entry(const Program *program)
{
    return program->process_in_tmp ? "../" : "./";
}
