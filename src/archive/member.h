/* What an archive may hold. The same rules apply to writing and to reading one. */
#pragma once

#include "base/error.h"

#define ARCHIVE_MAX_BYTES ((guint64)16 << 30)
#define ARCHIVE_MAX_MEMBERS 2000000
#define MEMBER_MAX_NAME 1024
#define MEMBER_MAX_DEPTH 32

/* SHA-256 of every other member, as sha256sum writes it. CK takes it for a stray file. */
#define MANIFEST_NAME ".cm/ckx-sha256sums"

typedef struct {
    guint members;
    guint64 bytes;
} ArchiveSize;

/* Counts one more member, and fails past a limit. */
bool archive_size_add(ArchiveSize *size, guint64 bytes, GError **err);
/* Fails unless the name is plain text that stays inside the folder it is unpacked in. */
bool member_check_name(const char *name, GError **err);
/* Drafts, locks, version control and macOS's litter, none of which is ever shared. */
bool member_is_private(const char *name);

struct archive;
/* libarchive's last message, which can be missing. */
const char *archive_complaint(struct archive *archive);
