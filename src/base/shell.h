/* Command lines as text. */
#pragma once

#include "base/shell_syntax.h"

/* The words of a command that needs no shell; NULL for one that does. */
GStrv shell_plain_words(const char *command);
bool shell_is_needed(const char *command);
/* The command as an argument vector: its own words if possible, else through `shell -c`. */
GStrv shell_command_argv(const char *command, const char *shell);

/* Looks a program up as execvp would, given PATH and the working folder. NULL if there is none. */
char *shell_find_program(const char *name, const char *search_path, const char *dir);
bool is_variable_name(const char *name);
/* The variables that a command may read: after a dollar, or bare in $((...)). */
GStrv shell_variables_named(const char *command);
/* Replaces $NAME and ${NAME} from an environment. */
char *shell_expand_variables(const char *text, GStrv environment);
