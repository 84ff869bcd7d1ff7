/* Conda's match specs, as a plan or a package gives them. */
#pragma once

#include "base/error.h"

/* Whether it can only be read as the name of a package or a channel, or as a version or a build. */
bool conda_is_plain(const char *word);
/* Splits at spaces. Fails on anything that micromamba could take for an option, a file or a URL. */
GStrv conda_specs_read(const char *text, GError **err);
