/* A heading for each metric that is shown, with its means and its comparisons. */
#pragma once

#include "report/composer.h"

void compose_metrics(Composer *c);
/* Nobody chose the metric of imported results, so the others should be easy to find. */
void compose_other_metric_names(Composer *c);
