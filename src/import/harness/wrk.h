/* What wrk and wrk2 print. */
#pragma once

#include "import/importer.h"

bool wrk_recognise(const ImportInput *input);
bool wrk_read(Importer *importer, const ImportInput *input, GError **err);
char *wrk_find_in_output(const char *output, size_t length);
