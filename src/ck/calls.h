/* The lists of calls that CK keeps in a run, as the metrics that ckx's own probes give. */
#pragma once

#include "table/table.h"

void ck_add_traces(TableVariant *variant, guint row, const cJSON *run);
/* To be removed: use ck_add_traces. */
void ck_add_calls(TableVariant *variant, guint row, const cJSON *calls);
