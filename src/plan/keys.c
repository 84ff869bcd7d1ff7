#include "plan/keys.h"

#include <math.h>

#include "base/shell.h"
#include "base/words.h"
#include "plan/gates.h"
#include "plan/levels.h"
#include "plan/report_key.h"
#include "plan/trends.h"

#define IS_AMOUNT (IS_NUMBER | IS_TEXT)
#define SECONDS .least = 0.001, .most = 1e7

/* A key, then its option's type, argument and help. */
#define KEY(m, ...) .option = {OPTION(Plan, m), __VA_ARGS__}
#define KEY_AS(m, as, ...) .option = {OPTION_AS(Plan, m, as), __VA_ARGS__}
#define KEY_LIST(m, item, ...)                                                                     \
    .option = {.field = {FIELD_LIST(Plan, m, item)}, .name = #m, __VA_ARGS__}
#define KEY_ENUM(m, names, ...)                                                                    \
    .option = {.field = {FIELD_ENUM(Plan, m, names)}, .name = #m, __VA_ARGS__}

static const StructType check_type = STRUCT_TYPE(
    PlanCheck, {FIELD(PlanCheck, metric), .shape = IS_TEXT},
    {FIELD(PlanCheck, min), .shape = IS_NUMBER}, {FIELD(PlanCheck, max), .shape = IS_NUMBER},
    {FIELD(PlanCheck, when), .shape = IS_OBJECT}, {FIELD(PlanCheck, message), .shape = IS_TEXT});
static const StructType claim_type = STRUCT_TYPE(
    PlanClaim, {FIELD(PlanClaim, says), .shape = IS_TEXT},
    {FIELD(PlanClaim, metric), .shape = IS_TEXT}, {FIELD(PlanClaim, candidate), .shape = IS_OBJECT},
    {FIELD(PlanClaim, baseline), .shape = IS_OBJECT}, {FIELD(PlanClaim, min), .shape = IS_NUMBER},
    {FIELD(PlanClaim, max), .shape = IS_NUMBER});
static const StructType question_type = STRUCT_TYPE(
    PlanQuestion, {FIELD(PlanQuestion, ask), .shape = IS_TEXT},
    {FIELD(PlanQuestion, best), .shape = IS_TEXT}, {FIELD(PlanQuestion, of_best), .shape = IS_TEXT},
    {FIELD(PlanQuestion, interaction), .shape = IS_WORDS},
    {FIELD(PlanQuestion, when), .shape = IS_OBJECT});

static bool check_conditions(const Plan *plan, const cJSON *value, GError **err)
{
    JSON_EACH (condition, value)
        if (!plan_check_condition(plan, condition, value->string, err))
            return false;
    return true;
}

static bool check_check(const Plan *plan, const void *item, const char *place, GError **err)
{
    const PlanCheck *check = item;

    if (!plan_check_condition(plan, check->when, place, err))
        return false;
    return (check->metric && !(isnan(check->min) && isnan(check->max))) ||
           fail(err, "%s needs a \"metric\", and a \"min\" or a \"max\"", place);
}

static bool check_claim(const Plan *plan, const void *item, const char *place, GError **err)
{
    const PlanClaim *claim = item;

    if (isnan(claim->min) && isnan(claim->max))
        return fail(err, "%s needs a \"min\" or a \"max\" for its ratio", place);
    if (claim->min <= 0 || claim->max <= 0 || claim->min >= claim->max)
        return fail(err, "%s: a ratio's bounds must be above 0, and \"min\" below \"max\"", place);
    if (!list_length(plan->vary))
        return fail(err, "%s needs variants to compare: give --vary, or a second --cmd", place);
    if (!plan_check_condition(plan, claim->candidate, place, err) ||
        !plan_check_condition(plan, claim->baseline, place, err))
        return false;
    JSON_EACH (level, claim->baseline)
        if (cJSON_IsArray(level))
            return fail(err, "%s: the baseline has one level of \"%s\"", place, level->string);
    return true;
}

static bool check_question(const Plan *plan, const void *item, const char *place, GError **err)
{
    const PlanQuestion *question = item;
    GStrv pair = question->interaction;

    if (!plan_check_condition(plan, question->when, place, err))
        return false;
    if (pair && *pair)
        return (g_strv_length(pair) == 2 && list_find(plan->vary, pair[0]) &&
                list_find(plan->vary, pair[1])) ||
               fail(err, "%s needs \"interaction\" to name two factors", place);
    return question->of_best ||
           (question->best ? list_find(plan->vary, question->best) : plan->side_by_side) ||
           fail(err, "%s needs \"best\" to name a factor, or else a \"side_by_side\" table", place);
}

static bool check_side_by_side(G_GNUC_UNUSED const Plan *plan, const cJSON *value, GError **err)
{
    JSON_EACH (column, value)
        if (!cJSON_IsString(column))
            return fail(err, "side_by_side: \"%s\" must be a metric's name or a pattern",
                        column->string);
    return true;
}

static bool check_extractors(G_GNUC_UNUSED const Plan *plan, const cJSON *value, GError **err)
{
    JSON_EACH (extractor, value) {
        g_autoptr(GError) invalid = NULL;
        if (!cJSON_IsString(extractor))
            return fail(err, "extract: \"%s\" must be a regular expression", extractor->string);
        if (g_strv_contains(WORDS("wall_time", "user_time", "system_time", "peak_rss"),
                            extractor->string))
            return fail(err, "extract: ckx measures %s itself; choose another name",
                        extractor->string);

        g_autoptr(GRegex) regex = g_regex_new(extractor->valuestring, G_REGEX_RAW, 0, &invalid);
        if (!regex)
            return fail(err, "extract: %s: %s", extractor->string, invalid->message);
        if (!g_regex_get_capture_count(regex))
            return fail(err, "extract: %s: put brackets around the number, as in 'time: ([0-9.]+)'",
                        extractor->string);
    }
    return true;
}

static bool check_trace(const Plan *plan, G_GNUC_UNUSED const cJSON *value, GError **err)
{
    return probe_check_name(plan->trace, err);
}

static bool check_governor(G_GNUC_UNUSED const Plan *plan, const cJSON *value, GError **err)
{
    return is_variable_name(value->valuestring) ||
           fail(err, "%s must be max, min or a governor's name, not \"%s\"", value->string,
                value->valuestring);
}

static bool check_leftovers(G_GNUC_UNUSED const Plan *plan, const cJSON *value, GError **err)
{
    return g_strv_contains(WORDS("refuse", "ignore"), value->valuestring) ||
           fail(err, "leftovers must be refuse or ignore, not \"%s\"", value->valuestring);
}

bool check_interval(G_GNUC_UNUSED const Plan *plan, const cJSON *value, GError **err)
{
    const char *name = cJSON_IsString(value) ? value->valuestring : "t";

    return text_equal(name, "t") || g_ascii_strcasecmp(name, "bca") == 0 ||
           fail_usage(err, "--interval must be t or bca, not \"%s\"", name);
}

static bool check_is_searching(const Plan *plan, const cJSON *value, GError **err)
{
    return plan->search ||
           fail(err, "%s belongs to a search; add one, as in --search=gcc", value->string);
}

static bool check_not_gated(const Plan *plan, const char *what, GError **err)
{
    return !plan->gate ||
           fail(err, "a gate looks for a loss, and %s for a gain; give one or the other", what);
}

static bool check_search(const Plan *plan, G_GNUC_UNUSED const cJSON *value, GError **err)
{
    if (!check_not_gated(plan, "a search", err))
        return false;
    if (list_length(plan->vary))
        return fail(err, "a search varies flags and nothing else, but \"%s\" is varied too",
                    ((const Factor *)plan->vary->pdata[0])->name);
    return !plan->baseline ||
           fail(err, "the baseline of a search is set by its fixed flags, as in --flags=-O2");
}

static bool check_confirm(const Plan *plan, G_GNUC_UNUSED const cJSON *value, GError **err)
{
    if (plan->search)
        return plan->confirm ||
               fail(err, "a search is always confirmed, or its winner could be mere luck");
    if (plan->confirm && !check_not_gated(plan, "confirm", err))
        return false;
    return !plan->confirm || list_length(plan->vary) ||
           fail(err, "confirm needs variants to choose from: give --vary, or a second --cmd");
}

static bool sets(const Plan *plan, const char *key)
{
    return json_get(plan->document, key) || plan_varies(plan, key);
}

static bool check_is_serving(const Plan *plan, const cJSON *value, GError **err)
{
    return sets(plan, "serve") || fail(err, "%s goes with --serve=COMMAND", value->string);
}

const char *what_rules_out_duets(const Plan *plan)
{
    WORDS_EACH (metric, plan->metric)
        if (!g_strv_contains(WORDS("execution_time", "total_execution_time", "user_time",
                                   "system_time", "peak_rss", "instructions", "cycles",
                                   "branch_misses"),
                             metric))
            return metric;
    return json_first(plan->extract) ? "--extract"
           : plan->probe             ? "--trace"
           : plan->search            ? "--search"
           : sets(plan, "serve")     ? "--serve"
           : sets(plan, "cold")      ? "--cold"
           : *plan->keep             ? "--keep"
           : *plan->same_arrays      ? "--same_arrays"
                                     : NULL;
}

static bool check_compares_arrays(const Plan *plan, const cJSON *value, GError **err)
{
    return *plan->same_arrays || fail(err, "%s goes with --same_arrays=GLOB", value->string);
}

static bool check_duet(const Plan *plan, G_GNUC_UNUSED const cJSON *value, GError **err)
{
    return !plan->duet || !what_rules_out_duets(plan) ||
           fail(err,
                "--duet compares the CPU time of runs that share a CPU, so it does not go with %s",
                what_rules_out_duets(plan));
}

const PlanKey plan_keys[] = {
    {KEY(program, OPT_TEXT)},
    {KEY(description, OPT_TEXT)},
    {KEY(report, OPT_MAP), .check = check_report_key},
    {KEY(cmd_key, OPT_TEXT, "KEY", "Choose one of the program's commands."), KEYS_PROGRAM,
     .is_setting = true},
    {KEY(args, OPT_TEXT), .is_setting = true},
    {KEY(flags, OPT_TEXT, "FLAGS", "Add compiler flags."), KEYS_PROGRAM, .is_setting = true},
    {KEY(lflags, OPT_TEXT, "FLAGS", "Add linker flags."), KEYS_PROGRAM, .is_setting = true},
    {KEY(device, OPT_TEXT, "DEVICE",
         "Choose a compute device by type (gpu, cpu), number or part of its name. By default a GPU "
         "is preferred."),
     KEYS_PROGRAM | KEYS_REPLAY, IS_AMOUNT, .is_setting = true},
    {KEY(dataset_uoa, OPT_TEXT, "NAME", "Choose the dataset, if the command takes one."),
     KEYS_PROGRAM, .is_setting = true},
    {KEY(dataset_file, OPT_TEXT, "FILE",
         "Choose one of the dataset's files. By default the first."),
     KEYS_PROGRAM, .is_setting = true},

    {KEY(env, OPT_MAP, "VALUE", "Set an environment variable."), KEYS_DEPENDENCIES},
    {KEY(deps, OPT_MAP, "CHOICE",
         "Choose a dependency, at any depth, by more tags, an env's UID or package:NAME. "
         "--deps.NAME.env.X=VALUE sets an option of that package's build."),
     KEYS_DEPENDENCIES},

    {KEY(cmd, OPT_LIST, "COMMAND",
         "Measure this command instead of a program. Repeat it to compare commands."),
     KEYS_VARIANTS, .is_setting = true},
    {KEY(name, OPT_LIST, "NAME", "Give each --cmd a short name, in the same order."),
     KEYS_VARIANTS},
    {KEY_LIST(
         vary, factor_type, OPT_PAIRS, "FACTOR=a,b,c",
         "Measure each of these values. FACTOR is env.NAME, flags, cmd_key, device, rev, conda, "
         "deps.NAME, deps.NAME.env.X, or any name that a command uses as {name}. Repeat it to "
         "measure every combination. 1..8, 0..100..10 and 1..64..x2 are ranges; \\, is a "
         "comma."),
     KEYS_VARIANTS},
    {KEY(exclude, OPT_JSON, "JSON",
         "Leave out these combinations of --vary: [{\"FACTOR\": \"LEVEL\", ...}]."),
     KEYS_VARIANTS, .check = check_conditions},
    {KEY(only, OPT_JSON), .check = check_conditions},
    {KEY(narrowed, OPT_WORDS)},
    {KEY(build, OPT_TEXT, "COMMAND",
         "Run this once for each variant, untimed. It should write to $CKX_VARIANT_DIR."),
     KEYS_VARIANTS, .is_setting = true},
    {KEY(rev, OPT_TEXT, "REVISION",
         "Build and run this revision of the current git project, in a checkout of its own. "
         "--vary=rev compares several: git's names, A..B, A...B, merge-base and worktree."),
     KEYS_VARIANTS, IS_AMOUNT, .is_setting = true},
    {KEY(conda, OPT_TEXT, "SPECS",
         "Build and run in a cached environment of these conda packages, such as 'python=3.12 "
         "numpy'. --vary=conda compares several. It needs micromamba."),
     KEYS_VARIANTS, .is_setting = true},
    {KEY(revisions, OPT_MAP)},
    {KEY(prepare, OPT_TEXT, "COMMAND", "Run this before each run, untimed."), KEYS_VARIANTS,
     .is_setting = true},
    {KEY_AS(input, "stdin", OPT_TEXT, "FILE", "Give each run this file as its standard input."),
     KEYS_VARIANTS, .is_setting = true},
    {KEY(cold, OPT_TEXT, "GLOB",
         "Drop these files or folders from the page cache before each run. It needs no root."),
     KEYS_VARIANTS, .is_setting = true},
    {KEY(serve, OPT_TEXT, "COMMAND",
         "Start this server for each run, untimed, and stop it afterwards. {port} is a free port."),
     KEYS_VARIANTS, .is_setting = true},
    {KEY(ready, OPT_TEXT, "COMMAND",
         "The server is ready once this succeeds. By default, once {port} accepts a connection."),
     KEYS_VARIANTS, .is_setting = true, .check = check_is_serving},
    {KEY(include, OPT_LIST, "GLOB",
         "Keep these files or folders in the record, so that it can be replayed elsewhere."),
     KEYS_VARIANTS},

    {KEY(search, OPT_LIST, "SPACE",
         "Try random sets of flags on top of --flags, reduce the best, and confirm it. SPACE is "
         "gcc, clang, native, fast-math or another compiler entry, or flags such as "
         "'-funroll-loops -O{2,3} -falign-loops={8..64..x2}'. Repeat it to join spaces."),
     KEYS_SEARCH, .check = check_search},
    {KEY(samples, OPT_NUMBER, "N",
         "In a search, try this many sets of flags. By default 100, or as many as fit in "
         "--search_budget."),
     KEYS_SEARCH, .least = 1, .most = PLAN_MAX_VARIANTS, .check = check_is_searching},
    {KEY(search_budget, OPT_NUMBER, "SECONDS",
         "In a search, try sets of flags for about this long."),
     KEYS_SEARCH, SECONDS, .initial = NAN, .check = check_is_searching},
    {KEY(sample_repetitions, OPT_NUMBER, "N",
         "In a search, run each set of flags N times, and the best sets four times as often."),
     KEYS_SEARCH, .least = 1, .most = 10000, .initial = 3, .check = check_is_searching},
    {KEY(confirm, OPT_FLAG, NULL,
         "After measuring all variants, run the best against the baseline again, and report only "
         "that as a gain."),
     KEYS_SEARCH, .check = check_confirm},

    {KEY(repetitions, OPT_NUMBER, "N",
         "Start each variant exactly N times. Without it: one warm-up, then rounds until the "
         "answer is clear."),
     KEYS_ROUNDS | KEYS_REPLAY, .least = 1, .most = PLAN_MAX_ROUNDS},
    {KEY(warmup, OPT_NUMBER, "N", "Start with N rounds that are recorded but not counted."),
     KEYS_ROUNDS | KEYS_REPLAY, .most = PLAN_MAX_ROUNDS, .initial = -1},
    {KEY(budget, OPT_NUMBER, "SECONDS",
         "Without --repetitions, stop after this long even if the answer is not clear."),
     KEYS_ROUNDS | KEYS_REPLAY, SECONDS, .initial = 60},
    {KEY(max_rounds, OPT_NUMBER, "N",
         "Without --repetitions, stop after N rounds even if the answer is not clear. By default "
         "an undecided gate goes on for four times as many."),
     KEYS_ROUNDS | KEYS_REPLAY, .least = 2, .most = PLAN_MAX_ROUNDS, .initial = 160},
    {KEY(layouts, OPT_NUMBER, "N",
         "Measure each build in N code layouts, one for each round. Where builds are compared it "
         "is 20 by default, or 80 with a gate; 1 is the binary as it was linked."),
     KEYS_ROUNDS | KEYS_REPLAY, .least = 1, .most = PLAN_MAX_LAYOUTS},
    {KEY(duet, OPT_FLAG, NULL,
         "Run the variants at once on one CPU, and compare their CPU time. It is far sharper for a "
         "small change to a program that neither waits nor uses threads."),
     KEYS_ROUNDS | KEYS_REPLAY, .check = check_duet},
    {KEY(timeout, OPT_NUMBER, "SECONDS", "End a run that takes longer, and record a timeout."),
     KEYS_ROUNDS | KEYS_REPLAY, SECONDS},
    {KEY(seed, OPT_NUMBER, "N",
         "Fix the order of the runs, the code layouts and the values of {seed}."),
     KEYS_ROUNDS, .most = G_MAXINT, .initial = PLAN_NO_SEED},
    {KEY_AS(cpu_list, "cpus", OPT_TEXT, "LIST",
            "Pin the runs to these CPUs, such as 1 or 0,2-3. An empty list means no pinning."),
     KEYS_ROUNDS | KEYS_REPLAY, IS_AMOUNT},
    {KEY(serve_cpus, OPT_TEXT, "LIST",
         "Pin the server to these CPUs. --cpus pins only its client."),
     KEYS_ROUNDS | KEYS_REPLAY, IS_AMOUNT, .check = check_is_serving},
    {KEY(ready_timeout, OPT_NUMBER, "SECONDS",
         "Fail a run whose server is not ready by then. By default ten times --timeout, or 60."),
     KEYS_ROUNDS | KEYS_REPLAY, SECONDS, .check = check_is_serving},
    {KEY(counters, OPT_FLAG, NULL,
         "Record hardware counters, clock speed and temperature where the machine has them. On "
         "unless --counters=no."),
     KEYS_ROUNDS, .initial = true},

    {KEY(extract, OPT_PAIRS, "METRIC=REGEX",
         "Take a metric from what the command prints: group 1 of the last match in stdout, else in "
         "stderr. All matches are kept as a series."),
     KEYS_OUTPUT, .check = check_extractors},
    {KEY(keep, OPT_LIST, "GLOB",
         "Store the files of this pattern that each run writes. `export --files` gives them back.",
         .bare = "yes"),
     KEYS_OUTPUT},
    {KEY(keep_limit, OPT_NUMBER, "MIB", "Store at most this much of each run's files."),
     KEYS_OUTPUT, .least = 0.001, .most = 1024, .initial = 16},
    {KEY(results, OPT_TEXT, "GLOB",
         "Compare the cases in the files that each run writes here, in a format that `ckx import` "
         "reads. ** stands for any folders. What a harness prints needs no option."),
     KEYS_OUTPUT},
    {KEY_AS(same_output_asked, "same_output", OPT_FLAG, NULL,
            "Disqualify a variant whose stdout differs from the baseline's. Where only the "
            "compiler or its flags differ, that is done unless --same_output=no."),
     KEYS_OUTPUT | KEYS_REPLAY},
    {KEY(tolerance, OPT_NUMBER, "X",
         "Disqualify a variant whose stdout differs from the baseline's, but let numbers in it "
         "differ by this fraction (by this much, below 1)."),
     KEYS_OUTPUT, .most = 1e9},
    {KEY(same_arrays, OPT_LIST, "GLOB",
         "Disqualify a variant whose .npy files of this pattern differ from the other variants'."),
     KEYS_OUTPUT},
    {KEY(array_tolerance, OPT_NUMBER, "X",
         "Let the floats in those arrays differ by this fraction of their own size, or of their "
         "array's mean size."),
     KEYS_OUTPUT | KEYS_REPLAY, .most = 1, .initial = 1e-4, .check = check_compares_arrays},
    {KEY_LIST(checks, check_type, OPT_JSON, "JSON",
              "Fail runs whose metrics are out of bounds: [{\"metric\": M, \"min\": X, \"max\": "
              "Y}]."),
     KEYS_OUTPUT, .names_metrics = true, .check_item = check_check, .item = "check"},
    /* Parsing moves these into `claims`. */
    {{"claim", OPT_LIST, "CLAIM",
      "Claim a bound on each variant's ratio to the baseline, as in 'ratio<0.5' or 'peak_rss>2'. "
      "Exit 3 if it is broken, and 4 if that cannot be told."},
     KEYS_OUTPUT},
    {KEY_LIST(claims, claim_type, OPT_JSON, "JSON",
              "Claim bounds on the ratios of chosen variants: [{\"candidate\": LEVELS, "
              "\"baseline\": LEVELS, \"max\": X}]."),
     KEYS_OUTPUT, .names_metrics = true, .check_item = check_claim, .item = "claim"},

    {KEY(trace, OPT_TEXT, .argument_from = probe_names, .help_from = probe_help),
     KEYS_INSTRUMENTS | KEYS_REPLAY, .check = check_trace},
    {KEY(dvdt_prof, OPT_FLAG, NULL,
         "CK's flag for tracing OpenCL: as --trace, and also write the calls into the point file."),
     KEYS_INSTRUMENTS},
    {KEY(cpu_freq, OPT_TEXT, "GOVERNOR",
         "Set the CPUs' frequency governor for the experiment: max, min or its name."),
     KEYS_INSTRUMENTS, .check = check_governor},
    {KEY(gpu_freq, OPT_TEXT, "GOVERNOR",
         "Set the GPU's devfreq governor for the experiment: max, min or its name."),
     KEYS_INSTRUMENTS, .check = check_governor},

    {KEY(metric, OPT_WORDS, "M,...",
         "Compare these metrics; the first decides when to stop. By default execution_time and all "
         "extracted ones."),
     KEYS_VERDICTS, .names_metrics = true},
    {KEY(by, OPT_WORDS, "FACTOR,...",
         "Compare along these factors, within each level of the others. By default the first."),
     KEYS_VERDICTS},
    {KEY(baseline, OPT_TEXT, "LEVEL",
         "Compare the others with this one: a value of a factor, or a command's name. By default "
         "the first."),
     KEYS_VERDICTS, IS_AMOUNT},
    {KEY(margin, OPT_NUMBER, "PERCENT", "Call a difference within this margin equivalent."),
     KEYS_VERDICTS, .most = 99, .initial = 2},
    {KEY_LIST(gate, gate_type, OPT_LIST, "[METRIC=]PERCENT",
              "Exit 3 if any compared metric, or that one, is shown to be over this much worse "
              "than the baseline, and 4 if that cannot be told. Repeatable."),
     KEYS_VERDICTS, IS_AMOUNT | IS_LIST, .names_metrics = true, .read = gates_read,
     .check = check_gates},
    {KEY_ENUM(leftovers, WORDS("refuse", "ignore"), OPT_TEXT, "refuse|ignore",
              "With ignore, give a verdict although runs left processes behind."),
     KEYS_VERDICTS | KEYS_REPLAY, .check = check_leftovers},
    {KEY_ENUM(interval, WORDS("t", "bca"), OPT_TEXT, "t|bca",
              "Compute confidence intervals by Student's t (the default) or the BCa bootstrap."),
     KEYS_VERDICTS, .check = check_interval},
    {KEY(higher_is_better, OPT_WORDS, "M,...", "More of these metrics is better."),
     KEYS_VERDICTS | KEYS_REPLAY},
    {KEY(lower_is_better, OPT_WORDS, "M,...",
         "Less of these metrics is better, whatever their names suggest."),
     KEYS_VERDICTS | KEYS_REPLAY},
    {KEY(unit, OPT_PAIRS, "METRIC=UNIT", "Give a metric's unit."), KEYS_VERDICTS},
    {KEY(running_total, OPT_WORDS, "M,...",
         "These columns of an imported log, and no others, add up from step to step; or none."),
     KEYS_VERDICTS},
    {KEY_LIST(fit, plan_trend_type, OPT_WORDS, "FACTOR,...",
              "Fit a line to each metric against these factors."),
     KEYS_VERDICTS, IS_TEXT | IS_LIST, .names_metrics = true, .read = trends_read,
     .check = check_trends, .check_item = check_trend},
    {KEY_LIST(scaling, plan_trend_type, OPT_WORDS, "FACTOR,...",
              "Give each metric's scaling exponent between neighbouring levels of these factors."),
     KEYS_VERDICTS, IS_TEXT | IS_LIST, .names_metrics = true, .read = trends_read,
     .check = check_trends, .check_item = check_trend},
    {KEY(pareto, OPT_TEXT, "METRIC",
         "List the variants that no other beats on both the first metric and this one, such as "
         "binary_size."),
     KEYS_VERDICTS, .names_metrics = true},
    {KEY(side_by_side, OPT_PAIRS), .names_metrics = true, .check = check_side_by_side},
    {KEY_LIST(questions, question_type, OPT_JSON), .names_metrics = true,
     .check_item = check_question, .item = "question"},

    {KEY(speed, OPT_FLAG, NULL, "Compile with CK_OPT_SPEED (-O3), before any --flags."),
     KEYS_CK_BUILD},
    {KEY(size, OPT_FLAG, NULL, "Compile with CK_OPT_SIZE (-Os), before any --flags."),
     KEYS_CK_BUILD},
    {KEY_AS(link_static, "static", OPT_FLAG, NULL, "Link statically."), KEYS_CK_BUILD},
    {KEY(compiler_vars, OPT_MAP, "VALUE", "Define a macro, in place of the program's own value."),
     KEYS_CK_BUILD, IS_VARIABLES},

    {KEY(repeat, OPT_NUMBER, "N",
         "Have a program with CT_REPEAT_MAIN do its work N times in each run. Without it, N is "
         "calibrated."),
     KEYS_CK_RUN, .least = 1, .most = G_MAXINT},
    {KEY(skip_calibration, OPT_FLAG, NULL, "Keep the program's own CT_REPEAT_MAIN."), KEYS_CK_RUN},
    {KEY(calibration_time, OPT_NUMBER, "SECONDS",
         "Calibrate CT_REPEAT_MAIN so that a run takes about this long."),
     KEYS_CK_RUN, SECONDS, .initial = 4},
    {KEY(calibration_max, OPT_NUMBER, "N", "Calibrate CT_REPEAT_MAIN in at most this many tries."),
     KEYS_CK_RUN, .least = 1, .most = 1000, .initial = 10},
    {KEY(skip_output_validation, OPT_FLAG, NULL,
         "Neither check nor keep a program's reference outputs."),
     KEYS_CK_RUN | KEYS_REPLAY},
    {{0}},
};

const PlanKey *plan_key_named(const char *name)
{
    PLAN_KEYS_EACH (key)
        if (text_equal(key->option.name, name))
            return key;
    return NULL;
}

bool plan_has_key(const char *name)
{
    return plan_key_named(name) != NULL;
}

Shape plan_key_shape(const PlanKey *key)
{
    static const Shape shapes[] = {
        [OPT_FLAG] = IS_FLAG,           [OPT_TEXT] = IS_TEXT,   [OPT_NUMBER] = IS_AMOUNT,
        [OPT_LIST] = IS_TEXT | IS_LIST, [OPT_WORDS] = IS_WORDS, [OPT_PAIRS] = IS_OBJECT,
        [OPT_MAP] = IS_OBJECT,          [OPT_JSON] = IS_LIST};

    return key->shape ? key->shape : shapes[key->option.type];
}

const StructType *plan_keys_type(void)
{
    static Field fields[G_N_ELEMENTS(plan_keys)];
    static const StructType type = {.size = sizeof(Plan), .fields = fields};
    static gsize filled;

    if (g_once_init_enter(&filled)) {
        Field *next = fields;
        PLAN_KEYS_EACH (key)
            if (key->option.field.member)
                *next++ = key->option.field;
        g_once_init_leave(&filled, 1);
    }
    return &type;
}
