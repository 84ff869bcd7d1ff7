/* Findings for a terminal. Renderers compute nothing. */
#pragma once

#include "base/json.h"

typedef struct {
    int width;
    bool all_metrics;
} TerminalOptions;

void print_findings(GString *out, const cJSON *findings, TerminalOptions options);
/* What --dry_run shows. */
void print_outline(GString *out, const cJSON *outline, int width);

/* Levels that are too long for a table get short names, such as [1], and a legend. */
typedef struct {
    GString *out;
    const cJSON *findings;
    TerminalOptions options;
    cJSON *short_names;
} Page;

const char *page_level(const Page *page, const char *level);
void print_comparisons(const Page *page, const char *metric);
void print_study(const Page *page);
void print_trends(const Page *page);
