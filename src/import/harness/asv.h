/* A result file of airspeed velocity, of either version. */
#pragma once

#include "import/importer.h"

bool asv_recognise(const ImportInput *input);
bool asv_read(Importer *importer, const ImportInput *input, GError **err);
char *asv_find_in_output(const char *output, size_t length);
