/* The options of CK's compile, run and benchmark, so that its users can type ckx for ck. */
#pragma once

#include "cli/command.h"

extern const OptionGroup ck_build_options, ck_run_options, ck_spare_options;

bool is_ck_option(const char *name);
/* What does the job of an action or a program's option that only CK has; NULL for any other. */
const char *instead_of_ck_action(const char *name);
const char *instead_of_ck_option(const char *name);
/* Turns CK's names for our options into ours, and drops those that change nothing. */
bool translate_ck_options(cJSON *options, GError **err);
