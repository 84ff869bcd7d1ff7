/* pull, status, commit, push and add repo: --url. The work is done by ckx-git. */
#pragma once

#include "cli/command.h"

/* By the command's --url, --branch, --path and --trust. */
bool clone_as_repo(Invocation *call, const char *name, GError **err);
