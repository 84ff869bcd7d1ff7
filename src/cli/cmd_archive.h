/* zip, unzip and add repo: --zip. The work is done by ckx-archive. */
#pragma once

#include "cli/command.h"

bool unzip_as_repo(Invocation *call, const char *name, const char *archive, GError **err);
/* Of the user's own files, which `zip` and `commit` never change. */
void warn_of_secrets_in(const GPtrArray *files);
