/* --bisect: the exit statuses that `git bisect run` understands. */
#pragma once

#include "analysis/findings/findings.h"

/* `findings` may be NULL. The error, which may be made here, says what the status means. */
int bisect_exit_status(const Findings *findings, int status, GError **error);
