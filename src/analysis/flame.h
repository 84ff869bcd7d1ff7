/* The stacks of a report's most telling comparison, or of its one variant, as a tree. */
#pragma once

#include "analysis/findings/findings.h"
#include "table/table.h"

/* It needs the headline. */
void add_flame_graph(Findings *findings, const Table *table);
