/* Writes a zip whose bytes depend only on its members' names, contents and execute bits. */
#pragma once

#include "archive/member.h"

typedef struct ZipContents ZipContents;

ZipContents *zip_contents_new(void);
void zip_contents_free(ZipContents *contents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipContents, zip_contents_free)

/* A later member replaces an earlier one of the same name. */
void zip_contents_add_file(ZipContents *contents, const char *name, const char *path);
void zip_contents_add_text(ZipContents *contents, const char *name, const char *text);

typedef struct {
    const char *data; /* if NULL, it is at `offset` in the file `path` */
    const char *path;
    guint64 offset, length;
    const char *sha256; /* may be NULL */
} NewContent;

/* The member keeps its execute bit, and has no path or text any more. */
void zip_contents_change(ZipContents *contents, const char *name, const NewContent *content);
void zip_contents_remove(ZipContents *contents, const char *name);
/* False if that replaces another member. */
bool zip_contents_rename(ZipContents *contents, const char *from, const char *to);

/* Sorted, and ending with NULL. Only the vector is the caller's to free. */
const char **zip_contents_names(const ZipContents *contents);
/* One of these two is NULL, as the member was added. */
const char *zip_contents_path(const ZipContents *contents, const char *name);
const char *zip_contents_text(const ZipContents *contents, const char *name);

bool zip_contents_is_large(const ZipContents *contents, const char *name);
/* Whether two members that are files have the same bytes and execute bit. */
bool zip_contents_are_twins(const ZipContents *contents, const char *one, const char *other);

/* Adds the manifest. The archive appears whole or not at all. */
bool zip_write(const ZipContents *contents, const char *path, ArchiveSize *size, GError **err);
