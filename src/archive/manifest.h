/* Checks an archive's files against the list of SHA-256 sums that it carries. */
#pragma once

#include "base/error.h"

#define MANIFEST_MAX_BYTES (512 << 20)

/* From the names not yet checked to their sums; a tree, which no choice of names can slow down. */
typedef GTree Manifest;

Manifest *manifest_parse(const char *text, GError **err);
/* Fails unless the file is listed with this sum. */
bool manifest_check(Manifest *manifest, const char *name, const char *sha256, GError **err);
/* Fails if a listed file has not been checked. */
bool manifest_check_all_seen(Manifest *manifest, GError **err);
