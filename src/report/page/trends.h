/* Fitted lines and scaling exponents: one table for each metric and factor. */
#pragma once

#include "report/page/draft.h"

void add_trend_tables(Draft *draft);
