/* Keeping what a run printed or wrote from taking a secret into the record, or leaving one behind.
 */
#pragma once

#include "run/session.h"

/* After a run that went well: sets the workload's `clean_out`, if anything will read the output. */
bool conceal_run_output(const Session *session, Workload *workload, GError **err);
/* The MD5 of that output, or of a part of it at `path`, without its secrets. */
char *digest_run_output(const Workload *workload, const char *path);
/* Of a line for the journal. */
void conceal_line(cJSON *line);
/* In place, in the folder that the tracer wrote to. */
bool conceal_run_trace(const char *dir, GError **err);
/* For a working folder that stays. The output must not be waiting to be compared. */
void conceal_logs(const Workload *workload, bool with_output);
