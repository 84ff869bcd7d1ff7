/* CK's choices as a plan. */
#pragma once

#include "table/table.h"

/*
 * A plan for these points of CK's, whose variants become the levels of one factor, in the table
 * too.
 */
cJSON *plan_from_ck_points(Table *points, GError **err);
