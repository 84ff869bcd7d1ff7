/* Failures and warnings; the machine, the versions and the plan. */
#pragma once

#include "report/page/draft.h"

void add_troubles(Draft *draft);
void add_context(Draft *draft);
