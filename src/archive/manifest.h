/* Checks an archive's files against the list of SHA-256 sums that it carries. */
#pragma once

#include "base/error.h"

#define MANIFEST_MAX_BYTES (512 << 20)

typedef struct Manifest Manifest;

Manifest *manifest_parse(const char *text, GError **err);
void manifest_free(Manifest *manifest);
/* Fails unless the file is listed with this sum. */
bool manifest_check(Manifest *manifest, const char *name, const char *sha256, GError **err);
/* Fails if a listed file has not been checked. */
bool manifest_check_all_seen(const Manifest *manifest, GError **err);
