/* --build commands share the caller's folder, where one can take or spoil another's output. */
#pragma once

#include "run/session.h"

/*
 * Fails, with a command that would work, unless each variant will run what its own build made. It
 * goes by the workloads' `written`.
 */
bool check_own_builds(const Session *session, GError **err);
/* Fails if --prepare runs make with each variant's settings, where it would find nothing to do. */
bool check_prepare_builds_afresh(const Session *session, GError **err);
