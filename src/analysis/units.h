/* The option `unit`, where the runs or files have stated another. */
#pragma once

#include "table/table.h"

/* Converts those figures to {metric: unit}, if the two units measure the same kind of thing. */
void units_convert(Table *table, const cJSON *units);
