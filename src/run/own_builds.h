/* --build commands share the caller's folder, where one can take or spoil another's output. */
#pragma once

#include "run/session.h"

bool has_several_builds(const Session *session);
/*
 * Fails, with a command that would work, unless each variant will run what its own build made. It
 * goes by the workloads' `written`.
 */
bool check_own_builds(const Session *session, GError **err);
