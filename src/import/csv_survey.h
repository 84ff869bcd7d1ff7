/* What each column of a log is, and how its numbers are written. */
#pragma once

#include "import/csv.h"

/* The first reading: fills in the columns and the lines to skip, or says what is ambiguous. */
bool log_survey(Log *log, GError **err);
bool log_cell_is_missing(const Log *log, const char *text);
void log_witness(Witness *first, const char *text, long line);
