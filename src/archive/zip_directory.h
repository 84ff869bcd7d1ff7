/* A look at a zip's table of contents, which libarchive reads whole and slowly. */
#pragma once

#include "base/fs.h"

/* Fails at once if it lists too many members. Damage is left for libarchive to name. */
bool zip_check_directory(Fd fd, GError **err);
