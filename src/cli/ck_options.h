/* The options of CK's compile, run and benchmark, so that its users can type ckx for ck. */
#pragma once

#include "cli/command.h"

typedef struct {
    bool overwrite_reference_output;
} CkRunArgs;

extern const OptionGroup ck_build_options, ck_run_options, ck_spare_options;
/* For a command that has no --keep=GLOB. */
extern const OptionGroup ck_keep_option;

bool is_ck_option(const char *name);
/* What does the job of CK's "ACTION" or "ACTION MODULE", or of its option; NULL if unknown. */
const char *instead_of_ck_action(const char *name);
const char *instead_of_ck_option(const char *name);
