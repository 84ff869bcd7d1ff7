/* A program entry's meta.json, checked, and the shell text that CK's keys stand for. */
#pragma once

#include "store/entry.h"

typedef struct {
    Entry *entry;
    const cJSON *meta;
    cJSON *sources;
} Program;

/* Takes the entry. */
Program *program_load(Entry *entry, GError **err);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* The member of run_cmds with this key; with none, the default or the only one. */
const cJSON *program_command(const Program *program, const char *key, GError **err);
/* compile_deps, run_deps and the command's own run_deps, as one object. */
cJSON *program_dependencies(const Program *program, const cJSON *command);
bool program_is_compiled(const Program *program);
char *program_binary_name(const Program *program);
/* Replaces CK's $#...#$ and $<<...>>$ marks. The result is shell text that runs in tmp/. */
char *program_substitute(const Program *program, const char *text, GError **err);
/* Only the $<<NAME>>$ marks, which become ${NAME}. */
char *substitute_variable_marks(const char *text);
