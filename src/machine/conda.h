/* The packages of a conda environment, from its folder conda-meta. */
#pragma once

#include "machine/installed.h"

typedef struct Conda Conda;

bool conda_is_prefix(const char *dir);
/* Also adds a PinnedPackage for each package to the list. */
Conda *conda_read(const char *prefix, GPtrArray **pinned);
void conda_free(Conda *conda);

/* NULL if no package has it, or there is no environment. */
const InstalledFile *conda_file(const Conda *conda, const char *path);
/* The name alone, from a channel's name or address. NULL if it has none that is safe to share. */
char *conda_channel_name(const char *channel, const char *subdir);
