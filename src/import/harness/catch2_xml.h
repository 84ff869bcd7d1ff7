/* Catch2's XML reporter. Only a benchmark's mean is a result. */
#pragma once

#include "import/importer.h"

bool catch2_xml_recognise(const ImportInput *input);
bool catch2_xml_read(Importer *importer, const ImportInput *input, GError **err);
char *catch2_xml_find_in_output(const char *output, size_t length);
