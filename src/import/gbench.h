/* Google Benchmark's JSON: a row that is no aggregate is one repetition. */
#pragma once

#include "import/importer.h"

bool gbench_recognise(const ImportInput *input);
bool gbench_read(Importer *importer, const ImportInput *input, GError **err);
char *gbench_find_in_output(const char *output, size_t length);
/* BM_Sum/1024/repeats:3 is the benchmark BM_Sum with the args 1024. */
cJSON *gbench_factors(const char *name);
