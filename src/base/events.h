/* What the events of an observed job come to. */
#pragma once

#include "base/accesses.h"
#include "observe/log.h"

void events_read(const Log *log, Accesses *accesses);
