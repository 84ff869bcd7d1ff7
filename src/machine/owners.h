/* Which installed package a file belongs to. Only files are read; nothing is started. */
#pragma once

#include "table/usage.h"

/* It remembers what it has read. */
typedef struct Owners Owners;

Owners *owners_new(void);
void owners_free(Owners *owners);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Owners, owners_free)

/* Paths are absolute, with links resolved. dpkg's lists are read once for all the new ones. */
void owners_look_up(Owners *owners, const GPtrArray *paths);
/* Of a path that was looked up; NULL if no package has it. Its role is not set. */
const Software *owners_package(const Owners *owners, const char *path);
/* Whether that file is no longer as its package installed it. */
bool owners_is_edited(const Owners *owners, const char *path);
/* The conda or virtual environment that the path lies in, whether or not a package has it. */
const SoftwareEnvironment *owners_environment(Owners *owners, const char *path);
