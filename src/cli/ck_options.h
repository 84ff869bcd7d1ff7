/* The options of CK's compile, run and benchmark, so that its users can type ckx for ck. */
#pragma once

#include "cli/command.h"

extern const OptionGroup ck_build_options, ck_run_options, ck_spare_options;

bool is_ck_option(const char *name);
/* Turns CK's names for our options into ours, and drops those that change nothing. */
bool translate_ck_options(cJSON *options, GError **err);
