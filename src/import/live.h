/* The cases that one run reported, in any of the formats that ckx imports. */
#pragma once

#include "import/importer.h"

/* For one run's results. */
Importer *live_importer_new(void);
/* Adds what a run printed, making the importer if need be. Output in no format adds nothing. */
bool live_read_output(Importer **importer, const char *output, size_t length, GError **err);
/*
 * Of RunCase. Repetitions inside the process are averaged, since they are not independent. Fails
 * unless some case went well.
 */
GPtrArray *live_cases(const Importer *importer, GError **err);
