/* A program entry's meta.json. Members have CK's names, and lists of words are never NULL. */
#pragma once

#include "build/requirement.h"
#include "store/entry.h"

/* CK's variable for how often a program repeats its work within one process. */
#define REPEAT_VARIABLE "CT_REPEAT_MAIN"

typedef struct {
    const char *run_cmd_main, *run_cmd_out1, *run_cmd_out2, *fine_grain_timer_file;
    const char *pre_process_cmd, *post_process_cmd;
    GStrv pre_process_cmds, post_process_cmds; /* every step: the single one is the last */
    GStrv run_output_files, run_delete_files, run_make_directories, run_correctness_vars;
    GStrv run_correctness_output_files; /* the program's, if it names none */
    bool output_invariant_of_repeat;
    const cJSON *run_set_env2, *need_compute_device;
    const cJSON *stated;
} RunTime;

typedef struct {
    const char *name;
    RunTime run_time;
    GStrv dataset_tags;
    bool ignore_return_code;
    const cJSON *run_vars, *run_deps, *update_deps;
    const cJSON *stated;
} ProgramCommand;

typedef struct {
    Entry *entry;
    const cJSON *meta;
    cJSON *sources;
    GPtrArray *borrowed; /* of Borrowed */
    OsLimits os;
    GStrv tags;

    bool no_compile, use_compile_script, no_target_file, skip_bin_ext, process_in_tmp;
    bool skip_compiler_vars, skip_local_include, skip_add_prefix_for_target_file;
    GStrv source_files, include_dirs, compiler_add_include_as_env_from_deps, linker_add_lib_as_env;
    const char *compiler_env, *linker_env; /* the variables that name them; never empty */
    const char *main_language, *target_file;
    const char *compiler_flags_as_env, *extra_ld_vars_first, *extra_ld_vars;
    const cJSON *build_compiler_vars, *compile_vars, *extra_env_for_compilation;
    const cJSON *compile_deps, *deps; /* the first is the second, its older name, if it is empty */
    const cJSON *compile_cmds, *link_cmds;
    const char *compile_cmd, *link_cmd; /* of those, the shell text for Linux; or NULL */
    char *binary;                       /* its name; empty if the build makes no one file */

    GPtrArray *commands; /* of ProgramCommand, not yet checked */
    const char *default_cmd_key;
    GStrv path_vars, run_correctness_output_files;
    const cJSON *run_vars, *run_deps, *summary_metrics;
} Program;

/* Takes the entry. Only the types of its keys are checked here: see support.h. */
Program *program_load(Entry *entry, GError **err);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* The command of this name, checked; with no name, the default or the only one. */
const ProgramCommand *program_choose_command(const Program *program, const char *name,
                                             GError **err);
/* All that it needs on this machine, with the command if one is given, as requirements_read. */
GPtrArray *program_requirements(const Program *program, const ProgramCommand *command);
/* Whether the dependency of this name takes part in the link. */
bool program_links_with(const Program *program, const char *dependency);
bool program_is_compiled(const Program *program);
/* Where it is built and run, given the folder of a copy of its entry. */
char *program_work_dir(const Program *program, const char *copy);
/* The way from there to the copy: "../" or "./". */
const char *program_way_to_entry(const Program *program);
