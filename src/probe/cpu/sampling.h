/* ckx's side of sampling: one ckx-profile serves all the runs of a plan. */
#pragma once

#include "plan/probe.h"

bool sampling_begin_run(ProbedRun *run, GError **err);
bool sampling_end_run(const char *dir, cJSON *metrics, GError **err);
void sampling_finish(void);
