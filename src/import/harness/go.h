/* What `go test -bench` prints: each result line is one value. */
#pragma once

#include "import/importer.h"

bool go_recognise(const ImportInput *input);
bool go_read(Importer *importer, const ImportInput *input, GError **err);
char *go_find_in_output(const char *output, size_t length);
