/* What BenchmarkTools prints. A trial gives its mean; a group and @btime give only the minimum. */
#pragma once

#include "import/importer.h"

bool julia_printed_recognise(const ImportInput *input);
bool julia_printed_read(Importer *importer, const ImportInput *input, GError **err);
