/* What is done with resolved revisions: see store/git_protocol.h. */
#pragma once

#include "store/git_protocol.h"

bool action_locate(const RevisionRequest *request, RevisionAnswer *answer, GError **err);
bool action_check_out(const RevisionRequest *request, RevisionAnswer *answer, GError **err);
bool action_pack(const RevisionRequest *request, RevisionAnswer *answer, GError **err);
bool action_sift(const RevisionRequest *request, RevisionAnswer *answer, GError **err);
