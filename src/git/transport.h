/*
 * Talking to a remote. libgit2 reads folders and public servers. The user's own git does the rest,
 * because only it knows their SSH settings, keys and credential helpers.
 */
#pragma once

#include "git/clone.h"

/* A URL as git should keep it: a path is made absolute. NULL if it cannot be one. */
char *url_normal(const char *url, GError **err);
/* Without any password or token. */
char *url_for_display(const char *url);

/* Into an empty folder, with no files checked out. `branch` may be NULL. */
bool transport_clone(const char *url, const char *branch, const char *dir, GError **err);
/* Brings the branches at `url` in as those of the clone's remote. */
bool transport_fetch(const Clone *clone, const char *url, GError **err);
bool transport_push(const Clone *clone, GError **err);
/* Fills the submodules' folders, if there are any. Failure is only a warning. */
void transport_update_submodules(const Clone *clone);
