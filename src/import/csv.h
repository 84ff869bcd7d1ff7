/* CSV and TSV logs. One is read twice: to learn what each column holds, and then for its rows. */
#pragma once

#include "import/importer.h"

bool csv_recognise(const ImportInput *input);
bool csv_read(Importer *importer, const ImportInput *input, GError **err);
