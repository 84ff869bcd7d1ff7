/* Going away: include table/metrics.h instead. */
#pragma once

#include "table/metrics.h"

#define unit_of_name unit_of_metric
#define direction_of_name direction_of_metric
