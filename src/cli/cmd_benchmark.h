/* benchmark, and the saved plans that it shares with run. */
#pragma once

#include "cli/cmd_targets.h"
#include "cli/options.h"
#include "cli/planning.h"

#define PLAN_GROUPS                                                                                \
    GROUPS(&program_options, &dependency_options, &variant_options, &search_options,               \
           &round_options, &output_options, &instrument_options, &verdict_options,                 \
           &record_options, &target_options, &trust_options, &ck_build_options, &ck_run_options,   \
           &ck_spare_options)

/* Adds the words after --, and the targets. origin is a saved plan's file, or NULL. */
Plan *plan_of_call(const Invocation *call, cJSON *document, const char *origin,
                   const GPtrArray *targets, GError **err);
bool run_saved_plan(Invocation *call, GError **err);
