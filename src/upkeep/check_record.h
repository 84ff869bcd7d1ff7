/* An experiment's recordings, sources and point files. */
#pragma once

#include "upkeep/audit.h"

void check_record(Audit *audit, Entry *experiment);
