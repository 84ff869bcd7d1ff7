/* detect, install, show env and clean env. */
#pragma once

#include "cli/command.h"

/* The registered envs that have this UID, if any, and the --tags. */
GPtrArray *matching_envs(const Invocation *call, const Cid *cid);
bool show_envs(Invocation *call, const Cid *cid, GError **err);
