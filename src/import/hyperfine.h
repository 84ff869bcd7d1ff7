/*
 * hyperfine's --export-json. In version 1, only `times` is a figure for each run: user and system
 * are means, and memory_usage_byte is a running maximum over all earlier commands.
 */
#pragma once

#include "import/importer.h"

bool hyperfine_recognise(const ImportInput *input);
bool hyperfine_read(Importer *importer, const ImportInput *input, GError **err);
char *hyperfine_find_in_output(const char *output, size_t length);
