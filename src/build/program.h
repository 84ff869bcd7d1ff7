/* A program entry's meta.json, and what follows from it alone. */
#pragma once

#include "store/entry.h"

/* CK's variable for how often a program repeats its work within one process. */
#define REPEAT_VARIABLE "CT_REPEAT_MAIN"

typedef struct {
    Entry *entry;
    const cJSON *meta;
    cJSON *sources;
    GPtrArray *borrowed; /* of Borrowed */
} Program;

/* Takes the entry. Only the types of its keys are checked here: see support.h. */
Program *program_load(Entry *entry, GError **err);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* The member of run_cmds with this key; with none, the default or the only one. */
const cJSON *program_command(const Program *program, const char *key, GError **err);
/* compile_deps, or else its older name, deps. */
const cJSON *meta_compile_dependencies(const cJSON *meta);
/* Those, run_deps and the command's own run_deps, as one object. */
cJSON *program_dependencies(const Program *program, const cJSON *command);
/* The variable that names its compiler. */
const char *program_compiler_variable(const Program *program);
bool program_is_compiled(const Program *program);
/* The entry's own shell text under compile_cmds or link_cmds; NULL if it has none. */
const char *program_build_command(const Program *program, const char *key);
/* Whether one command of the entry's own does the whole build. */
bool program_has_build_script(const Program *program);
/* Empty if the build makes no one file. */
char *program_binary_name(const Program *program);
/* Where it is built and run, given the folder of a copy of its entry. */
char *program_work_dir(const Program *program, const char *copy);
/* The way from there to the copy: "../" or "./". */
const char *program_way_to_entry(const Program *program);

/* A command's shell steps of one kind, "pre" or "post". Never NULL. */
GStrv command_steps(const cJSON *command, const char *kind);
/* The tags of the dataset that a command takes. Never NULL. */
GStrv command_dataset_tags(const cJSON *command);
/* The files that must be as they were in the first run. Never NULL. */
GStrv command_checked_outputs(const Program *program, const cJSON *command);
