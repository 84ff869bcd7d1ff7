/* Google Benchmark's JSON: a row that is no aggregate is one repetition. */
#pragma once

#include "import/importer.h"

bool gbench_recognise(const ImportInput *input);
bool gbench_read(Importer *importer, const ImportInput *input, GError **err);
char *gbench_find_in_output(const char *output, size_t length);
