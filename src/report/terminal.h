/* Findings for a terminal. Renderers compute nothing. */
#pragma once

#include "base/json.h"

typedef struct {
    int width;
    bool all_metrics; /* and all variants, and texts in full */
    int top;          /* list only this many variants; 0 leaves it to their number */
} TerminalOptions;

void print_findings(GString *out, const cJSON *findings, TerminalOptions options);

/* Levels that are too long for a table get short names, such as [1], and a legend. */
typedef struct {
    GString *out;
    const cJSON *findings;
    TerminalOptions options;
    GPtrArray *listed; /* the variants that get a row, in order */
    guint total;
    bool best_first;
    GHashTable *places, *short_levels, *short_factors;
} Page;
