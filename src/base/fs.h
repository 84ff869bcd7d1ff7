/* Looking at, reading, syncing and locking files and folders: see docs/explanation/durability.md.
 */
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

#define DRAFT_PREFIX ".draft-"
#define DRAFT_HOST_DIGITS 8

const char *fs_last_part(const char *path);
/* Whether the last part of the path is the name of a draft. */
bool fs_is_draft(const char *path);
/* What lies in a draft is not synced as it is written, but all together by fs_publish. */
bool fs_is_in_draft(const char *path);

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

bool fs_make_dirs(const char *path, GError **err);
/* As fs_make_dirs, for folders that must survive a power cut. */
bool fs_make_lasting_dirs(const char *path, GError **err);
/* Renames, and syncs the new name. */
bool fs_rename(const char *from, const char *to, GError **err);
/* A file's bytes, or the names in a folder. */
bool fs_sync(const char *path, GError **err);
bool fs_sync_parent(const char *path, GError **err);

/* Locks a folder until the descriptor closes or the process dies; no lock file is left behind. */
Fd fs_lock(const char *dir, GError **err);
/* As fs_lock, but -1 at once if another process holds it. */
Fd fs_try_lock(const char *dir);
bool fs_is_locked(const char *dir);
