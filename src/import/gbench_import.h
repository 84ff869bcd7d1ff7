/* Google Benchmark's JSON as variants: a row that is no aggregate is one repetition. */
#pragma once

#include "import/importer.h"

bool gbench_import(Importer *importer, const cJSON *document, GError **err);
