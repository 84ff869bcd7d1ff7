/*
 * Writing by way of drafts, and telling one that is in use from one that a killed process left.
 *
 * Its user marks it with a read lock of fcntl's, which dies with the process. That kind is apart
 * from flock, so a draft can still be given to fs_lock. Marks are set and looked for under flock.
 */
#pragma once

#include "base/fs_tree.h"

/*
 * A hidden folder, a draft, that is removed at the end of its scope unless it has been renamed. If
 * the process is killed, the next draft in that place clears it away, and so does `ckx gc`.
 */
typedef char Scratch;
void scratch_free(Scratch *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)
Scratch *scratch_new(const char *parent, GError **err);
/* Nothing removes the folder for as long as the file `anchor` exists. */
bool scratch_pin(const Scratch *path, const char *anchor, GError **err);

/* As fs_claim, for a draft whose maker has gone. */
Fd fs_claim_leftover(const char *path);
/* Makes a folder if need be and marks it as in use, by any number of processes, until closed. */
Fd fs_hold(const char *dir, GError **err);
/* Locks a file or folder that nobody has locked or holds, so that it can be removed; else -1. */
Fd fs_claim(const char *path);
/* As fs_remove_tree, but nobody ever finds a part of it under its name. Needs no free space. */
bool fs_discard(const char *path, GError **err);

typedef enum {
    FS_DERIVED, /* can be made again, so it need not survive a power cut */
    FS_DURABLE,
} FsDurability;

bool fs_write(const char *path, const char *data, size_t length, FsDurability durability,
              GError **err);
bool fs_write_text(const char *dir, const char *name, const char *text, GError **err);
/* As fs_write, with the bytes coming from `fill`, which leaves what it is given open. */
typedef bool FdFiller(Fd fd, void *data, GError **err);
typedef bool StreamFiller(FILE *out, void *data, GError **err);
bool fs_write_from(const char *path, FdFiller *fill, void *data, FsDurability durability,
                   GError **err);
bool fs_write_stream(const char *path, StreamFiller *fill, void *data, GError **err);
