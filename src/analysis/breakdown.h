/* Where the time goes: by layer or part, by OpenCL call and by kernel. */
#pragma once

#include "analysis/evidence.h"

void add_breakdowns(cJSON *findings);
