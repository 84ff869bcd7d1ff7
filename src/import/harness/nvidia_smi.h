/* The CSV of `nvidia-smi --query-gpu`: successive readings of each GPU. */
#pragma once

#include "import/importer.h"

bool nvidia_smi_recognise(const ImportInput *input);
bool nvidia_smi_read(Importer *importer, const ImportInput *input, GError **err);
char *nvidia_smi_find_in_output(const char *output, size_t length);
