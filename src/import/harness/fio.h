/* fio 2 and 3, as JSON or as printed. Each direction of a job is a case. */
#pragma once

#include "import/importer.h"

bool fio_recognise(const ImportInput *input);
bool fio_read(Importer *importer, const ImportInput *input, GError **err);
char *fio_find_in_output(const char *output, size_t length);
