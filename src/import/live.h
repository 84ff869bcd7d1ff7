/* The cases that one run reported, in any of the formats that ckx imports. */
#pragma once

#include "import/importer.h"

/* For one run's results. */
Importer *live_importer_new(void);
/* Reads what a run printed. It is no error, and adds nothing, if that is in no format. */
bool live_read_output(Importer **importer, const char *output, size_t length, GError **err);
/*
 * Of RunCase. Repetitions inside the process are averaged, since they are not independent. Fails
 * unless some case went well.
 */
GPtrArray *live_cases(const Importer *importer, GError **err);
