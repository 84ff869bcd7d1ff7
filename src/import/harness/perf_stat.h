/* The CSV of `perf stat -x,`: a line for each event. */
#pragma once

#include "import/importer.h"

bool perf_stat_recognise(const ImportInput *input);
bool perf_stat_read(Importer *importer, const ImportInput *input, GError **err);
char *perf_stat_find_in_output(const char *output, size_t length);
