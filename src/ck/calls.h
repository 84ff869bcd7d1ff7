/* The lists of calls that CK keeps in a run, as the metrics that ckx's own probes give. */
#pragma once

#include "table/table.h"

void ck_add_traces(TableVariant *variant, guint row, const cJSON *run);
