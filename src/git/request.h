/* The actions of ckx-git: see base/helper.h. */
#pragma once

#include "store/repo.h"

typedef bool GitAction(Store *store, const cJSON *request, cJSON *result, GError **err);
