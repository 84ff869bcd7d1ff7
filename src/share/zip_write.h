/* Writes a zip whose bytes depend only on its members' names, contents and execute bits. */
#pragma once

#include "share/member.h"

typedef struct ZipContents ZipContents;

ZipContents *zip_contents_new(void);
void zip_contents_free(ZipContents *contents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipContents, zip_contents_free)

/* A later member replaces an earlier one of the same name. */
void zip_contents_add_file(ZipContents *contents, const char *name, const char *path);
void zip_contents_add_text(ZipContents *contents, const char *name, const char *text);

/* Sorted, and ending with NULL. Only the vector is the caller's to free. */
const char **zip_contents_names(const ZipContents *contents);
/* One of these two is NULL, as the member was added. */
const char *zip_contents_path(const ZipContents *contents, const char *name);
const char *zip_contents_text(const ZipContents *contents, const char *name);

/* Adds the manifest. The archive appears whole or not at all. */
bool zip_write(const ZipContents *contents, const char *path, ArchiveSize *size, GError **err);
