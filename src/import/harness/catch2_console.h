/* Catch2's console reporter, with or without --benchmark-no-analysis. */
#pragma once

#include "import/importer.h"

bool catch2_console_recognise(const ImportInput *input);
bool catch2_console_read(Importer *importer, const ImportInput *input, GError **err);
char *catch2_console_find_in_output(const char *output, size_t length);
