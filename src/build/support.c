#include "build/support.h"

#include <string.h>

#include "base/fs.h"
#include "base/words.h"
#include "build/marks.h"

typedef struct {
    const char *key, *what, *way_round;
} Unsupported;

#define PLUG_IN "loads Python into CK itself"

/* CK would act on these. Leaving such a step out silently would measure something else. */
static const Unsupported in_program[] = {
    {"use_preprocess_compilation_scripts", PLUG_IN,
     "put the variables that it sets in \"compile_vars\""},
    {"base_uoa", "runs in another program's folder",
     "name that program's files with $#ck_take_from_{CID}#$"},
    {"ck_to_env", "puts other entries' paths in variables",
     "set them in \"run_vars\" with $#ck_take_from_{CID}#$"},
    {"clean_dirs", "deletes folders anywhere", "do that in \"pre_process_cmd\""},
    {"remove_env_before_run", "unsets variables", "start \"run_cmd_main\" with env -u NAME"},
    {"required_device_access_type", "needs one of CK's device drivers", "run the program under CK"},
    {"apk", "installs an Android app", "run the program under CK"},
    {0},
};

static const Unsupported in_command[] = {
    {"add_dataset_file_to_env", "reads variables from a dataset", "give them with --env.NAME"},
    {0},
};

static const Unsupported in_run_time[] = {
    {"pre_process_via_ck", PLUG_IN,
     "prepare files in \"pre_process_cmd\", and set variables in \"run_vars\" or with --env.NAME"},
    {"post_process_via_ck", PLUG_IN,
     "have a \"post_process_cmd\" write the timer file, or take the figures with --extract"},
    {"program_output_uoa", "shares another program's reference outputs",
     "let this program keep its own"},
    {0},
};

static bool is_used(const cJSON *value)
{
    const char *text = cJSON_GetStringValue(value);
    return json_first(value) || cJSON_IsTrue(value) ||
           (!text_is_empty(text) && g_ascii_strcasecmp(text, "no") != 0);
}

static void check_keys(const cJSON *object, const Unsupported *keys, const char *place,
                       Problems *problems)
{
    for (; keys->key; keys++) {
        const cJSON *value = json_get(object, keys->key);
        const char *script = json_text(value, "script_name");
        g_autofree char *named = script ? g_strdup_printf(" (%s.py)", script) : g_strdup("");
        if (is_used(value))
            problems_add(
                problems,
                "%s: ckx does not support CK's \"%s\"%s, which %s; take the key out, and %s", place,
                keys->key, named, keys->what, keys->way_round);
    }
}

/* These are deleted or overwritten, so none may be the folder itself or lie outside it. */
static void check_inside(const char *relative, const char *place, Problems *problems)
{
    if (!text_is_empty(relative) &&
        (fs_leads_outside(relative) || !relative[strspn(relative, "./")]))
        problems_add(problems, "%s: \"%s\" is outside the working folder", place, relative);
}

static void check_sources(const Program *program, const char *path, Problems *problems)
{
    if (!*program->source_files && !program->use_compile_script)
        problems_add(problems,
                     "%s lists no \"source_files\"; if there is nothing to compile, set "
                     "\"no_compile\": \"yes\"",
                     path);
    WORDS_EACH (file, program->source_files) {
        g_autofree char *source = marks_real_path(program, file);
        /* A script may make its sources first. */
        if (source && !fs_is_file(source) && !program->use_compile_script)
            problems_add(problems, "the source file %s does not exist", source);
        g_free(marks_fill(program, file, MARKS_IN_TEXT, NULL, problems));
    }
}

void support_check_program(const Program *program, Problems *problems)
{
    g_autofree char *path = entry_meta_path(program->entry);

    check_keys(program->meta, in_program, path, problems);
    if (!program_is_compiled(program))
        return;
    check_sources(program, path, problems);
    check_inside(program->target_file, path, problems);
}

static void check_paths(const RunTime *run_time, const char *place, Problems *problems)
{
    const GStrv lists[] = {run_time->run_correctness_output_files, run_time->run_output_files,
                           run_time->run_delete_files, run_time->run_make_directories};

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        WORDS_EACH (path, lists[i])
            check_inside(path, place, problems);
    check_inside(run_time->fine_grain_timer_file, place, problems);
    check_inside(run_time->run_cmd_out1, place, problems);
    check_inside(run_time->run_cmd_out2, place, problems);
}

void support_check_run(const Program *program, const ProgramCommand *command, Problems *problems)
{
    const RunTime *run_time = &command->run_time;
    g_autofree char *path = entry_meta_path(program->entry);
    g_autofree char *outer = g_strconcat(path, ": run_cmds.", command->name, NULL),
                    *inner = g_strconcat(outer, ".run_time", NULL);

    check_keys(command->stated, in_command, outer, problems);
    check_keys(run_time->stated, in_run_time, inner, problems);
    check_paths(run_time, inner, problems);
    if (text_is_empty(run_time->run_cmd_main))
        problems_add(problems, "%s has no \"run_cmd_main\"", inner);
    if (text_equal(cJSON_GetStringValue(run_time->need_compute_device), "cuda"))
        problems_add(problems,
                     "%s: ckx chooses only OpenCL devices for \"need_compute_device\"; take the "
                     "key out, and give --env.CK_COMPUTE_DEVICE_ID",
                     inner);
}
