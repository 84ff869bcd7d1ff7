/* Keeps the secrets that a run printed or wrote out of the record and the cache. */
#pragma once

#include "run/session.h"

/* After a run that went well: sets the workload's `clean_out`, if anything will read the output. */
bool conceal_run_output(const Session *session, Workload *workload, GError **err);
/* The MD5 of that output, or of a part of it at `path`, without its secrets. */
char *digest_run_output(const Workload *workload, const char *path);
/* Before it is journalled. */
void conceal_run(Run *run);
/* In place, in the folder that a probe wrote to. */
bool conceal_run_trace(const char *dir, GError **err);
/* The name under which a run's file is kept. */
char *conceal_file_name(const char *name);
/* Whether a file is gzip or UTF-16, where conceal_run_trace sees nothing, and holds a secret. */
bool file_hides_secret(const char *path);
/* For a working folder that stays. The output must not be waiting to be compared. */
void conceal_logs(const Workload *workload, bool with_output);
