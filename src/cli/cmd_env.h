/* The commands on envs: detect, install, show, clean, virtual, cat and locate. */
#pragma once

#include "cli/command.h"

bool show_envs(Invocation *call, const Cid *cid, GError **err);
