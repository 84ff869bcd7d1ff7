/* An entry's history as a document. The history must outlive it. */
#pragma once

#include "analysis/findings/history.h"
#include "report/composer.h"

Document *compose_history(const History *history, Detail detail);
/* As a section of a report that is about something else. */
void compose_history_section(Composer *c);
