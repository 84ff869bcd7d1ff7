/* Julia's BenchmarkTools: its saved JSON, and trials, groups and @btime as they are printed. */
#pragma once

#include "import/importer.h"

bool julia_recognise(const ImportInput *input);
bool julia_read(Importer *importer, const ImportInput *input, GError **err);
char *julia_find_in_output(const char *output, size_t length);
