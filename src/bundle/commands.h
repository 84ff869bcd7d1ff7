/* What the text of a command tells of the files and programs that it needs. */
#pragma once

#include "base/error.h"

/* Whether the setting's value is read as a shell would read it. */
bool setting_is_shell_text(const char *key);
/* Whether a word of a command is a file of the system or of a run, rather than the user's. */
bool is_ambient_path(const char *path);
/* Whether it is in the bin/ of a conda or Python environment, for which the packages stand. */
bool is_environments_program(const char *path);
/* The bare names that a command line is sure to start, shell built-ins among them. */
GStrv started_programs(const char *command);
