/* The unit of each column of a log, and the conversion of its cells to it. */
#pragma once

#include "import/csv_log.h"

/* Units come from a column's name, from --unit, from its cells, or from a column of units. */
void log_name_unit(const Log *log, LogColumn *column);
void log_survey_unit(LogColumn *column, const CellNumber *number, const char *text, long line);
bool log_is_unit_column(const LogColumn *column);
bool log_settle_units(const Log *log, GError **err);
/* The unit that its cells were converted to, where its name and --unit give none; or NULL. */
const char *log_stated_unit(const LogColumn *column);
/* A cell of the current row, in its column's unit; NaN if it is no number. */
bool log_read_number(const Log *log, const LogColumn *column, const char *text, double *value,
                     GError **err);
