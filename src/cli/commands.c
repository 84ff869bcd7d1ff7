/* The table. */
#include "cli/command.h"

#include "base/text.h"

#define OPTIONS(...) ((const Option[]){__VA_ARGS__, {0}})

const OptionGroup common_options = {
    "Common",
    OPTIONS({"out", OPT_TEXT, "json|con", "With json, print exactly one JSON object."},
            {"quiet", OPT_FLAG, NULL, "Show no progress."},
            {"help", OPT_FLAG, NULL, "Describe the command."}),
};

static const OptionGroup trust_options = {
    "Imported repos",
    OPTIONS({"trust", OPT_FLAG, NULL, "Run code from an imported repo without asking."}),
};

static const OptionGroup dependency_options = {
    "Variables and dependencies",
    OPTIONS({"env", OPT_MAP, "VALUE", "Set an environment variable."},
            {"deps", OPT_MAP, "CHOICE",
             "Choose a dependency, at any depth, by more tags, an env's UID or package:NAME. "
             "--deps.NAME.env.X=VALUE sets an option of that package's build."}),
};

static const OptionGroup program_options = {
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

static const OptionGroup variant_options = {
    "Variants",
    OPTIONS(
        {"cmd", OPT_LIST, "COMMAND",
         "Measure this command instead of a program. Repeat it to compare commands."},
        {"name", OPT_LIST, "NAME", "Name the commands, in order."},
        {"vary", OPT_PAIRS, "FACTOR=a,b,c",
         "Vary env.NAME, flags, cmd_key, device, deps.NAME, deps.NAME.env.X, or any name that a "
         "command "
         "uses as {name}. Factors are crossed. 1..8, 0..100..10 and 1..64..x2 are ranges; \\, is a "
         "comma."},
        {"exclude", OPT_JSON, "JSON", "Leave out combinations: [{\"FACTOR\": \"LEVEL\", ...}]."},
        {"build", OPT_TEXT, "COMMAND",
         "Run this once for each variant, untimed. It should write to $CKX_VARIANT_DIR."},
        {"prepare", OPT_TEXT, "COMMAND", "Run this before each run, untimed."},
        {"jobs", OPT_NUMBER, "N",
         "Build N variants at once. By default programs compile on all CPUs, and --build commands, "
         "which "
         "share a folder, run one at a time."},
        {"save_plan", OPT_TEXT, "NAME",
         "Store the plan as experiment:NAME, to edit and run later, and stop."}),
};

static const OptionGroup round_options = {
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

static const OptionGroup output_options = {
    "What a run reports",
    OPTIONS(
        {"extract", OPT_PAIRS, "METRIC=REGEX",
         "Take a metric from group 1 of the last match in stdout, else stderr. All matches are "
         "kept as a series."},
        {"same_output", OPT_FLAG, NULL,
         "Disqualify a variant whose stdout differs from the baseline's."},
        {"tolerance", OPT_NUMBER, "X",
         "As --same_output, but numbers may differ by this fraction (by this much, below 1)."},
        {"checks", OPT_JSON, "JSON",
         "Fail runs whose metrics are out of bounds: [{\"metric\": M, \"min\": X, \"max\": Y}]."}),
};

static const OptionGroup instrument_options = {
    "Tracing and clocks",
    OPTIONS({"trace", OPT_TEXT, "opencl",
             "Record every OpenCL call, and add totals by call and by kernel as metrics."},
            {"dvdt_prof", OPT_FLAG, NULL,
             "As --trace=opencl, and also write the calls into the point in dvdt-prof's form."},
            {"cpu_freq", OPT_TEXT, "GOVERNOR",
             "Set the CPUs' governor for the experiment: max, min or its name."},
            {"gpu_freq", OPT_TEXT, "GOVERNOR", "The same for a GPU that has a devfreq governor."}),
};

static const OptionGroup verdict_options = {
    "Verdicts",
    OPTIONS(
        {"metric", OPT_WORDS, "M,...",
         "Compare these metrics; the first decides --gate and when to stop. By default "
         "execution_time and all extracted ones."},
        {"by", OPT_WORDS, "FACTOR,...",
         "Compare along these factors, within each level of the others. By default the first."},
        {"baseline", OPT_TEXT, "LEVEL", "Compare with this level. By default the first."},
        {"margin", OPT_NUMBER, "PERCENT", "Call a difference within this margin equivalent (2)."},
        {"gate", OPT_NUMBER, "PERCENT",
         "Exit 3 if a whole interval is more than this much worse than the baseline."},
        {"interval", OPT_TEXT, "t|bca", "Use Student's t (the default) or the BCa bootstrap."},
        {"higher_is_better", OPT_WORDS, "M,...", "More of these metrics is better."},
        {"lower_is_better", OPT_WORDS, "M,...",
         "Less of these metrics is better, whatever their names suggest."},
        {"unit", OPT_PAIRS, "METRIC=UNIT", "Give a metric's unit."},
        {"fit", OPT_WORDS, "FACTOR,...", "Fit a line to each metric against these factors."},
        {"scaling", OPT_WORDS, "FACTOR,...",
         "Give each metric's scaling exponent between neighbouring levels of these factors."},
        {"top", OPT_NUMBER, "N", "List the N best variants. By default 20, if there are over 30."},
        {"all", OPT_FLAG, NULL, "Show every metric and variant, and long names in full."}),
};

static const OptionGroup record_options = {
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

static const OptionGroup filter_options = {
    "Selecting",
    OPTIONS({"tags", OPT_WORDS, "TAG,...", "Only those with all these tags."}),
};

static const OptionGroup resume_options = {
    "Resuming",
    OPTIONS({"force", OPT_FLAG, NULL, "Go on although a file that the command names has changed."}),
};

static const OptionGroup force_options = {
    "Removing",
    OPTIONS({"force", OPT_FLAG, NULL, "Do not ask."}),
};

static const OptionGroup recording_options = {
    "Reading",
    OPTIONS(
        {"recording", OPT_TEXT, "WHICH",
         "Read only one recording of the entry: its number from 1, its id, or last."},
        {"where", OPT_LIST, "CONDITION",
         "Keep what meets this: NAME=A,B (with * and ?), !=, <, <=, >, >=, or ~ and !~ for "
         "containing text. NAME is a factor, choice, metric or step, or status, point or "
         "repetition. Repeat it to combine conditions."},
        {"group", OPT_WORDS, "FACTOR,...", "Keep only these factors, and pool over the others."},
        {"sort", OPT_WORDS, "NAME,...", "Order by these factors or metrics; -NAME descends."}),
};

static const OptionGroup import_options = {
    "Files",
    OPTIONS(
        {"name", OPT_TEXT, "PATTERN",
         "Take factors from the files' names, as in {workload}_{backend}.csv. --by takes them from "
         "columns, and compares along the first."},
        {"step", OPT_TEXT, "COLUMN", "The x axis of series, or none. By default step or epoch."},
        {"ignore", OPT_WORDS, "COLUMN,...", "Leave these columns out."},
        {"missing", OPT_WORDS, "WORD,...", "These cells mean no value, as empty ones and NA do."},
        {"ok", OPT_WORDS, "WORD,...", "In a status column, these mean success and no others do."},
        {"decimal", OPT_TEXT, "point|comma", "The decimal mark, where the numbers do not show it."},
        {"delimiter", OPT_TEXT, "CHARACTER", "What separates cells; also tab or space."},
        {"header", OPT_NUMBER, "LINE", "The line that names the columns."},
        {"columns", OPT_WORDS, "NAME,...",
         "Name the columns of a file without a header; with --header, rename them."}),
};

static const OptionGroup description_options = {
    "The description",
    OPTIONS({"dict", OPT_MAP, "VALUE", "Set a key of meta.json. @FILE.json gives many at once."},
            {"tags", OPT_WORDS, "TAG,...", "Add these tags."}),
};

static const OptionGroup add_options = {
    "Programs and repos",
    OPTIONS({"source", OPT_LIST, "FILE",
             "Start a program from these C files and headers instead of the sample."},
            {"path", OPT_TEXT, "DIR", "Register this folder as a repo, without changing it."},
            {"zip", OPT_TEXT, "FILE", "Unpack this archive as the new repo."},
            {"trust", OPT_FLAG, NULL, "Allow that repo's code to run from now on."}),
};

static const OptionGroup trace_view_options = {
    "Runs and views",
    OPTIONS(
        {"point", OPT_TEXT, "UID", "Read only this point."},
        {"repetition", OPT_NUMBER, "N", "Read only this repetition, from 0, even if it failed."},
        {"calls", OPT_FLAG, NULL, "List each call in order."},
        {"timeline", OPT_TEXT, "FILE", "Write the first run as a timeline for Perfetto."}),
};

static const OptionGroup zip_options = {
    "The archive",
    OPTIONS({"archive_name", OPT_TEXT, "FILE", "Write this file (ckr.zip)."},
            {"overwrite", OPT_FLAG, NULL, "Replace the file if it exists."}),
};

static const OptionGroup unzip_options = {
    "The archive",
    OPTIONS({"zip", OPT_TEXT, "FILE", "Read this file."},
            {"trust", OPT_FLAG, NULL, "Let entries that can be run into a trusted repo."}),
};

static const OptionGroup update_options = {
    "Updating",
    OPTIONS({"substitute", OPT_FLAG, NULL, "Replace the description instead of merging into it."}),
};

static const OptionGroup ls_options = {
    "Listing",
    OPTIONS({"all", OPT_FLAG, NULL, "Print whole CIDs."}),
};

static const OptionGroup detect_options = {
    "Where to look",
    OPTIONS(
        {"full_path", OPT_TEXT, "FILE", "Register this very program, or this library's .pc file."},
        {"search_dirs", OPT_TEXT, "DIR,...", "Look in these folders first."}),
};

static const OptionGroup export_options = {
    "Rows",
    OPTIONS({"format", OPT_TEXT, "csv|tsv", "Separate with commas (the default) or tabs."},
            {"warmups", OPT_FLAG, NULL, "Include the warm-ups."},
            {"series", OPT_FLAG, NULL, "Give a row for each step of each series instead."},
            {"summary", OPT_FLAG, NULL,
             "Give a row for each variant and metric instead, as --group does."}),
};

static const OptionGroup report_options = {
    "The file",
    OPTIONS({"output", OPT_TEXT, "FILE", "Write this file: .html, .md, or .svg for one chart."},
            {"chart", OPT_TEXT, "NAME",
             "Choose the chart of an .svg file, such as ratios, means, scaling or timeline. By "
             "default the report's first."}),
};

#define PLAN_GROUPS                                                                                \
    GROUPS(&program_options, &dependency_options, &variant_options, &round_options,                \
           &output_options, &instrument_options, &verdict_options, &record_options,                \
           &trust_options)

const Command commands[] = {
    {.name = "benchmark",
     .operands = "[program:NAME] [-- ARGUMENTS]",
     .summary = "Build, time and compare a program's variants, or any commands",
     .description = "Builds every variant, runs them in shuffled rounds, records each run, and "
                    "says what differs "
                    "and how surely. Words after -- are added to the command, or are the command "
                    "if there is no other.",
     .example = "ckx benchmark program:caffe --repetitions=3\n"
                "ckx benchmark --cmd='gzip -{level} -c data' --vary=level=1,6,9",
     .most_operands = 1,
     .modules = "program",
     .executes = true,
     .groups = PLAN_GROUPS,
     .run = cmd_benchmark},
    {.name = "run",
     .operands = "program:NAME | experiment:NAME [-- ARGUMENTS]",
     .summary = "Run a program once, or carry out a saved plan",
     .description = "A program is built if need be and run once, with its output shown and nothing "
                    "recorded. An "
                    "experiment's plan is carried out as by benchmark, and flags override it.",
     .example = "ckx run program:caffe --cmd_key=time_gpu",
     .fewest_operands = 1,
     .most_operands = 1,
     .modules = "program,experiment",
     .executes = true,
     .groups = PLAN_GROUPS,
     .run = cmd_run},
    {.name = "compile",
     .operands = "program:NAME",
     .summary = "Build a program into the cache",
     .description = "Resolves the program's dependencies and compiles it, unless the cache has a "
                    "current build. Prints the binary's path.",
     .example = "ckx compile program:caffe --flags=-O3",
     .fewest_operands = 1,
     .most_operands = 1,
     .modules = "program",
     .executes = true,
     .groups = GROUPS(&program_options, &dependency_options, &trust_options),
     .run = cmd_compile},
    {.name = "resume",
     .operands = "[experiment:NAME]",
     .summary = "Complete an interrupted experiment",
     .description = "Makes the runs that are still missing, in the planned order. With no name, it "
                    "takes the latest unfinished experiment of the local repo.",
     .most_operands = 1,
     .modules = "experiment",
     .executes = true,
     .groups = GROUPS(&resume_options, &trust_options),
     .run = cmd_resume},
    {.name = "import",
     .operands = "FILE ...",
     .summary = "Store results from CSV logs, hyperfine, Google Benchmark or CK",
     .description = "Knows each file by its content, stores them all as one experiment, and prints "
                    "the verdicts. A CK archive or folder becomes a repo.",
     .example = "ckx import logs/*.csv --name='{workload}_{backend}.csv' --record_uoa=keras",
     .fewest_operands = 1,
     .most_operands = -1,
     .modules = "",
     .groups = GROUPS(&import_options, &verdict_options, &record_options),
     .run = cmd_import},
    {.name = "show",
     .operands = "experiment:NAME | env",
     .summary = "Print an experiment's results again, or list the envs",
     .description = "For an experiment, prints its summary and verdicts. For env, lists the "
                    "software that is registered.",
     .example = "ckx show env --tags=compiler",
     .fewest_operands = 1,
     .most_operands = 1,
     .modules = "experiment,env",
     .groups = GROUPS(&filter_options, &recording_options, &verdict_options),
     .run = cmd_show},
    {.name = "compare",
     .operands = "experiment:NAME [experiment:NAME ...]",
     .summary = "Compare variants within an experiment, or experiments with each other",
     .description = "Within one entry, compares the levels of a factor. Between entries, compares "
                    "variants of the same "
                    "levels with those of the first entry, and lists what else differed.",
     .example = "ckx compare experiment:before experiment:after --gate=5",
     .fewest_operands = 1,
     .most_operands = -1,
     .modules = "experiment",
     .groups = GROUPS(&filter_options, &recording_options, &verdict_options),
     .run = cmd_compare},
    {.name = "report",
     .operands = "experiment:NAME ...",
     .summary = "Write results as an HTML page, Markdown or an SVG chart",
     .description = "Opens with the finding, and then shows the charts and tables that the data "
                    "calls for. The page is one file, and works offline.",
     .example = "ckx report experiment:mine --output=mine.html\n"
                "ckx report experiment:mine --output=means.svg --chart=means",
     .fewest_operands = 1,
     .most_operands = -1,
     .modules = "experiment",
     .groups = GROUPS(&report_options, &filter_options, &recording_options, &verdict_options),
     .run = cmd_report},
    {.name = "export",
     .operands = "experiment:NAME ...",
     .summary = "Print a row for each repetition",
     .description = "Prints CSV with a column for each factor and metric. Times are in seconds and "
                    "sizes in bytes.",
     .example = "ckx export experiment:mine > rows.csv",
     .fewest_operands = 1,
     .most_operands = -1,
     .modules = "experiment",
     .groups = GROUPS(&filter_options, &recording_options, &export_options),
     .run = cmd_export},
    {.name = "trace",
     .operands = "experiment:NAME | FILE",
     .summary = "Show the OpenCL calls and kernels of traced runs",
     .description = "Prints each variant's totals by call and by kernel, as the mean of its "
                    "successful runs. FILE is a trace folder, a dvdt-prof file or a CK point file.",
     .example = "ckx trace experiment:mine --repetition=0 --timeline=run.json",
     .fewest_operands = 1,
     .most_operands = 1,
     .modules = "experiment",
     .groups = GROUPS(&trace_view_options),
     .run = cmd_trace},
    {.name = "detect",
     .operands = "soft:NAME",
     .summary = "Find installed software and register it as an env",
     .description = "Looks on PATH, in pkg-config and in named folders, and nowhere else.",
     .example = "ckx detect soft:compiler.clang",
     .fewest_operands = 1,
     .most_operands = 1,
     .modules = "soft",
     .executes = true,
     .groups = GROUPS(&detect_options, &trust_options),
     .run = cmd_detect},
    {.name = "install",
     .operands = "package:NAME",
     .summary = "Build a package and register it as an env",
     .description = "Installs its dependencies first. Copies built with other options or "
                    "dependencies stay beside it.",
     .example = "ckx install package:lib-caffe --env.CK_CAFFE_FLAGS=-O2",
     .fewest_operands = 1,
     .most_operands = 1,
     .modules = "package",
     .executes = true,
     .groups = GROUPS(&dependency_options, &trust_options),
     .run = cmd_install},
    {.name = "clean",
     .operands = "env[:UID]",
     .summary = "Unregister envs, and delete what ckx installed for them",
     .description =
         "Detected software itself is never touched, and what is needed again is installed again.",
     .example = "ckx clean env --tags=lib,caffe",
     .fewest_operands = 1,
     .most_operands = 1,
     .modules = "env",
     .groups = GROUPS(&filter_options, &force_options),
     .run = cmd_clean},
    {.name = "add",
     .operands = "[REPO:]MODULE:NAME",
     .summary = "Create an entry or a repo",
     .description = "A new program starts as a working sample, unless a description is given.",
     .example = "ckx add program:mine --source=mine.c\nckx add repo:theirs --path=../their-repo",
     .fewest_operands = 1,
     .most_operands = 1,
     .groups = GROUPS(&description_options, &add_options),
     .run = cmd_add},
    {.name = "load",
     .operands = "CID",
     .summary = "Print an entry's description",
     .fewest_operands = 1,
     .most_operands = 1,
     .run = cmd_load},
    {.name = "update",
     .operands = "CID",
     .summary = "Change an entry's description",
     .description =
         "Objects are merged, and everything else is replaced. Other keys stay as they are.",
     .example = "ckx update program:mine @changes.json",
     .fewest_operands = 1,
     .most_operands = 1,
     .groups = GROUPS(&description_options, &update_options),
     .run = cmd_update},
    {.name = "ls",
     .operands = "CID",
     .summary = "List entries by name",
     .example = "ckx ls 'experiment:caffe*'",
     .fewest_operands = 1,
     .most_operands = 1,
     .groups = GROUPS(&filter_options, &ls_options),
     .run = cmd_ls},
    {.name = "find",
     .operands = "CID",
     .summary = "Print an entry's folder",
     .fewest_operands = 1,
     .most_operands = 1,
     .run = cmd_find},
    {.name = "search",
     .operands = "CID",
     .summary = "List the CIDs of entries with given tags",
     .example = "ckx search package --tags=caffemodel",
     .fewest_operands = 1,
     .most_operands = 1,
     .groups = GROUPS(&filter_options),
     .run = cmd_search},
    {.name = "cp",
     .operands = "CID CID",
     .summary = "Copy an entry",
     .description =
         "The copy gets a new UID. What the destination leaves out, as in ::NAME, stays the same.",
     .example = "ckx cp program:caffe local:program:my-caffe",
     .fewest_operands = 2,
     .most_operands = 2,
     .run = cmd_cp},
    {.name = "mv",
     .operands = "CID CID",
     .summary = "Rename an entry, or move it to another repo",
     .description = "The entry keeps its UID.",
     .fewest_operands = 2,
     .most_operands = 2,
     .run = cmd_mv},
    {.name = "rm",
     .operands = "CID ...",
     .summary = "Remove entries or repos",
     .description =
         "Lists what would go, and asks. A repo that was registered in place keeps its files.",
     .example = "ckx rm 'local:experiment:trial*' --force",
     .fewest_operands = 1,
     .most_operands = -1,
     .groups = GROUPS(&filter_options, &force_options),
     .run = cmd_rm},
    {.name = "zip",
     .operands = "CID ... | repo:NAME",
     .summary = "Pack entries, or a whole repo, into an archive",
     .description = "The archive has CK's layout and a SHA-256 of every file. The same entries "
                    "give the same bytes.",
     .example = "ckx zip 'local:experiment:original*' --archive_name=original.zip",
     .fewest_operands = 1,
     .most_operands = -1,
     .groups = GROUPS(&zip_options, &filter_options),
     .run = cmd_zip},
    {.name = "unzip",
     .operands = "[repo:NAME] [FILE]",
     .summary = "Add an archive's entries to a repo",
     .description = "Adds all of them or none to the repo, by default local. Nothing is "
                    "overwritten, run or fetched. To keep an archive in a repo of its own, use "
                    "`ckx add repo:NAME --zip=FILE`.",
     .example = "ckx unzip original.zip",
     .most_operands = 2,
     .modules = "repo",
     .groups = GROUPS(&unzip_options),
     .run = cmd_unzip},
    {.name = "list_points",
     .operands = "experiment:NAME",
     .summary = "List the UIDs of an experiment's points",
     .fewest_operands = 1,
     .most_operands = 1,
     .modules = "experiment",
     .run = cmd_list_points},
    {.name = "help",
     .operands = "[COMMAND]",
     .summary = "Describe a command",
     .most_operands = 1,
     .modules = "",
     .run = cmd_help},
    {.name = "version",
     .operands = "",
     .summary = "Print the version",
     .modules = "",
     .run = cmd_version},
    {0},
};

const Command *command_named(const char *name)
{
    g_autofree char *normal = g_strdelimit(g_strdup(name), "-", '_');
    const char *wanted = text_equal(normal, "list") ? "ls" : normal;

    for (const Command *command = commands; command->name; command++) {
        if (text_equal(command->name, wanted))
            return command;
    }
    return NULL;
}

static void add_group(GPtrArray *options, const OptionGroup *group)
{
    for (const Option *option = group->options; option->name; option++)
        g_ptr_array_add(options, (void *)option);
}

GPtrArray *command_options(const Command *command)
{
    GPtrArray *options = g_ptr_array_new();

    for (const OptionGroup *const *group = command->groups; group && *group; group++)
        add_group(options, *group);
    add_group(options, &common_options);
    return options;
}
