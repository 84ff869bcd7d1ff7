#pragma once

#include "base/json.h"

/* A list of texts for a message: "a, b, c, and 7 more". */
char *list_briefly(const cJSON *texts);
