/* Getting one of ckx's libraries into a run. */
#pragma once

#include "plan/probe.h"

/* To a list with colons, after what the run has there. */
void add_to_variable(ProbedRun *run, const char *name, const char *item);
void preload_helper(ProbedRun *run, const char *library);
