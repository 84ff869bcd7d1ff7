/* What a column's numbers show: their decimal mark, a spreadsheet's dates, or a factor's levels. */
#pragma once

#include "import/csv_log.h"

void log_tally_number(LogColumn *column, const CellNumber *number, const char *text, long line);
/* Refuses a metric that may hold dates. */
bool log_check_dates(const LogColumn *column, GError **err);
bool log_choose_mark(const Log *log, LogColumn *column, GError **err);
bool log_looks_like_setting(const LogColumn *column);
/* After the rows are read into the variants, notes the metrics that look like factors. */
void log_note_settings(const Log *log, GHashTable *variants);
