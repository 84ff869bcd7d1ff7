/* CK's flat keys (##characteristics#run#time) and the statistics that it keeps under them. */
#pragma once

#include "base/json.h"

typedef void FlatVisitor(const char *key, const cJSON *scalar, void *data);
/* Calls back for every scalar under the node, whose own flat key is `prefix`. */
void flat_each(const cJSON *node, const char *prefix, FlatVisitor *visit, void *data);

typedef struct FlatStatistics FlatStatistics;
FlatStatistics *flat_statistics_new(void);
void flat_statistics_free(FlatStatistics *statistics);
/* A FlatVisitor; its data is a FlatStatistics. */
void flat_statistics_add(const char *key, const cJSON *scalar, void *statistics);
/* The content of a .flat.json file. */
cJSON *flat_statistics_json(const FlatStatistics *statistics);
