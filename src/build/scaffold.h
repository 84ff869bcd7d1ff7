/* The first files of a new program or package. */
#pragma once

#include "store/entry.h"

/* Fills a new program's folder and description from the user's files, or else from the sample. */
bool scaffold_program(const Store *store, const char *const *files, const char *dir, cJSON *meta,
                      GError **err);
/* Fills a new package's from the sample. Its name becomes the tag that programs ask for. */
bool scaffold_package(const Store *store, const char *name, const char *dir, cJSON *meta,
                      GError **err);
