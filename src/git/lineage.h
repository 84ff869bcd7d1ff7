/* How recorded commits follow each other. Each answers with levels that are named by their hash. */
#pragma once

#include "store/git_protocol.h"

/* Those of the names that are commits of the project, ancestors first. */
bool action_order(const RevisionRequest *request, RevisionAnswer *answer, GError **err);
/* The first name, and then the first parents that lead to the second. */
bool action_between(const RevisionRequest *request, RevisionAnswer *answer, GError **err);
