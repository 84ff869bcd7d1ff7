/* Writes the kept events as one Chrome trace, which Perfetto opens. */
#pragma once

#include <stdio.h>

#include "base/error.h"

bool chrome_write_timeline(const char *path, FILE *out, GError **err);
