/* Follows a shell's quoting far enough to put a value into a command as text. */
#pragma once

#include "base/error.h"

#define SHELL_NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* Quoted only where a shell would otherwise change it. */
char *shell_quote(const char *word);
/* The same for a command that a message suggests. The text is never freed. */
const char *shell_quoted(const char *word);
char *shell_join(const char *const *words);

typedef enum { SHELL_UNQUOTED, SHELL_SINGLE_QUOTED, SHELL_DOUBLE_QUOTED } ShellContext;

/* Which quotes are open at the end of this text. */
ShellContext shell_context(const char *text);
/*
 * Visits the text a step at a time: a character, an escape, a comment or a here-document. `before`
 * and `after` are the quotes that are open on either side of it.
 */
typedef void ShellStepVisitor(const char *step, size_t length, ShellContext before,
                              ShellContext after, void *data);
void shell_each_step(const char *text, ShellStepVisitor *visit, void *data);
/* Whether anything but words and quotes is in it. */
bool shell_has_syntax(const char *text);
/*
 * Appends a value so that the shell reads it as text, whatever quotes are open. Where quoting alone
 * cannot ensure that, an assignment is put before the command and the variable is appended.
 */
void shell_append_text(GString *command, const char *value);
