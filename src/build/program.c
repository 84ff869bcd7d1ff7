#include "build/program.h"

#include <string.h>

#include "base/fs.h"
#include "base/notice.h"
#include "base/schema.h"
#include "base/text.h"
#include "build/sources.h"

static const SchemaRow program_schema[] = {
    {"tags", IS_WORDS},
    {"source_files", IS_WORDS},
    {"include_dirs", IS_WORDS},
    {"compile_deps", IS_OBJECT},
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
    {"run_cmd_main", IS_TEXT},          {"run_cmd_out1", IS_TEXT},
    {"run_cmd_out2", IS_TEXT},          {"run_output_files", IS_WORDS},
    {"run_set_env2", IS_VARIABLES},     {"fine_grain_timer_file", IS_TEXT},
    {"need_compute_device", IS_SCALAR}, {0},
};

/* CK would act on these. Leaving such a step out silently would measure something else. */
static const char *const unsupported[] = {
    "compile_cmds",
    "link_cmds",
    "compile_vars",
    "linker_add_lib_as_env",
    "pre_process_cmd",
    "pre_process_cmds",
    "pre_process_via_ck",
    "post_process_cmd",
    "post_process_cmds",
    "post_process_via_ck",
    "run_correctness_output_files",
    "compiler_add_include_as_env_from_deps",
};

static bool check_supported(const cJSON *object, const char *place, GError **err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(unsupported); i++) {
        const cJSON *value = json_get(object, unsupported[i]);
        bool used = json_first(value) || !(text_is_empty(cJSON_GetStringValue(value)) ||
                                           text_equal(cJSON_GetStringValue(value), "no"));
        if (used)
            return fail(err, "%s: ckx does not support CK's \"%s\"", place, unsupported[i]);
    }
    return true;
}

static bool is_inside(const char *relative)
{
    g_auto(GStrv) parts = g_strsplit(relative, "/", -1);
    return !g_path_is_absolute(relative) && !g_strv_contains(AS_WORDS(parts), "..");
}

static bool check_command(const cJSON *command, const char *path, GError **err)
{
    g_autofree char *place = g_strdup_printf("%s: run_cmds.%s", path, command->string);
    g_autofree char *inner = g_strconcat(place, ".run_time", NULL);
    const cJSON *run_time = json_get(command, "run_time");

    if (!schema_check(command, command_schema, false, place, err) ||
        !schema_check(run_time, run_time_schema, false, inner, err) ||
        !check_supported(command, place, err) || !check_supported(run_time, inner, err))
        return false;
    if (text_is_empty(json_text(run_time, "run_cmd_main")))
        return fail(err, "%s has no \"run_cmd_main\"", inner);

    g_auto(GStrv) outputs = json_words(json_get(run_time, "run_output_files"));
    for (char **output = outputs; *output; output++) {
        if (!is_inside(*output))
            return fail(err, "%s: \"%s\" is outside the working folder", inner, *output);
    }
    for (const char *const *key = WORDS("fine_grain_timer_file", "run_cmd_out1", "run_cmd_out2");
         *key; key++) {
        if (!is_inside(json_text_or(run_time, *key, "")))
            return fail(err, "%s: \"%s\" is outside the working folder", inner, *key);
    }
    return true;
}

static bool check_sources(const Program *program, const char *path, GError **err)
{
    g_auto(GStrv) files = json_words(json_get(program->meta, "source_files"));

    if (!program_is_compiled(program))
        return true;
    if (!*files)
        return fail(err,
                    "%s lists no \"source_files\"; if there is nothing to compile, set "
                    "\"no_compile\": \"yes\"",
                    path);
    for (char **file = files; *file; file++) {
        g_autofree char *source = g_canonicalize_filename(*file, program->entry->path);
        if (!fs_is_file(source))
            return fail(err, "%s: the source file %s does not exist", path, source);
    }
    return true;
}

Program *program_load(Entry *entry, GError **err)
{
    g_autoptr(Program) program = g_new0(Program, 1);
    g_autofree char *path = entry_meta_path(entry);

    program->entry = entry;
    program->meta = entry_meta(entry, err);
    if (!program->meta || !schema_check(program->meta, program_schema, false, path, err) ||
        !check_supported(program->meta, path, err) || !check_sources(program, path, err))
        return NULL;
    program->sources = sources_digest(entry, err);
    return program->sources ? g_steal_pointer(&program) : NULL;
}

void program_free(Program *program)
{
    entry_free(program->entry);
    cJSON_Delete(program->sources);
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

cJSON *program_dependencies(const Program *program, const cJSON *command)
{
    cJSON *all = cJSON_CreateObject();

    json_merge(all, json_get(program->meta, "compile_deps"));
    json_merge(all, json_get(program->meta, "run_deps"));
    json_merge(all, json_get(command, "run_deps"));
    return all;
}

bool program_is_compiled(const Program *program)
{
    return !json_yes(program->meta, "no_compile");
}

char *program_binary_name(const Program *program)
{
    const char *name = json_text(program->meta, "target_file");
    return g_strconcat(text_is_empty(name) ? "a" : name,
                       json_yes(program->meta, "skip_bin_ext") ? "" : ".out", NULL);
}

char *substitute_variable_marks(const char *text)
{
    GString *out = g_string_new(text);

    g_string_replace(out, "$<<", "${", 0);
    g_string_replace(out, ">>$", "}", 0);
    return g_string_free(out, false);
}

char *program_substitute(const Program *program, const char *text, GError **err)
{
    g_autofree char *name = program_binary_name(program), *binary = g_strconcat("./", name, NULL);
    /* The working folder is tmp/ in a copy of the entry, so the entry is always one level up. */
    const char *const marks[][2] = {
        {"$#BIN_FILE#$", binary},
        {"$#src_path#$", "../"},
        {"$#src_path_local#$", "../"},
        {"$#up_dir#$", "../"},
        {"$#previous_dir#$", "../"},
        {"$#dir_sep#$", "/"},
        {"$#script_ext#$", ".sh"},
        {"$#env2#$", ""},
        {"$#env1#$", "$"},
    };
    g_autoptr(GString) out = g_string_new(text);

    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        g_string_replace(out, marks[i][0], marks[i][1], 0);

    const char *start = strstr(out->str, "$#"), *end = start ? strstr(start + 2, "#$") : NULL;
    if (end) {
        g_autofree char *path = entry_meta_path(program->entry);
        error_set(err, CKX_FAILED, "%s: ckx does not know the substitution %.*s", path,
                  (int)(end + 2 - start), start);
        return NULL;
    }
    return substitute_variable_marks(out->str);
}
