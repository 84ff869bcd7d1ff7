/* Which records of a log are no measurements: units, summaries, footers and other tables. */
#pragma once

#include "import/csv_log.h"

/* What has been seen of the records so far. It starts as zeros and an empty list. */
typedef struct {
    guint rows;        /* that are measurements */
    guint width;       /* of the latest of those, in cells */
    guint widest;      /* of any record */
    long heading_line; /* the previous record, if it could head another table; else 0 */
    guint heading_width;
    GPtrArray *doubted; /* the labels, such as Mean, of the rows that may be no runs */
    long doubted_line;  /* of the first of them */
    bool after_summary; /* --skip has left one out, and no run has come since */
} LogRows;

/* Says whether the current record is a measurement, or fails if that is not clear. */
bool log_sort_record(Log *log, LogRows *seen, bool *is_row, GError **err);
/* After the last record. */
bool log_check_rows(const LogRows *seen, GError **err);
