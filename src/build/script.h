/* The shell text that builds a program, from CK's keys. */
#pragma once

#include "build/program.h"

/* What the dependencies and the plan bring to a build. */
typedef struct {
    GStrv environment;
    GStrv trusted_environment; /* with the dependencies' variables only */
    const cJSON *variables;    /* those of `environment` that the entry and the plan set */
    const char *caller_dir;
    GStrv include_flags, link_flags;
    const cJSON *identities; /* changes whenever a dependency does */
    const char *flags, *lflags;
    bool speed, size, link_statically;
    const cJSON *compiler_vars;
} BuildInputs;

/* The list of what the linker read, which the script leaves beside the compiler's .d files. */
#define LINK_INPUTS "link.d"

char *script_write(const Program *program, const BuildInputs *inputs, GError **err);
/* Whether commands of the entry's own take part, which may read any variable and leave any file. */
bool script_is_custom(const Program *program);
/* The folder or file that a flag such as -Idir or @file names; NULL for any other flag. */
const char *path_in_flag(const char *flag);
