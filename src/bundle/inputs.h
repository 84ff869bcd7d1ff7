/* The files outside entries that a plan reads: those it includes, and those it only names. */
#pragma once

#include "bundle/contents.h"

/* Lets bundle_from_session tell the included files that a build made from those it touched. */
void bundle_note_before_builds(Session *session);

/* Adds the groups `included` and `named`. `meta` is the program's, if there is one. */
bool gather_inputs(const Gathering *gathering, const GPtrArray *variants, const cJSON *meta,
                   GError **err);
/* Whether a word of a command is a file of the system or of a run, rather than the user's. */
bool is_ambient_path(const char *path);
/* Whether the setting's value is read as a shell would read it. */
bool setting_is_shell_text(const char *key);
