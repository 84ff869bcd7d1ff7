/* Builds every variant before anything is timed. */
#pragma once

#include "run/session.h"

/* Builds all variants, and calibrates those that ask for it. One that fails is blocked, unless that
 * leaves none. */
bool session_build(Session *session, GError **err);
