/* Getting a probe into a run. */
#pragma once

#include "plan/probe.h"
#include "run/session.h"

/* To be removed: use probe_check_machine. */
bool tracing_check(GError **err);
