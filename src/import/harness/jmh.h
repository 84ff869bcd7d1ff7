/* JMH's JSON, in which each fork is a process, its CSV and its printed table. */
#pragma once

#include "import/importer.h"

bool jmh_recognise(const ImportInput *input);
bool jmh_read(Importer *importer, const ImportInput *input, GError **err);
char *jmh_find_in_output(const char *output, size_t length);
