/* Giving a replay's variant the environments that its original used: restored, or as found here. */
#pragma once

#include "run/session.h"

/*
 * The folders under a session's own that a bundle is laid out in. The second is for the level
 * `recorded`, whose links and scripts lead elsewhere. Equal lengths keep the stacks alike.
 */
#define LAID_OUT_DIR "bundle"
#define LAID_OUT_TWIN_DIR "pinned"

bool plan_has_twin(const Plan *plan);
/* Changes the variant's settings and the workload's folder. It comes before all else. */
bool workload_restore(Session *session, Workload *workload, Variant *variant, GError **err);
