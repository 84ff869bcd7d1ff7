/* pytest-benchmark's JSON, and the table that it prints. */
#pragma once

#include "import/importer.h"

bool pytest_recognise(const ImportInput *input);
bool pytest_read(Importer *importer, const ImportInput *input, GError **err);
char *pytest_find_in_output(const char *output, size_t length);
