/* Criterion.rs: what it prints, sample.json, estimates.json, raw.csv and cargo-criterion's
 * messages. */
#pragma once

#include "import/importer.h"

bool criterion_recognise(const ImportInput *input);
bool criterion_read(Importer *importer, const ImportInput *input, GError **err);
char *criterion_find_in_output(const char *output, size_t length);
