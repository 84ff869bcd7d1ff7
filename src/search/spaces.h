/* Finds the spaces of flags that a search names. */
#pragma once

#include "run/session.h"

/* The plan's space of flags. The spaces that it names are entries of the module `compiler`. */
cJSON *session_space(const Session *session, GError **err);
