/* The table as rows, written as they are made. */
#pragma once

#include <stdio.h>

#include "analysis/findings/findings.h"
#include "analysis/select.h"

typedef enum { EXPORT_CSV, EXPORT_TSV, EXPORT_JSON } ExportFormat;

typedef struct {
    ExportFormat format; /* JSON gives the list of rows alone */
    bool warmups;
    bool series;         /* a row for each step of each series, instead of one for each run */
    const GArray *order; /* from sort_keys_new */
} ExportOptions;

void export_rows(FILE *file, const Table *table, ExportOptions options);
/* A row for each variant and metric of the findings, with its count, mean and interval. */
void export_summary(FILE *file, const Findings *findings, ExportFormat format);
