/* The table that Google Benchmark prints by default. Its counters are rounded, and are left out. */
#pragma once

#include "import/importer.h"

bool gbench_console_recognise(const ImportInput *input);
bool gbench_console_read(Importer *importer, const ImportInput *input, GError **err);
char *gbench_console_find_in_output(const char *output, size_t length);
