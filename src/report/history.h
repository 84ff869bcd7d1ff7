/* An entry's history as a document. The history must outlive it. */
#pragma once

#include "analysis/findings/history.h"
#include "report/composer.h"

Document *compose_history(const History *history, Detail detail);
