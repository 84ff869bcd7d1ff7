#include "cli/ck_options.h"

#include "base/text.h"

const OptionGroup ck_build_options = {
    "CK's build options",
    OPTIONS({"compiler_tags", OPT_TEXT, "TAGS",
             "Choose the compiler by its tags, as --deps.compiler does."}),
    KEYS_CK_BUILD,
};

const OptionGroup ck_run_options = {
    "CK's run options",
    OPTIONS({OPTION(CkRunArgs, overwrite_reference_output), OPT_FLAG, NULL,
             "Make this run's outputs the program's reference outputs."},
            {"affinity", OPT_TEXT, "LIST", "CK's name for --cpus."},
            {"run_timeout", OPT_NUMBER, "SECONDS", "CK's name for --timeout."}),
    KEYS_CK_RUN,
};

const OptionGroup ck_keep_option = {
    "Also for CK's sake",
    OPTIONS({"keep", OPT_FLAG, NULL, "A build stays in the cache anyway."}),
};

const OptionGroup ck_spare_options = {
    "Accepted for CK's sake, with no effect",
    OPTIONS({"clean", OPT_FLAG, NULL, "A build is never stale."},
            {"dynamic", OPT_FLAG, NULL, "Linking is dynamic unless --static is given."},
            {"console", OPT_FLAG, NULL, "`run` shows the output anyway."},
            {"skip_clean_after", OPT_FLAG, NULL,
             "`run` keeps its folder, and --dry_run shows the commands."},
            {"skip_freq", OPT_FLAG, NULL, "Clocks are left alone unless --cpu_freq is given."},
            {"skip_print_timers", OPT_FLAG, NULL, "The timer file is not printed."},
            {"skip_print_stats", OPT_FLAG, NULL, "CK's statistics are not printed."},
            {"no_state_check", OPT_FLAG, NULL, "A change of clock speed stops nothing."},
            {"host_os", OPT_TEXT, "linux-64|linux-32", "ckx runs on Linux."},
            {"target_os", OPT_TEXT, "linux-64|linux-32", "ckx builds where it runs."}),
};

static bool is_in(const OptionGroup *group, const char *name)
{
    g_autoptr(GPtrArray) options = group_options(group);
    return list_find(options, name) != NULL;
}

bool is_ck_option(const char *name)
{
    return is_in(&ck_build_options, name) || is_in(&ck_run_options, name);
}

static const char *look_up(const char *const *pairs, const char *name)
{
    while (*pairs && !text_equal(*pairs, name))
        pairs += 2;
    return *pairs ? pairs[1] : NULL;
}

const char *instead_of_ck_action(const char *name)
{
    /* clang-format off */
    static const char *const pairs[] = {
        "pipeline", "`ckx benchmark ... --save_plan=NAME`, and then `ckx run experiment:NAME`",
        "autotune", "`ckx benchmark` with --vary=FACTOR=a,b,c, or with --search=gcc for flags",
        "run pipeline", "`ckx run experiment:NAME`, on a plan from `ckx benchmark --save_plan=NAME`",
        "detect platform", "`ckx doctor`",
        "add machine", "--target=ssh://HOST",
        "reinstall", "`ckx install`, which builds a changed package again",
        "load_point", "`ckx show` or `ckx export`",
        "get", "`ckx show` or `ckx export`",
        "plot", "`ckx report`",
        "dashboard", "`ckx report`",
        "browse", "`ckx report`",
        NULL,
    };
    /* clang-format on */
    return look_up(pairs, name);
}

const char *instead_of_ck_option(const char *name)
{
    /* clang-format off */
    static const char *const pairs[] = {
        "no_compile", "leave it out, since ckx compiles only what its cache lacks",
        "no_run", "`ckx compile` builds a program without running it",
        "extra_run_cmd", "put the words last, after --, as in `ckx run program:NAME -- WORDS`",
        NULL,
    };
    /* clang-format on */
    return look_up(pairs, name);
}
