/* What a column's numbers show: a summary's row, a spreadsheet's dates, or a factor's levels. */
#pragma once

#include "import/csv.h"

void log_tally_number(LogColumn *column, const CellNumber *number, const char *text, long line);
/* Whether the current record's numbers are that mean, median or spread of the rows above. */
bool log_row_sums_up(const Log *log, const char *label);
/* A metric, unless it is surely a spreadsheet's dates; either way, dates get a note. */
Role log_role_of_dates(const Log *log, LogColumn *column);
bool log_looks_like_setting(const LogColumn *column);
/* After the rows are read into the variants, notes the metrics that look like factors. */
void log_note_settings(const Log *log, GHashTable *variants);
