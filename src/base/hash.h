/* SHA-256 digests in hex, and CK's 16-digit UIDs. */
#pragma once

#include "base/json.h"

#define UID_LENGTH 16
#define SHA256_DIGITS 64

char *hash_file(const char *path, GError **err);
char *hash_file_as(const char *path, GChecksumType type, GError **err);
/* Equal documents give equal digests, whatever the order of their keys. */
char *hash_json(const cJSON *node);
/* Whether every {path: stamp} still holds. */
bool stamps_hold(const cJSON *stamps);
void stamps_add(cJSON *stamps, const char *path);

char *uid_random(void);
char *uid_from_json(const cJSON *node);
/* CK takes any 16 hex digits or dots for a UID. */
bool is_uid(const char *name);
bool is_sha256(const char *text);
