/* The first files of a new program. */
#pragma once

#include "store/entry.h"

/* Fills a new program's folder and description from the user's files, or else from the sample. */
bool scaffold_program(const Store *store, const char *const *files, const char *dir, cJSON *meta,
                      GError **err);
