/* Which of a recording's outputs a replay is held to. */
#pragma once

#include "bundle/bundle.h"
#include "table/header.h"

/* Makes the bundle expect those outputs of the recording in `dir` that should come out the same. */
bool outputs_expect(Bundle *bundle, const char *dir, const RecordingHeader *header, GError **err);
