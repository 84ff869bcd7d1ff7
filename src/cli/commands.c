#include "cli/commands.h"

#include "base/text.h"
#include "cli/ck_options.h"
#include "cli/help.h"

extern const Command benchmark_command, run_command, compile_command, resume_command,
    cancel_command, replay_command, import_command, show_command, compare_command, history_command,
    report_command, export_command, trace_command, detect_command, install_command, clean_command,
    virtual_command, cat_command, locate_command, add_command, load_command, update_command,
    ls_command, find_command, search_command, cp_command, mv_command, rm_command, zip_command,
    unzip_command, pull_command, status_command, commit_command, push_command, list_points_command,
    check_command, gc_command, doctor_command;

typedef struct {
    bool all;
} HelpArgs;

static const OptionGroup help_options = {
    "Help",
    OPTIONS(
        {OPTION(HelpArgs, all), OPT_FLAG, NULL, "List every option, with CK's and the rare ones."}),
};

static bool cmd_help(Invocation *call, GError **err)
{
    const HelpArgs *args = options_of(call, &help_options);
    const char *name = first_operand(call);
    const CommandRow *wanted = name ? command_find(name, err) : NULL;

    if (wanted)
        help_on_command(call, wanted, args->all);
    else if (!name)
        help_overview(call, commands);
    return wanted || !name;
}

static bool cmd_version(Invocation *call, G_GNUC_UNUSED GError **err)
{
    json_set_text(call->result, "version", PACKAGE_VERSION);
    say(call, "ckx %s", PACKAGE_VERSION);
    return true;
}

static const Command help_command = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "Describe a command",
    .most_operands = 1,
    .modules = "",
    .groups = GROUPS(&help_options),
    .run = cmd_help,
};

static const Command version_command = {
    .name = "version",
    .operands = "",
    .summary = "Print the version",
    .modules = "",
    .run = cmd_version,
};

const CommandRow commands[] = {
    {&benchmark_command, "Measuring",
     .usual = "cmd name vary flags build env repetitions extract baseline gate record_uoa dry_run"},
    {&run_command,
     .usual = "flags cmd_key env deps vary repetitions timeout target record_uoa dry_run trust"},
    {&compile_command, .usual = "flags lflags deps env dry_run trust"},
    {&resume_command, .guard = {.changes = true}},
    {&cancel_command, .guard = {.changes = true}},
    {&replay_command,
     .usual = "recording point repetitions deps bind target record_uoa dry_run unpack trust"},
    {&import_command, "Results",
     .usual = "name encoding delimiter columns skip metric by baseline unit record_uoa tags"},
    {&show_command, .usual = "metric by baseline where group sort recording top all tags out"},
    {&compare_command, .usual = "metric by baseline margin gate where group recording all out"},
    {&history_command},
    {&report_command,
     .usual = "output chart overwrite anonymous metric by baseline where recording"},
    {&export_command},
    {&trace_command},
    {&list_points_command},
    {&detect_command, "Software and packages"},
    {&install_command},
    {&clean_command, .guard = {.changes = true, .bare_is_module = true, .tags_choose = true}},
    {&virtual_command},
    {&cat_command},
    {&locate_command},
    {&add_command, "Entries"},
    {&load_command},
    {&update_command, .guard = {.changes = true, .bare_is_module = true}},
    {&ls_command},
    {&find_command},
    {&search_command},
    {&cp_command, .guard = {.changes = true, .first_only = true, .bare_is_module = true}},
    {&mv_command, .guard = {.changes = true, .first_only = true, .bare_is_module = true}},
    {&rm_command, .guard = {.changes = true, .bare_is_module = true, .tags_choose = true}},
    {&zip_command, "Sharing"},
    {&unzip_command},
    {&pull_command, .guard = {.changes = true, .not_with = "url"}},
    {&status_command},
    {&commit_command, .guard = {.changes = true}},
    {&push_command, .guard = {.changes = true}},
    {&check_command, "Upkeep and help",
     .guard = {.changes = true, .only_with = "repair", .bare_is_module = true}},
    {&gc_command},
    {&doctor_command},
    {&help_command},
    {&version_command},
    {0},
};

/* CK's other names for a command, each followed by ours. */
static const char *const synonyms[] = {
    "list", "ls",     "ren", "mv",     "rename", "mv",    "move", "mv", "copy",
    "cp",   "remove", "rm",  "delete", "rm",     "where", "find", NULL,
};

const CommandRow *command_find(const char *name, GError **err)
{
    g_autofree char *normal = g_strdelimit(g_strdup(name), "-", '_');
    const char *wanted = normal, *names[G_N_ELEMENTS(commands)] = {0};

    for (const char *const *pair = synonyms; *pair; pair += 2)
        wanted = text_equal(normal, pair[0]) ? pair[1] : wanted;
    for (const CommandRow *row = commands; row->command; row++) {
        if (text_equal(row->command->name, wanted))
            return row;
        names[row - commands] = row->command->name;
    }

    g_autofree char *suggestion = text_suggestion(name, "", names);
    if (instead_of_ck_action(name))
        error_set(err, CKX_USAGE, "there is no command \"%s\"; in place of CK's, use %s", name,
                  instead_of_ck_action(name));
    else
        error_set(err, CKX_USAGE, "there is no command \"%s\"%s; `ckx help` lists them", name,
                  suggestion);
    return NULL;
}
