/*
 * Which records may be replayed without a question: those made here, and those that were present
 * when the user said --trust. The marks are hashes of what would run, kept outside every repo, so
 * no archive, copy or pull can bring one, and a record that is changed loses its own.
 */
#pragma once

#include "store/entry.h"

/* `dir` is a recording's folder. */
bool origin_accept_recording(const char *dir, GError **err);
/* Every recording of the entry, and the points that CK wrote. */
void origin_accept_entry(const Entry *experiment);
/* Every experiment that the repo holds now. */
void origin_accept_repo(const Store *store, const char *name);
/* With no `dir`, this is asked of the entry's CK points. */
bool origin_is_accepted(const Entry *experiment, const char *dir);
/* For an inputs file that this ckx adds to a recording. */
bool origin_accept_file(const char *path, GError **err);
