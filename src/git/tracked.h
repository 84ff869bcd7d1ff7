/* For zip, which has no libgit2. */
#pragma once

#include "git/request.h"

/* {project, folder} -> {tracked}: the user's own files that git has in the repo at that folder */
GitAction action_tracked;
