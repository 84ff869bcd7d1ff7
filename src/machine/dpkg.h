/* Debian's packages, from the files of dpkg's database in $DPKG_ADMINDIR or its usual place. */
#pragma once

#include "machine/installed.h"

typedef struct Dpkg Dpkg;

Dpkg *dpkg_new(void);
void dpkg_free(Dpkg *dpkg);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dpkg, dpkg_free)

/* One pass over the lists, which ends once each of these real paths has its package. */
void dpkg_look_up(Dpkg *dpkg, const GPtrArray *paths);
/* Of a path that was looked up, or NULL. */
const InstalledFile *dpkg_file(const Dpkg *dpkg, const char *path);
