/* From the levels of `rev`, as the user wrote them, to commits and snapshots. */
#pragma once

#include "git/request.h"

/* {project, names} -> {levels, untracked, names: {as given: [level]}} */
GitAction action_resolve;
