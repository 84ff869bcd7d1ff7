#include "cli/complete.h"

#include <string.h>

#include "base/text.h"
#include "cli/commands.h"

static void offer(GString *out, const char *typed, const char *first, const char *second)
{
    g_autofree char *whole = g_strconcat(first, second, NULL), *safe = text_printable(whole, false);

    if (g_str_has_prefix(safe, typed))
        g_string_append_printf(out, "%s\n", safe);
}

static void offer_options(GString *out, const Command *command, const char *typed)
{
    g_autoptr(GPtrArray) options = command_options(command);

    LIST_EACH (const Option, option, options) {
        g_autofree char *flag = g_strconcat("--", option->name,
                                            option->type == OPT_FLAG  ? ""
                                            : option->type == OPT_MAP ? "."
                                                                      : "=",
                                            NULL);
        g_auto(GStrv) values = text_split(option_argument(option), "|");
        if (!strchr(typed, '='))
            offer(out, typed, flag, "");
        for (char **value = values; *value && values[1] && strchr(typed, '='); value++)
            offer(out, typed, flag, *value);
    }
}

static void offer_entries(GString *out, const Command *command, const char *typed)
{
    const char *colon = strrchr(typed, ':');

    if (!colon) {
        g_auto(GStrv) modules =
            text_split(command->modules ? command->modules
                                        : "experiment,program,package,soft,env,dataset,repo",
                       ",");
        for (char **module = modules; *module; module++)
            offer(out, typed, *module, ":");
        return;
    }

    g_autofree char *prefix = g_strndup(typed, colon + 1 - typed);
    g_autoptr(Store) store = store_open();
    g_autoptr(Cid) cid = cid_parse(prefix, NULL);
    g_autoptr(GPtrArray) entries = cid ? store_list(store, cid, NULL) : NULL;
    LIST_EACH (const Entry, entry, entries)
        offer(out, typed, prefix, entry->name);
}

void print_completions(GString *out, char **words)
{
    guint count = g_strv_length(words);
    const char *typed = count ? words[count - 1] : "";
    const CommandRow *chosen = count > 1 ? command_find(words[0], NULL) : NULL;
    const Command *command = chosen ? chosen->command : NULL;

    if (count <= 1 || (command && text_equal(command->name, "help") && typed[0] != '-')) {
        for (const CommandRow *row = commands; row->command; row++)
            offer(out, typed, row->command->name, "");
    } else if (command && typed[0] == '-') {
        offer_options(out, command, typed);
    } else if (command) {
        offer_entries(out, command, typed);
    }
}
