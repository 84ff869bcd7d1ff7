/* Python's packages, from their .dist-info folders, and its virtual environments. */
#pragma once

#include "machine/installed.h"

/* The packages in one folder, such as site-packages or that of `pip install --target`. */
typedef struct PipSite PipSite;

/* The real paths of the folders that packages installed under this prefix go in. */
GPtrArray *pip_site_dirs(const char *prefix);

/*
 * `prefix` is that of the environment that has the folder, or NULL. `is_taken` says, of a METADATA
 * file, that another package manager brought it, and that package is then left out.
 */
PipSite *pip_site_read(const char *dir, const char *prefix,
                       bool (*is_taken)(const char *path, const void *data), const void *data);
void pip_site_free(PipSite *site);
/* NULL if no package has it. The first call reads the lists of files. */
const InstalledFile *pip_site_file(PipSite *site, const char *path);
/* Adds a PinnedPackage for each package to the list. */
void pip_site_pin(const PipSite *site, GPtrArray **pinned);

/* Without its packages. NULL if the folder is not a virtual environment. */
SoftwareEnvironment *pip_read_virtual_environment(const char *prefix);
