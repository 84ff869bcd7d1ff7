/* Which operators, kernels or calls account for a difference in time between two traced variants.
 */
#pragma once

#include "analysis/findings/comparisons.h"
#include "table/table.h"

/*
 * PartDifference, largest first, for those whose change is shown at the comparison's confidence.
 * NULL unless both were traced alike, and those are at least half of the difference. A program's
 * own parts go before OpenCL's calls.
 */
GPtrArray *operator_differences(const TableVariant *a, const TableVariant *b,
                                const Comparison *comparison);
/* Whether the variant's parts are such, and so may be blamed only by that rule. */
bool parts_are_operators(const TableVariant *variant);
/* For a list of PartDifference. */
int largest_part_first(const void *left, const void *right);
