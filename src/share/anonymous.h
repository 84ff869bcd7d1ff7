/* zip --anonymous. */
#pragma once

#include "share/zip_write.h"

/*
 * The same members with no host name, user name or home path, and with every hash that names a
 * changed file brought up to date. Changed files are written to `scratch`.
 */
ZipContents *anonymise(const ZipContents *contents, const char *scratch, GError **err);
