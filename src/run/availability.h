/* Which of a bundle's variants this machine cannot run. They are marked, and the rest go on. */
#pragma once

#include "bundle/bundle.h"
#include "run/workload.h"

/* Blocks the workloads that lack an input or a command here. Returns whether any is blocked. */
bool block_unavailable(const Bundle *bundle, const GPtrArray *workloads);
