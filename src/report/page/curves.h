/* Metrics against epoch, and time against size. */
#pragma once

#include "report/page/draft.h"

void add_curve_panels(Draft *draft);
void add_scaling_chart(Draft *draft);
