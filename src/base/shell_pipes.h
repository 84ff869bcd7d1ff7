/* The stages of a command's pipelines. */
#pragma once

#include "base/error.h"

/* Offsets into the command: of its first character, and of the bar after it. */
typedef struct {
    guint start, end;
} PipeStage;

/*
 * Every stage that feeds another, at any depth, in the order of their ends. Those that may fail are
 * left out: in the condition of `if` or `while`, and before `|| true`.
 */
GArray *shell_pipe_stages(const char *command);
