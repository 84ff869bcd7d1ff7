/* Where ckx keeps things, and where its own parts are. */
#pragma once

#include "base/error.h"

/* Under $CKX_HOME, or else the XDG data and cache folders. */
char *path_in_home(const char *relative);
char *path_in_cache(const char *relative);
/* From now on the cache is this node's own, since locks on NFS folders do not reach other nodes. */
void path_use_cache_of_node(const char *node);
char *path_of_helper(const char *name);
char *path_of_default_repo(void);
