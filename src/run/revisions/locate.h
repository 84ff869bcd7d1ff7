#pragma once

#include "run/replay/bundle.h"

/*
 * {objects}: where ckx-git finds the files of a plan's revisions. They are looked for in the
 * bundle, if there is one, and in the projects around `dir`, the current folder and the bundle's
 * first one.
 */
cJSON *revisions_locate(const cJSON *document, const Bundle *bundle, const char *dir,
                        const char *unpack_to, GError **err);
