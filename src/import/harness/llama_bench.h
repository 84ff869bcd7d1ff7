/* llama.cpp's llama-bench, as JSON, JSON lines, CSV or Markdown. It ranks by tokens a second. */
#pragma once

#include "import/importer.h"

bool llama_bench_recognise(const ImportInput *input);
bool llama_bench_read(Importer *importer, const ImportInput *input, GError **err);
char *llama_bench_find_in_output(const char *output, size_t length);
