/* Whole folders: listing, copying, syncing and removing. */
#pragma once

#include "base/fs.h"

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
/* As fs_copy_tree, but links stay links, files keep their dates, and nothing is left out. */
bool fs_copy_exactly(const char *from, const char *to, GError **err);
/* The same with hard links where they can be made, so neither tree's files may be written to. */
bool fs_link_tree(const char *from, const char *to, GError **err);
bool fs_remove_tree(const char *path, GError **err);
/* The disk space that removing it would free. Links are not followed. */
guint64 fs_tree_bytes(const char *path);
/* Files and folders on the disk of `near`. */
bool fs_sync_all(const GPtrArray *paths, const char *near, GError **err);
bool fs_sync_tree(const char *path, GError **err);
/* As fs_rename, after syncing all that `draft` holds. */
bool fs_publish(const char *draft, const char *to, GError **err);
