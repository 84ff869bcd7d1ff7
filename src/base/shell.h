/* Command lines as text. */
#pragma once

#include "base/error.h"

#define SHELL_NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* Quoted only where a shell would otherwise change it. */
char *shell_quote(const char *word);
/* The same for a command that a message suggests. The text is never freed. */
const char *shell_quoted(const char *word);
char *shell_join(const char *const *words);

/* The words of a command that needs no shell; NULL for one that does. */
GStrv shell_plain_words(const char *command);
bool shell_is_needed(const char *command);
/* The command as an argument vector: its own words if possible, else through `shell -c`. */
GStrv shell_command_argv(const char *command, const char *shell);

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

/* Looks a program up as execvp would, given PATH and the working folder. NULL if there is none. */
char *shell_find_program(const char *name, const char *search_path, const char *dir);
bool is_variable_name(const char *name);
/* The variables that a command may read: after a dollar, or bare in $((...)). */
GStrv shell_variables_named(const char *command);
/* Replaces $NAME and ${NAME} from an environment. */
char *shell_expand_variables(const char *text, GStrv environment);
