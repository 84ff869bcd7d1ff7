/* Files and folders. A write becomes visible only through a final rename: docs/durability.md. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"

#define fs_join(...) g_build_filename(__VA_ARGS__, NULL)

/* A descriptor that closes at the end of its scope: g_auto(Fd) fd = -1. */
typedef int Fd;
void fd_close(Fd fd);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Fd, fd_close, -1)
Fd fd_steal(Fd *fd);
bool fd_is_unlinked(Fd fd);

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

/* Whether the last part of the path is the name of a draft. */
bool fs_is_draft(const char *path);
/* What lies in a draft is not synced as it is written, but all together by fs_publish. */
bool fs_is_in_draft(const char *path);
/* As fs_claim, for a draft whose maker has gone. */
Fd fs_claim_leftover(const char *path);

typedef enum {
    FS_DERIVED, /* can be made again, so it need not survive a power cut */
    FS_DURABLE,
} FsDurability;

bool fs_exists(const char *path);
/* As fs_exists, but a link that leads nowhere counts. */
bool fs_is_present(const char *path);
bool fs_is_dir(const char *path);
bool fs_is_file(const char *path);
bool fs_is_program(const char *path);
/* Whether it is an ELF file or a static library. */
bool fs_is_compiled(const char *path);
/* Whether the path is absolute, or has ".." as one of its parts. */
bool fs_leads_outside(const char *path);
/* -1 if there is no such file. */
off_t fs_size(const char *path);
/* The path with links resolved, or NULL. */
char *fs_real_path(const char *path);

/* The whole file, with a NUL after it. A file over the limit is refused before it is read. */
char *fs_read(const char *path, size_t limit, size_t *length, GError **err);
/* The first line, trimmed; NULL if the file cannot be read. */
char *fs_read_line(const char *path);
/* At most the last `bytes` bytes; empty if the file cannot be read. */
GString *fs_read_tail(const char *path, size_t bytes);
char *fs_last_lines(const char *path, int count);
/* For a file that is read line by line. One that is smaller than the limit is not opened. */
bool fs_check_line_lengths(const char *path, size_t limit, GError **err);

bool fs_write_all(Fd fd, const void *data, size_t length);
bool fs_write(const char *path, const char *data, size_t length, FsDurability durability,
              GError **err);
bool fs_write_text(const char *dir, const char *name, const char *text, GError **err);
/* As fs_write, with the bytes coming from `fill`, which leaves what it is given open. */
typedef bool FdFiller(Fd fd, void *data, GError **err);
typedef bool StreamFiller(FILE *out, void *data, GError **err);
bool fs_write_from(const char *path, FdFiller *fill, void *data, FsDurability durability,
                   GError **err);
bool fs_write_stream(const char *path, StreamFiller *fill, void *data, GError **err);

bool fs_make_dirs(const char *path, GError **err);
/* As fs_make_dirs, for folders that must survive a power cut. */
bool fs_make_lasting_dirs(const char *path, GError **err);
/* Renames, and syncs the new name. */
bool fs_rename(const char *from, const char *to, GError **err);
/* As fs_rename, after syncing all that `draft` holds. */
bool fs_publish(const char *draft, const char *to, GError **err);
/* A file's bytes, or the names in a folder. */
bool fs_sync(const char *path, GError **err);
bool fs_sync_parent(const char *path, GError **err);
/* Files and folders on the disk of `near`. */
bool fs_sync_all(const GPtrArray *paths, const char *near, GError **err);
bool fs_sync_tree(const char *path, GError **err);

/* The names in a folder, sorted; none if it cannot be read. */
GPtrArray *fs_list(const char *dir);
/* Every regular file under a folder, drafts apart, as sorted relative paths. Follows links. */
GPtrArray *fs_list_files(const char *dir, bool (*skip)(const char *relative), GError **err);
/* The same, and calls `left_out` with the path of each broken link and special file. */
GPtrArray *fs_list_files_noting(const char *dir, bool (*skip)(const char *relative),
                                void (*left_out)(const char *path), GError **err);
bool fs_copy_file(const char *from, const char *to, GError **err);
bool fs_copy_files(const char *from, const GPtrArray *files, const char *to, GError **err);
bool fs_copy_tree(const char *from, const char *to, GError **err);
/* As fs_copy_tree, but links stay links and nothing is left out, as a move needs. */
bool fs_copy_exactly(const char *from, const char *to, GError **err);
bool fs_remove_tree(const char *path, GError **err);
/* As fs_remove_tree, but nobody ever finds a part of it under its name. Needs no free space. */
bool fs_discard(const char *path, GError **err);
/* The disk space that removing it would free. Links are not followed. */
guint64 fs_tree_bytes(const char *path);

/* Locks a folder until the descriptor closes or the process dies; no lock file is left behind. */
Fd fs_lock(const char *dir, GError **err);
/* As fs_lock, but -1 at once if another process holds it. */
Fd fs_try_lock(const char *dir);
bool fs_is_locked(const char *dir);
/* Makes a folder if need be and marks it as in use, by any number of processes, until closed. */
Fd fs_hold(const char *dir, GError **err);
/* Locks a file or folder that nobody has locked or holds, so that it can be removed; else -1. */
Fd fs_claim(const char *path);
