/* CK's point files (ckp-UID.*), derived from a recording so that CK's tools can read it. */
#pragma once

#include "record/journal.h"

#define POINT_FILE_KINDS WORDS("0001", "features", "features_flat", "flat")

char *point_file_name(const char *point, const char *kind);
/* The target holds the recording's rows, which give each run's final status. */
bool points_derive(const char *entry_dir, const char *recording_dir, const JournalTarget *target,
                   GError **err);
/* The same files in another folder, and not synced. */
bool points_derive_into(const char *dir, const char *entry_dir, const char *recording_dir,
                        const JournalTarget *target, GError **err);
