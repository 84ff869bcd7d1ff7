/* The dvdt-prof calls that CK keeps in a run, as the totals that ckx's own tracer gives. */
#pragma once

#include "ck/points.h"

/* Totals from the list of a run's OpenCL calls. */
void ck_add_calls(TableVariant *variant, guint row, const cJSON *calls);
