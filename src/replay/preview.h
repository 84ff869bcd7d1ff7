/* What a bundle would execute. It is read from what would run, not from what a record says ran. */
#pragma once

#include "bundle/bundle.h"

/* For the user's consent: everything that the bundle would execute, read without executing any. */
char *replay_preview(const Bundle *bundle, GError **err);
