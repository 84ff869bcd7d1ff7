/*
 * Pointing a replay's commands and scripts to where an environment now is. Each takes the moves as
 * {recorded prefix: present one}, with the longest first.
 */
#pragma once

#include "bundle/bundle.h"

/* As bundle_adapt_variants does for files. */
void prefixes_move_in_settings(const cJSON *moves, Variant *variant);
/* In a laid-out file, if it is a script. `rewritten` is as in Restoration. */
bool prefixes_move_in_script(const cJSON *moves, const char *path, cJSON *rewritten, GError **err);
/* Makes links under the folder that stands for /, so that relative paths lead there too. */
bool prefixes_link(const cJSON *moves, const char *root, GError **err);
