/* Rewrites trace files without the unused ends of their blocks. */
#pragma once

#include "base/error.h"

/* Drops the space that the tracer set aside and did not use. Only for a run that has ended. */
bool trace_trim(const char *directory, GError **err);
