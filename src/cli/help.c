#include "cli/help.h"

#include "base/text.h"
#include "report/grid.h"

#define HELP_COLUMN 26
#define NARROW 60
#define NARROW_COLUMN 6

/* Adds the command to the result, and returns how many options it has. */
static guint describe(Invocation *call, const Command *command)
{
    g_autoptr(GPtrArray) options = command_options(command);
    cJSON *described = json_push_object(json_list_in(call->result, "commands"));

    json_set_text(described, "name", command->name);
    json_set_text(described, "summary", command->summary);
    LIST_EACH (const Option, option, options)
        json_push_text(json_list_in(described, "options"), option->name);
    return options->len;
}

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

void help_overview(Invocation *call, const CommandRow *rows)
{
    GString *out = call->text;

    print_wrapped(out, output_width(), 0, 5, "ckx: reproducible performance experiments");
    g_string_append_c(out, '\n');
    print_wrapped(out, output_width(), 0, 7,
                  "Usage: ckx COMMAND [REPO:]MODULE:ENTRY [--option=value ...] [@file.json]");
    for (const CommandRow *row = rows; row->command; row++) {
        if (row->heading)
            g_string_append_printf(out, "\n%s:\n", row->heading);
        print_item(out, row->command->name, row->command->summary, 15);
        describe(call, row->command);
    }
    g_string_append_printf(out, "\nTo start:\n");

    g_auto(GStrv) examples = text_split(rows->command->example, "\n");
    for (char **example = examples; *example; example++)
        g_string_append_printf(out, "  %s\n", *example);
    g_string_append_c(out, '\n');
    print_wrapped(out, output_width(), 0, 0, "`ckx help COMMAND` lists a command's options.");
}

/* Returns how many there are. */
static guint print_options(GString *out, const char *title, const GPtrArray *options)
{
    g_string_append_printf(out, "\n%s:\n", title);
    LIST_EACH (const Option, option, options) {
        g_autofree char *usage = option_usage(option), *help = option_help(option);
        print_item(out, usage, help, HELP_COLUMN);
    }
    return options->len;
}

static guint print_usual(GString *out, const CommandRow *row)
{
    g_auto(GStrv) names = text_split(row->usual, " ");
    g_autoptr(GPtrArray) options = g_ptr_array_new();

    for (char **name = names; *name; name++)
        g_ptr_array_add(options, (void *)command_option(row->command, *name));
    return print_options(out, "Main options", options);
}

static guint print_groups(GString *out, const Command *command, bool all)
{
    g_autoptr(GPtrArray) groups = command_groups(command);
    guint count = 0;

    LIST_EACH (const OptionGroup, group, groups) {
        g_autoptr(GPtrArray) options = group_options(group);
        if (all || group != &cid_options)
            count += print_options(out, group->title, options);
    }
    return count;
}

void help_on_command(Invocation *call, const CommandRow *row, bool all)
{
    const Command *command = row->command;
    guint total = describe(call, command);
    g_auto(GStrv) examples = text_split(command->example, "\n");
    GString *out = call->text;

    print_wrapped(out, output_width(), 0, 7, "Usage: ckx %s %s", command->name, command->operands);
    g_string_append_c(out, '\n');
    print_wrapped(out, output_width(), 0, 0, "%s. %s", command->summary,
                  command->description ? command->description : "");
    for (char **example = examples; *example; example++)
        g_string_append_printf(out, "%s  %s\n", example == examples ? "\n" : "", *example);

    guint shown = row->usual && !all ? print_usual(out, row) : print_groups(out, command, all);
    if (shown < total)
        print_wrapped(g_string_append_c(out, '\n'), output_width(), 0, 0,
                      "`ckx help %s --all` adds %u more options: %s.", command->name, total - shown,
                      row->usual ? "the rarer ones and CK's" : "CK's ways to name an entry");
}
