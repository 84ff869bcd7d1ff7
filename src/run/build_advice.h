/* The command to offer where builds get in each other's way. */
#pragma once

#include "run/built.h"

/* Sets the error to the problem and its way out. `path` is the file at fault, or NULL. */
bool refuse_build(const Built *built, const char *path, const char *problem, GError **err);
