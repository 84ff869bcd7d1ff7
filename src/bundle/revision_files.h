/* Revisions into a bundle, and out of one. */
#pragma once

#include "bundle/gathering.h"

/*
 * The answer's `objects` are where ckx-git finds the revisions' files. They are looked for in the
 * bundle, if there is one, and in the projects around `dir`, the current folder and the bundle's
 * first one.
 */
RevisionAnswer *revisions_locate(const Revisions *revisions, const Bundle *bundle, const char *dir,
                                 const char *unpack_to, GError **err);
/* A path from the project's top, as it is reached from the caller's folder. */
char *revisions_name_from_caller(const Revisions *revisions, const char *path);

/*
 * Adds the revisions' files, and `git`: the commit of the program's entry or else of the caller's
 * folder. A bundle that is to be sent away takes files of any size.
 */
bool revisions_gather(const Gathering *gathering, const Entry *program, GError **err);
