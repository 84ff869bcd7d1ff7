#include "cli/options.h"

#define JOBS_OPTION                                                                                \
    OPTION(VariantArgs, jobs), OPT_NUMBER, "N",                                                    \
        "Build N variants at once. By default programs compile on all CPUs, and --build "          \
        "commands, which share a folder, run one at a time."
#define TOP_OPTION                                                                                 \
    OPTION(VerdictArgs, top), OPT_NUMBER, "N",                                                     \
        "List the N best variants. By default 20, if there are over 30."

const OptionGroup trust_options = {
    "Imported repos",
    OPTIONS({"trust", OPT_FLAG, NULL, "Run code from an imported repo without asking."}),
};

const OptionGroup dependency_options = {
    "Variables and dependencies",
    OPTIONS({"dep_add_tags", OPT_MAP, "TAG,...", "Add tags to a dependency, as --deps does."}),
    KEYS_DEPENDENCIES,
};

const OptionGroup program_options = {
    "Programs",
    OPTIONS({"dry_run", OPT_FLAG, NULL, "Show the variants and their exact commands, and stop."}),
    KEYS_PROGRAM,
};

const OptionGroup variant_options = {
    "Variants",
    OPTIONS({"bisect", OPT_FLAG, NULL,
             "With --gate, exit as `git bisect run` expects: 3 bad, 125 skip, 128 stop."},
            {JOBS_OPTION},
            {OPTION(VariantArgs, save_plan), OPT_TEXT, "NAME",
             "Store the plan as experiment:NAME, to edit and run later, and stop."}),
    KEYS_VARIANTS,
};

const OptionGroup search_options = {"Searching", .keys = KEYS_SEARCH};
const OptionGroup round_options = {"Rounds", .keys = KEYS_ROUNDS};
const OptionGroup output_options = {"What a run reports", .keys = KEYS_OUTPUT};
const OptionGroup instrument_options = {"Tracing and clocks", .keys = KEYS_INSTRUMENTS};

const OptionGroup verdict_options = {
    "Verdicts",
    OPTIONS({TOP_OPTION}, {OPTION(VerdictArgs, all), OPT_FLAG, NULL,
                           "Show every metric and variant, and long names in full."}),
    KEYS_VERDICTS,
};

const OptionGroup replay_change_options = {
    "Changes to the plan",
    OPTIONS({JOBS_OPTION}, {TOP_OPTION},
            {OPTION(VerdictArgs, all), OPT_FLAG, NULL,
             "Show every metric, variant, difference and conclusion."}),
    KEYS_REPLAY,
};

const OptionGroup record_options = {
    "Recording",
    OPTIONS(
        {OPTION(RecordArgs, record_uoa), OPT_TEXT, "NAME",
         "Add the runs to this experiment. By default a new one is named after the time."},
        {OPTION(RecordArgs, record_repo), OPT_TEXT, "REPO",
         "Record in this repo. By default local."},
        {OPTION(RecordArgs, tags), OPT_WORDS, "TAG,...", "Tag the experiment."},
        {OPTION(RecordArgs, no_record), OPT_FLAG, NULL, "Show the results, but do not store them."},
        {OPTION(RecordArgs, record), OPT_FLAG, NULL,
         "Accepted for CK's sake: runs are recorded anyway."},
        {"record_failed", OPT_FLAG, NULL, "Accepted for CK's sake: failures are recorded anyway."},
        {"skip_stat_analysis", OPT_FLAG, NULL, "Accepted for CK's sake: statistics cost little."}),
};

typedef struct {
    GStrv tags;
} FilterArgs;

const OptionGroup filter_options = {
    "Selecting",
    OPTIONS({OPTION(FilterArgs, tags), OPT_WORDS, "TAG,...",
             "Take only the entries that have all these tags."}),
};

GStrv given_tags(const Invocation *call)
{
    return ((const FilterArgs *)options_of(call, &filter_options))->tags;
}

const OptionGroup force_options = {
    "Removing",
    OPTIONS({"force", OPT_FLAG, NULL, "Remove without asking."}),
};

const OptionGroup recording_options = {
    "Reading",
    OPTIONS({OPTION(RecordingArgs, recording), OPT_TEXT, "WHICH",
             "Read only one recording of the entry: its number from 1, its id, or last. With all, "
             "every stage of a search is read."},
            {OPTION(RecordingArgs, where), OPT_LIST, "CONDITION",
             "Keep what meets this: NAME=A,B (with * and ?), !=, <, <=, >, >=, or ~ and !~ for "
             "containing text. NAME is a factor, choice, metric or step, or status, point or "
             "repetition. Repeat it to combine conditions."},
            {OPTION(RecordingArgs, group), OPT_WORDS, "FACTOR,...",
             "Keep only these factors, and pool over the others."},
            {OPTION(RecordingArgs, sort), OPT_WORDS, "NAME,...",
             "Order by these factors or metrics; -NAME descends."}),
};
