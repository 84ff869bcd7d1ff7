/* What each column of a log is, and how its numbers are written. */
#pragma once

#include "import/csv_log.h"

/* The first reading: fills in the columns and the lines to skip, or says what is ambiguous. */
bool log_survey(Log *log, GError **err);
