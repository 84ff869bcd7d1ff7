/* The groups of options that several commands take. */
#pragma once

#include "cli/ck_options.h"
#include "cli/cmd_targets.h"
#include "cli/command.h"

extern const OptionGroup trust_options;
extern const OptionGroup dependency_options;
extern const OptionGroup program_options;
extern const OptionGroup variant_options;
extern const OptionGroup search_options;
extern const OptionGroup round_options;
extern const OptionGroup output_options;
extern const OptionGroup instrument_options;
extern const OptionGroup verdict_options;
extern const OptionGroup record_options;
extern const OptionGroup filter_options;
extern const OptionGroup force_options;
extern const OptionGroup recording_options;

#define PLAN_GROUPS                                                                                \
    GROUPS(&program_options, &dependency_options, &variant_options, &search_options,               \
           &round_options, &output_options, &instrument_options, &verdict_options,                 \
           &record_options, &target_options, &trust_options, &ck_build_options, &ck_run_options,   \
           &ck_spare_options)
