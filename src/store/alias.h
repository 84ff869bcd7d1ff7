/* CK's alias files: DIR/.cm/alias-a-NAME holds a UID, and DIR/.cm/alias-u-UID a name. */
#pragma once

#include "base/error.h"

/* `kind` is 'a' or 'u'. */
char *alias_path(const char *dir, char kind, const char *name);
char *alias_to_uid(const char *dir, const char *alias);
/* The name of the folder in dir that has this UID, or NULL. */
char *alias_folder_of(const char *dir, const char *uid);
bool alias_write(const char *dir, const char *alias, const char *uid, GError **err);
/* The first of the pair alone, for a UID that another folder still has. */
bool alias_write_name(const char *dir, const char *alias, const char *uid, GError **err);
void alias_remove(const char *dir, const char *alias, const char *uid);
