/* Which records of a log are no measurements: units, summaries, footers and other tables. */
#pragma once

#include "import/csv.h"

/* Why the current record is no measurement, or NULL. `rows` were measurements before it. */
const char *log_reason_to_skip(Log *log, guint rows, guint previous_width);
/* Whether the current record is nothing but a message that a run has crashed. */
bool log_tells_of_crash(const Log *log);
/* Fails if the current record is the first row of a narrower table. */
bool log_check_same_table(Log *log, GError **err);
