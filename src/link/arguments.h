/* The linker's command line, as GNU ld and lld read it. */
#pragma once

#include "base/error.h"

/*
 * With response files expanded, -L and -l joined to their values, and without the options that
 * write other files. The output's path is taken out too, and given apart.
 */
GStrv link_arguments(const char *const *given, char **output);
/* The part of an argument that may name a file: all of it, or what follows -T or an option's =. */
const char *path_in_argument(const char *argument);
/* The option by which the link places its code for itself; or NULL. */
const char *ordering_option(GStrv arguments);
/* Such a file is there to stay, so it needs no copy. */
bool is_system_path(const char *path);
