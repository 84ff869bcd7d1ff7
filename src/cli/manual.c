#include "cli/manual.h"

#include "base/fs_draft.h"
#include "base/text.h"
#include "cli/commands.h"

#define MAX_TEMPLATE_BYTES ((size_t)1 << 20)

static void roff_line(GString *page, const char *request, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);

    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "\"", "\\(dq", 0);
    g_string_append_printf(page, "%s\\&%s\n", request, escaped->str);
}

static void add_group(GString *page, const OptionGroup *group)
{
    g_autoptr(GPtrArray) options = group_options(group);

    roff_line(page, ".SS ", group->title);
    LIST_EACH (const Option, option, options) {
        g_autofree char *usage = option_usage(option), *help = option_help(option);
        roff_line(page, ".TP\n.B ", usage);
        roff_line(page, "", help);
    }
}

static bool write_command_page(const Command *command, const char *dir, GError **err)
{
    g_autoptr(GString) page = g_string_new(NULL);
    g_autofree char *name = g_strdup_printf("ckx-%s.1", command->name),
                    *upper = g_ascii_strup(command->name, -1);
    g_autofree char *synopsis = g_strdup_printf("ckx %s %s", command->name, command->operands);
    g_auto(GStrv) examples = text_split(command->example, "\n");
    g_autoptr(GPtrArray) groups = command_groups(command);

    g_string_printf(page, ".TH CKX-%s 1 \"\" \"ckx %s\"\n.SH NAME\nckx-%s \\- %s\n", upper,
                    PACKAGE_VERSION, command->name, command->summary);
    roff_line(page, ".SH SYNOPSIS\n.B ", synopsis);
    roff_line(page, ".SH DESCRIPTION\n",
              command->description ? command->description : command->summary);
    g_string_append(page, ".SH OPTIONS\n");
    LIST_EACH (const OptionGroup, group, groups)
        add_group(page, group);
    for (char **example = examples; *example; example++)
        roff_line(page, example == examples ? ".SH EXAMPLES\n.nf\n" : "", *example);
    g_string_append(page, ".fi\n.SH SEE ALSO\n.BR ckx (1)\n");
    return fs_write_text(dir, name, page->str, err);
}

bool write_manual(const char *template_path, const char *dir, GError **err)
{
    g_autofree char *template = fs_read(template_path, MAX_TEMPLATE_BYTES, NULL, err);
    g_autoptr(GString) page = g_string_new(template), list = g_string_new(NULL);

    if (!template || !fs_make_dirs(dir, err))
        return false;
    for (const CommandRow *row = commands; row->command; row++) {
        const Command *command = row->command;
        if (row->heading)
            roff_line(list, ".SS ", row->heading);
        g_string_append_printf(list, ".TP\n.BR ckx-%s (1)\n", command->name);
        roff_line(list, "", command->summary);
        if (!write_command_page(command, dir, err))
            return false;
    }
    g_string_replace(page, "@COMMANDS@\n", list->str, 0);
    g_string_replace(page, "@VERSION@", PACKAGE_VERSION, 0);
    return fs_write_text(dir, "ckx.1", page->str, err);
}
