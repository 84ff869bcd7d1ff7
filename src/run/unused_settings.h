/* A setting that nothing reads would give variants that only look different. */
#pragma once

#include "run/session.h"

/* Fails, naming it, if the plan has a setting or an option that none of its workloads acts on. */
bool check_all_is_used(const Session *session, GError **err);
