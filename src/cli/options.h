/* The groups of options that several commands take, and what options_of reads from each. */
#pragma once

#include "cli/ck_options.h"
#include "cli/command.h"

/* These set call->trust and call->force. */
extern const OptionGroup trust_options, force_options;

/* Plan keys, which plan_read reads. So are most of the next three groups. */
extern const OptionGroup dependency_options, program_options, search_options, round_options,
    output_options, instrument_options;

typedef struct {
    int jobs;
    char *save_plan;
} VariantArgs;
extern const OptionGroup variant_options;

typedef struct {
    double top;
    bool all;
} VerdictArgs;
extern const OptionGroup verdict_options;

/* The plan keys that a replay may change, and `jobs`, `top` and `all` of the two groups above. */
extern const OptionGroup replay_change_options;

typedef struct {
    char *record_uoa, *record_repo;
    GStrv tags;
    bool no_record;
    Maybe record;
} RecordArgs;
extern const OptionGroup record_options;

extern const OptionGroup filter_options;
/* Its --tags. */
GStrv given_tags(const Invocation *call);

typedef struct {
    char *recording;
    GStrv where, group, sort;
} RecordingArgs;
extern const OptionGroup recording_options;
