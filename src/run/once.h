/* `compile` and `run`: the pipeline without rounds or a record. */
#pragma once

#include "run/pipeline.h"

cJSON *pipeline_compile(Session *session, GError **err);
/* One run, not recorded. With `capture`, its output is returned rather than shown. */
cJSON *pipeline_run_once(Session *session, bool capture, GError **err);
