/* The plain files that observed jobs touched, as they are now. */
#pragma once

#include <sys/stat.h>

#include "base/accesses.h"

typedef struct {
    char *path, *real; /* as it was reached, and with links resolved */
    int kinds;
    struct statx status;
} TouchedFile;

/* Sorted, and each with all that was done to it under any name. */
GPtrArray *touched_files(const Accesses *accesses);
bool file_status(const char *path, struct statx *status);
/* False where the file system does not tell. Moments are in real time. */
bool was_born_after(const struct statx *status, gint64 moment);
bool was_changed_after(const struct statx *status, gint64 moment);
/* By the builds or the runs since then, so that it is no input. */
bool file_was_made(const TouchedFile *file, gint64 moment);
