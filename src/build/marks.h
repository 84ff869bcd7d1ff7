/* CK's substitutions: $#name#$ for something that CK knows, and $<<NAME>>$ for a variable. */
#pragma once

#include "base/problems.h"
#include "build/program.h"

/* How the problem ends, if the mark is a dataset's. */
#define MARKS_NO_DATASET ", since no dataset gives it a value"

typedef enum { MARKS_IN_SHELL, MARKS_IN_TEXT } MarkContext;

/*
 * Replaces them all, with paths that start from the working folder. `extra` is {name: shell text},
 * or NULL. A mark that has no value stays, and is added to the problems.
 */
char *marks_fill(const Program *program, const char *text, MarkContext context, const cJSON *extra,
                 Problems *problems);
/* Copies text up to the next $#mark#$, and returns that mark; at the end, NULL. */
char *marks_next(const char **text, GString *out);
/* The real place of one of source_files or include_dirs; NULL if a variable or a missing entry
 * hides it. */
char *marks_real_path(const Program *program, const char *path);
/* Turns $<<NAME>>$ into the shell's ${NAME}. */
void marks_spell_variables(GString *text);
