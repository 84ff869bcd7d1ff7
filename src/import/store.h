/* An imported table becomes an ordinary recording. */
#pragma once

#include "record/experiment.h"

/* Whether it is small enough to be given CK's point files. */
bool import_has_points(const Table *table);
/* The recording appears whole or not at all, and then the table names its experiment. */
bool import_store(Table *table, const Store *store, const Destination *destination, GError **err);
