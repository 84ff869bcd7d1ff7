#include "cli/commands.h"

#include "base/text.h"
#include "cli/ck_options.h"

extern const Command benchmark_command;
extern const Command run_command;
extern const Command compile_command;
extern const Command resume_command;
extern const Command cancel_command;
extern const Command replay_command;
extern const Command import_command;
extern const Command show_command;
extern const Command compare_command;
extern const Command report_command;
extern const Command export_command;
extern const Command trace_command;
extern const Command detect_command;
extern const Command install_command;
extern const Command clean_command;
extern const Command virtual_command;
extern const Command cat_command;
extern const Command locate_command;
extern const Command add_command;
extern const Command load_command;
extern const Command update_command;
extern const Command ls_command;
extern const Command find_command;
extern const Command search_command;
extern const Command cp_command;
extern const Command mv_command;
extern const Command rm_command;
extern const Command zip_command;
extern const Command unzip_command;
extern const Command pull_command;
extern const Command status_command;
extern const Command commit_command;
extern const Command push_command;
extern const Command list_points_command;
extern const Command check_command;
extern const Command gc_command;
extern const Command doctor_command;
extern const Command help_command;
extern const Command version_command;

/* clang-format off */
const Command *const commands[] = {
    &benchmark_command,
    &run_command,
    &compile_command,
    &resume_command,
    &cancel_command,
    &replay_command,
    &import_command,
    &show_command,
    &compare_command,
    &report_command,
    &export_command,
    &trace_command,
    &list_points_command,
    &detect_command,
    &install_command,
    &clean_command,
    &virtual_command,
    &cat_command,
    &locate_command,
    &add_command,
    &load_command,
    &update_command,
    &ls_command,
    &find_command,
    &search_command,
    &cp_command,
    &mv_command,
    &rm_command,
    &zip_command,
    &unzip_command,
    &pull_command,
    &status_command,
    &commit_command,
    &push_command,
    &check_command,
    &gc_command,
    &doctor_command,
    &help_command,
    &version_command,
    NULL,
};
/* clang-format on */

const char *heading_before(const Command *command)
{
    static const struct {
        const Command *first;
        const char *heading;
    } sections[] = {
        {&benchmark_command, "Measuring"},
        {&import_command, "Results"},
        {&detect_command, "Software and packages"},
        {&add_command, "Entries"},
        {&zip_command, "Sharing"},
        {&check_command, "Upkeep and help"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (sections[i].first == command)
            return sections[i].heading;
    }
    return NULL;
}

/* CK's other names for a command, each followed by ours. */
static const char *const synonyms[] = {
    "list", "ls",     "ren", "mv",     "rename", "mv",    "move", "mv", "copy",
    "cp",   "remove", "rm",  "delete", "rm",     "where", "find", NULL,
};

const Command *command_named(const char *name)
{
    g_autofree char *normal = g_strdelimit(g_strdup(name), "-", '_');
    const char *wanted = normal;

    for (const char *const *pair = synonyms; *pair; pair += 2)
        wanted = text_equal(normal, pair[0]) ? pair[1] : wanted;
    for (const Command *const *command = commands; *command; command++) {
        if (text_equal((*command)->name, wanted))
            return *command;
    }
    return NULL;
}

bool fail_no_command(const char *name, GError **err)
{
    const char *names[G_N_ELEMENTS(commands)] = {0}, *instead = instead_of_ck_action(name);

    if (instead)
        return fail_usage(err, "there is no command \"%s\"; in place of CK's, use %s", name,
                          instead);
    for (size_t i = 0; commands[i]; i++)
        names[i] = commands[i]->name;

    g_autofree char *suggestion = text_suggestion(name, "", names);
    return fail_usage(err, "there is no command \"%s\"%s; `ckx help` lists them", name, suggestion);
}
