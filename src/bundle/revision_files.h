/* Revisions into a bundle, and out of one. */
#pragma once

#include "bundle/bundle.h"

/*
 * {objects}: where ckx-git finds the files of a plan's revisions. They are looked for in the
 * bundle, if there is one, and in the projects around `dir`, the current folder and the bundle's
 * first one.
 */
cJSON *revisions_locate(const cJSON *document, const Bundle *bundle, const char *dir,
                        const char *unpack_to, GError **err);
/* A path from the project's top, as it is reached from the caller's folder. */
char *revisions_name_from_caller(const cJSON *document, const char *path);

/*
 * Adds the revisions' files, and `git`: the commit of the program's entry or else of the caller's
 * folder. A bundle with no `objects` is for another machine, and takes files of any size.
 */
bool revisions_gather(Bundle *bundle, const cJSON *objects, const Entry *program, GError **err);
