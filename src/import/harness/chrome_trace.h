/* A trace in Chrome's format, as PyTorch and ONNX Runtime write. Each operator is a case. */
#pragma once

#include "import/importer.h"

bool chrome_trace_recognise(const ImportInput *input);
bool chrome_trace_read(Importer *importer, const ImportInput *input, GError **err);
