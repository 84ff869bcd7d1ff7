/*
 * An older record may keep keys and .env files that came with a folder, an entry or a revision.
 * This works out the record as it would be made today, where they are only named.
 */
#pragma once

#include "base/json.h"
#include "redact/file_set.h"

typedef struct PrivateFiles PrivateFiles;

/* `left_out` gains a label for each file that goes. */
PrivateFiles *private_files_new(const FileSet *files, GPtrArray *left_out);
void private_files_free(PrivateFiles *all);

/* For each header, which it changes if need be; and then once. */
bool private_files_take_header(PrivateFiles *all, const char *name, cJSON *header, GError **err);
bool private_files_finish(PrivateFiles *all, GError **err);

/* Afterwards: the content of a file that is changed or new, or NULL. */
GBytes *private_files_content(const PrivateFiles *all, const char *name);
bool private_files_drops(const PrivateFiles *all, const char *name);
/* The names of the new files. */
const GPtrArray *private_files_additions(const PrivateFiles *all);

/* Each {name: SHA-256} that a header has, under its group's name. */
GPtrArray *header_file_groups(const cJSON *header);
