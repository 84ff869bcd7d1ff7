/* What git says of the working tree of the user's project. */
#pragma once

#include "store/git_protocol.h"

bool action_tracked(const RevisionRequest *request, RevisionAnswer *answer, GError **err);
/* Never fails: what libgit2 cannot read is no reason to stop a benchmark. */
bool action_changed(const RevisionRequest *request, RevisionAnswer *answer, GError **err);
ProjectState *action_describe(const RevisionRequest *request);
