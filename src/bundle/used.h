/* The files that a recording's runs were seen to read, which join its bundle as they turn up. */
#pragma once

#include "bundle/bundle.h"

/* A bundle of their own gathers them. `sum` is "" for a file that was too large to hash. */
typedef struct {
    const char *name, *path, *sum;
    bool shareable; /* it is tracked, or is code that was run or compiled */
    bool needed;    /* a run read it, so the variant cannot be replayed without it */
} UsedFile;

/* *room is how many more bytes may be kept. */
void used_add(Bundle *more, const UsedFile *file, bool already_named, gint64 *room);
/* Adds them to the recording, all at once or not at all. */
bool used_store(const Bundle *more, const Entry *experiment, const char *recording_id,
                GError **err);
