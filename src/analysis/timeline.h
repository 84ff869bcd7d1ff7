/* The events of one traced run in time, in a size that does not depend on their number. */
#pragma once

#include "analysis/findings/evidence.h"
#include "plan/probe.h"

/* The probe must have `each_event`. The caller sets the variant and the round. */
RunTimeline *timeline_of_trace(const Probe *probe, const char *dir);
