/* Unpacks a zip of a CK repo, checking every name, size and checksum. */
#pragma once

#include "archive/member.h"

typedef struct {
    ArchiveSize size;  /* of what was written */
    bool had_manifest; /* so SHA-256 was checked as well as CRC-32 */
} Unpacked;

/*
 * `dir` must be new and empty, and is to be thrown away on failure. It becomes the repo's root,
 * whatever folder the archive keeps that in. Only plain files and folders are made, and it is for
 * the caller to sync them.
 */
bool zip_unpack(const char *path, const char *dir, Unpacked *unpacked, GError **err);
