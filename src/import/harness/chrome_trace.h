/* A trace in Chrome's format, as PyTorch and ONNX Runtime write. Each operator is a case. */
#pragma once

#include "import/importer.h"

#define CHROME_TRACE_FORMAT "Chrome trace"

/* As a stream, so of any size. */
bool chrome_trace_read_file(Importer *importer, const char *path, GError **err);

/* For one that came through a pipe, or in another encoding. */
bool chrome_trace_recognise(const ImportInput *input);
bool chrome_trace_read(Importer *importer, const ImportInput *input, GError **err);
