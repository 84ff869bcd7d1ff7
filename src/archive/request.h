/* The actions of ckx-archive: see base/helper.h. */
#pragma once

#include "store/repo.h"

typedef bool ShareAction(Store *store, const cJSON *request, cJSON *result, GError **err);
