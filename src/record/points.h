/* CK's point files (ckp-UID.*), derived from a recording so that CK's tools can read it. */
#pragma once

#include "record/journal.h"

/* The target holds the recording's rows, which give each run's final status. */
bool points_derive(const char *entry_dir, const char *recording_dir, const JournalTarget *target,
                   GError **err);
