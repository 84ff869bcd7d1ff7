/* Moves the entries of an unpacked repo into one that is in use: all of them, or none. */
#pragma once

#include "store/entry.h"

/*
 * Returns the entries in their new places. A trusted repo takes only results unless there is
 * consent, because whatever else it holds may be run without a question.
 */
GPtrArray *merge_entries(const Store *store, const char *dir, const Repo *into, bool consent,
                         GError **err);
