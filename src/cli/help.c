/* --help, from the table. */
#include "base/text.h"
#include "cli/commands.h"
#include "report/grid.h"

#define HELP_COLUMN 26
#define NARROW 60
#define NARROW_COLUMN 6

static void print_item(GString *out, const char *name, const char *help, int column)
{
    gsize start = out->len;
    int length = text_width(name);

    column = output_width() < NARROW ? NARROW_COLUMN : column;
    if (length + 4 > column) {
        g_string_append_printf(out, "  %s\n", name);
        print_wrapped(out, output_width(), column, column, "%s", help);
    } else {
        print_wrapped(out, output_width(), column, column, "%s", help);
        g_string_overwrite_len(out, start + 2, name, length);
    }
}

static void print_overview(GString *out)
{
    print_wrapped(out, output_width(), 0, 5, "ckx: reproducible performance experiments");
    g_string_append_c(out, '\n');
    print_wrapped(out, output_width(), 0, 7,
                  "Usage: ckx COMMAND [REPO:]MODULE:ENTRY [--option=value ...] [@file.json]");
    for (const Command *const *row = commands; *row; row++) {
        if (heading_before(*row))
            g_string_append_printf(out, "\n%s:\n", heading_before(*row));
        print_item(out, (*row)->name, (*row)->summary, 15);
    }
    g_string_append_printf(out, "\nTo start:\n");

    g_auto(GStrv) examples = text_split(commands[0]->example, "\n");
    for (char **example = examples; *example; example++)
        g_string_append_printf(out, "  %s\n", *example);
    g_string_append_c(out, '\n');
    print_wrapped(out, output_width(), 0, 0, "`ckx help COMMAND` lists a command's options.");
}

static void print_group(GString *out, const OptionGroup *group)
{
    g_autoptr(GPtrArray) options = group_options(group);

    g_string_append_printf(out, "\n%s:\n", group->title);
    LIST_EACH (const Option, option, options) {
        g_autofree char *usage = option_usage(option), *help = option_help(option);
        print_item(out, usage, help, HELP_COLUMN);
    }
}

static void print_command_help(GString *out, const Command *command)
{
    g_auto(GStrv) examples = text_split(command->example, "\n");

    print_wrapped(out, output_width(), 0, 7, "Usage: ckx %s %s", command->name, command->operands);
    g_string_append_c(out, '\n');
    print_wrapped(out, output_width(), 0, 0, "%s. %s", command->summary,
                  command->description ? command->description : "");
    for (char **example = examples; *example; example++)
        g_string_append_printf(out, "%s  %s\n", example == examples ? "\n" : "", *example);
    for (const OptionGroup *const *group = command->groups; group && *group; group++)
        print_group(out, *group);
    print_group(out, &common_options);
}

static void describe(cJSON *list, const Command *command)
{
    g_autoptr(GPtrArray) options = command_options(command);
    cJSON *described = json_push_object(list);

    json_set_text(described, "name", command->name);
    json_set_text(described, "summary", command->summary);
    for (guint i = 0; i < options->len; i++)
        json_push_text(json_list_in(described, "options"), ((Option *)options->pdata[i])->name);
}

static bool cmd_help(Invocation *call, GError **err)
{
    const char *name = call->operands->len ? call->operands->pdata[0] : NULL;
    const Command *wanted = name ? command_named(name) : NULL;

    if (name && !wanted)
        return fail_no_command(name, err);
    if (wanted)
        print_command_help(call->text, wanted);
    else
        print_overview(call->text);
    for (const Command *const *row = commands; *row; row++) {
        if (!wanted || *row == wanted)
            describe(json_list_in(call->result, "commands"), *row);
    }
    return true;
}

static bool cmd_version(Invocation *call, G_GNUC_UNUSED GError **err)
{
    json_set_text(call->result, "version", PACKAGE_VERSION);
    say(call, "ckx %s", PACKAGE_VERSION);
    return true;
}

const Command help_command = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "Describe a command",
    .most_operands = 1,
    .modules = "",
    .run = cmd_help,
};

const Command version_command = {
    .name = "version",
    .operands = "",
    .summary = "Print the version",
    .modules = "",
    .run = cmd_version,
};
