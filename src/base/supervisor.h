/* A thread that logs the calls at which ckx-observe's filters stop, and lets each go on. */
#pragma once

#include "observe/log.h"

typedef struct Supervisor Supervisor;

/* Sets the log's socket. NULL if the kernel is too old. */
Supervisor *supervisor_new(Log *log);
/* Frees it. True if the filter denied a program its privileges, or let a signal interrupt a call.
 */
bool supervisor_end(Supervisor *supervisor);
