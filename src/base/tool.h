/* Running a program whose answer ckx waits for: a helper, git, or one of Slurm's commands. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *const *argv;
    const char *const *environment; /* NULL: ours */
    const char *dir;                /* NULL: ours */
    const char *if_absent;          /* begins the error if it cannot be started */
    const char *if_failed;          /* begins the error if it fails; may be NULL */
    bool keeps_stdin;
    bool keeps_stderr; /* otherwise what it says there is the error */
} Tool;

/* Its standard output, or NULL unless it exits 0. It gets SIGTERM if ckx ends first. */
char *tool_output(const Tool *tool, GError **err);
