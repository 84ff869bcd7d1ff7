/* pyperf's JSON, in which each run is a process, and the means that it prints. */
#pragma once

#include "import/importer.h"

bool pyperf_recognise(const ImportInput *input);
bool pyperf_read(Importer *importer, const ImportInput *input, GError **err);
char *pyperf_find_in_output(const char *output, size_t length);
