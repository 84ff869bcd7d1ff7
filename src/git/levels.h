/* From the levels of `rev`, as the user wrote them, to commits and snapshots. */
#pragma once

#include "store/git_protocol.h"

bool action_resolve(const RevisionRequest *request, RevisionAnswer *answer, GError **err);
