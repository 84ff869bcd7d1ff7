#include "cli/options.h"

const OptionGroup common_options = {
    "Common",
    OPTIONS({"out", OPT_TEXT, "json|con", "With json, print exactly one JSON object."},
            {"quiet", OPT_FLAG, NULL, "Show no progress."},
            {"help", OPT_FLAG, NULL, "Describe the command."}),
};

const OptionGroup trust_options = {
    "Imported repos",
    OPTIONS({"trust", OPT_FLAG, NULL, "Run code from an imported repo without asking."}),
};

const OptionGroup dependency_options = {
    "Variables and dependencies",
    OPTIONS({"env", OPT_MAP, "VALUE", "Set an environment variable."},
            {"deps", OPT_MAP, "CHOICE",
             "Choose a dependency, at any depth, by more tags, an env's UID or package:NAME. "
             "--deps.NAME.env.X=VALUE sets an option of that package's build."},
            {"dep_add_tags", OPT_MAP, "TAG,...", "Add tags to a dependency, as --deps does."}),
};

const OptionGroup program_options = {
    "Programs",
    OPTIONS({"cmd_key", OPT_TEXT, "KEY", "Choose one of the program's commands."},
            {"flags", OPT_TEXT, "FLAGS", "Add compiler flags."},
            {"lflags", OPT_TEXT, "FLAGS", "Add linker flags."},
            {"device", OPT_TEXT, "DEVICE",
             "Choose an OpenCL device by type (gpu, cpu), number or part of its name. By default a "
             "GPU is preferred."},
            {"dataset_uoa", OPT_TEXT, "NAME", "Choose the dataset, if the command takes one."},
            {"dataset_file", OPT_TEXT, "FILE", "Choose one of its files. By default the first."},
            {"dry_run", OPT_FLAG, NULL, "Show the variants and their exact commands, and stop."}),
};

const OptionGroup variant_options = {
    "Variants",
    OPTIONS(
        {"cmd", OPT_LIST, "COMMAND",
         "Measure this command instead of a program. Repeat it to compare commands."},
        {"name", OPT_LIST, "NAME", "Name the commands, in order."},
        {"vary", OPT_PAIRS, "FACTOR=a,b,c",
         "Vary env.NAME, flags, cmd_key, device, rev, deps.NAME, deps.NAME.env.X, or any name that "
         "a command uses as {name}. Factors are crossed. 1..8, 0..100..10 and 1..64..x2 are "
         "ranges; \\, is a comma."},
        {"exclude", OPT_JSON, "JSON", "Leave out combinations: [{\"FACTOR\": \"LEVEL\", ...}]."},
        {"build", OPT_TEXT, "COMMAND",
         "Run this once for each variant, untimed. It should write to $CKX_VARIANT_DIR."},
        {"rev", OPT_TEXT, "REVISION",
         "Build and run this revision of the current git project, in a checkout of its own. "
         "--vary=rev compares several: git's names, A..B, A...B, merge-base and worktree."},
        {"bisect", OPT_FLAG, NULL,
         "With --gate, exit as `git bisect run` expects: 3 bad, 125 skip, 128 stop."},
        {"prepare", OPT_TEXT, "COMMAND", "Run this before each run, untimed."},
        {"include", OPT_LIST, "GLOB",
         "Keep these files or folders in the record, so that it can be replayed elsewhere."},
        {"jobs", OPT_NUMBER, "N",
         "Build N variants at once. By default programs compile on all CPUs, and --build commands, "
         "which share a folder, run one at a time."},
        {"save_plan", OPT_TEXT, "NAME",
         "Store the plan as experiment:NAME, to edit and run later, and stop."}),
};

const OptionGroup search_options = {
    "Searching",
    OPTIONS(
        {"search", OPT_LIST, "SPACE",
         "Try random sets of flags on top of --flags, reduce the best, and confirm it. SPACE is "
         "gcc, clang, native, fast-math or another compiler entry, or flags such as "
         "'-funroll-loops -O{2,3} -falign-loops={8..64..x2}'. Repeat it to join spaces."},
        {"samples", OPT_NUMBER, "N", "Draw this many sets of flags (100)."},
        {"search_budget", OPT_NUMBER, "SECONDS", "Draw sets of flags for about this long."},
        {"sample_repetitions", OPT_NUMBER, "N",
         "Run each sample N times (3), and the best of them four times as often."},
        {"confirm", OPT_FLAG, NULL,
         "After a sweep, run its best variant against the baseline again, and report only "
         "that as a gain."}),
};

const OptionGroup round_options = {
    "Rounds",
    OPTIONS(
        {"repetitions", OPT_NUMBER, "N",
         "Start each variant exactly N times. Without it: one warm-up, then rounds until the "
         "answer is clear."},
        {"warmup", OPT_NUMBER, "N", "Add N rounds that are recorded but not counted."},
        {"budget", OPT_NUMBER, "SECONDS", "Stop adaptive rounds after this long (60)."},
        {"max_rounds", OPT_NUMBER, "N", "Stop adaptive rounds after this many (160)."},
        {"timeout", OPT_NUMBER, "SECONDS", "End a run that takes longer, and record a timeout."},
        {"seed", OPT_NUMBER, "N", "Fix the order of the runs and the values of {seed}."},
        {"cpus", OPT_TEXT, "LIST", "Pin the runs to these CPUs, such as 1 or 0,2-3."},
        {"counters", OPT_FLAG, NULL,
         "Record hardware counters, clock speed and temperature where the machine has them. On "
         "unless --counters=no."}),
};

const OptionGroup output_options = {
    "What a run reports",
    OPTIONS(
        {"extract", OPT_PAIRS, "METRIC=REGEX",
         "Take a metric from group 1 of the last match in stdout, else stderr. All matches are "
         "kept as a series."},
        {"same_output", OPT_FLAG, NULL,
         "Disqualify a variant whose stdout differs from the baseline's. Where only the compiler "
         "or its flags differ, that is done unless --same_output=no."},
        {"tolerance", OPT_NUMBER, "X",
         "As --same_output, but numbers may differ by this fraction (by this much, below 1)."},
        {"checks", OPT_JSON, "JSON",
         "Fail runs whose metrics are out of bounds: [{\"metric\": M, \"min\": X, \"max\": Y}]."},
        {"claim", OPT_LIST, "CLAIM",
         "Claim a bound on the ratios, as in 'ratio<0.5' or 'peak_rss>2'. Exit 3 if it is broken, "
         "and 4 if that cannot be told."},
        {"claims", OPT_JSON, "JSON",
         "Claims on chosen variants: [{\"candidate\": LEVELS, \"baseline\": LEVELS, \"max\": "
         "X}]."}),
};

const OptionGroup instrument_options = {
    "Tracing and clocks",
    OPTIONS({"trace", OPT_TEXT, "opencl",
             "Record every OpenCL call, and add totals by call and by kernel as metrics."},
            {"dvdt_prof", OPT_FLAG, NULL,
             "As --trace=opencl, and also write the calls into the point in dvdt-prof's form."},
            {"cpu_freq", OPT_TEXT, "GOVERNOR",
             "Set the CPUs' governor for the experiment: max, min or its name."},
            {"gpu_freq", OPT_TEXT, "GOVERNOR", "The same for a GPU that has a devfreq governor."}),
};

const OptionGroup verdict_options = {
    "Verdicts",
    OPTIONS(
        {"metric", OPT_WORDS, "M,...",
         "Compare these metrics; the first decides when to stop. By default "
         "execution_time and all extracted ones."},
        {"by", OPT_WORDS, "FACTOR,...",
         "Compare along these factors, within each level of the others. By default the first."},
        {"baseline", OPT_TEXT, "LEVEL", "Compare with this level. By default the first."},
        {"margin", OPT_NUMBER, "PERCENT", "Call a difference within this margin equivalent (2)."},
        {"gate", OPT_LIST, "[METRIC=]PERCENT",
         "Exit 3 if any compared metric, or that one, is shown to be over this much worse than the "
         "baseline, and 4 if that cannot be told. Repeatable."},
        {"leftovers", OPT_TEXT, "refuse|ignore",
         "With ignore, give a verdict although runs left processes behind."},
        {"interval", OPT_TEXT, "t|bca", "Use Student's t (the default) or the BCa bootstrap."},
        {"higher_is_better", OPT_WORDS, "M,...", "More of these metrics is better."},
        {"lower_is_better", OPT_WORDS, "M,...",
         "Less of these metrics is better, whatever their names suggest."},
        {"unit", OPT_PAIRS, "METRIC=UNIT", "Give a metric's unit."},
        {"running_total", OPT_WORDS, "M,...",
         "These columns of a log, and no others, add up from step to step; or none."},
        {"fit", OPT_WORDS, "FACTOR,...", "Fit a line to each metric against these factors."},
        {"scaling", OPT_WORDS, "FACTOR,...",
         "Give each metric's scaling exponent between neighbouring levels of these factors."},
        {"pareto", OPT_TEXT, "METRIC",
         "List the variants that no other beats on both the first metric and this one, such as "
         "binary_size."},
        {"top", OPT_NUMBER, "N", "List the N best variants. By default 20, if there are over 30."},
        {"all", OPT_FLAG, NULL, "Show every metric and variant, and long names in full."}),
};

const OptionGroup record_options = {
    "Recording",
    OPTIONS(
        {"record_uoa", OPT_TEXT, "NAME",
         "Add the runs to this experiment. By default a new one is named after the time."},
        {"record_repo", OPT_TEXT, "REPO", "Record in this repo (local)."},
        {"tags", OPT_WORDS, "TAG,...", "Tag the experiment."},
        {"no_record", OPT_FLAG, NULL, "Store nothing."},
        {"record", OPT_FLAG, NULL, "Accepted for CK's sake: runs are recorded anyway."},
        {"record_failed", OPT_FLAG, NULL, "Accepted for CK's sake: failures are recorded anyway."},
        {"skip_stat_analysis", OPT_FLAG, NULL, "Accepted for CK's sake: statistics cost little."}),
};

const OptionGroup filter_options = {
    "Selecting",
    OPTIONS({"tags", OPT_WORDS, "TAG,...", "Only those with all these tags."}),
};

const OptionGroup force_options = {
    "Removing",
    OPTIONS({"force", OPT_FLAG, NULL, "Do not ask."}),
};

const OptionGroup recording_options = {
    "Reading",
    OPTIONS(
        {"recording", OPT_TEXT, "WHICH",
         "Read only one recording of the entry: its number from 1, its id, or last. With all, "
         "every stage of a search is read."},
        {"where", OPT_LIST, "CONDITION",
         "Keep what meets this: NAME=A,B (with * and ?), !=, <, <=, >, >=, or ~ and !~ for "
         "containing text. NAME is a factor, choice, metric or step, or status, point or "
         "repetition. Repeat it to combine conditions."},
        {"group", OPT_WORDS, "FACTOR,...", "Keep only these factors, and pool over the others."},
        {"sort", OPT_WORDS, "NAME,...", "Order by these factors or metrics; -NAME descends."}),
};
