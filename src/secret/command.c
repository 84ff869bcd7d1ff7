#include "secret/command.h"

#include <string.h>

#include "base/shell.h"

typedef struct {
    size_t start, end;
    ShellContext context;
} Origin;

struct Unquoted {
    const char *command;
    GString *text;
    GByteArray *marks;
    GArray *origins;
};

/* It stands for `length` bytes from `at`, and is the last of them. */
static void add(Unquoted *unquoted, const char *at, size_t length, ShellContext context,
                guint8 marks)
{
    Origin origin = {at - unquoted->command, at + length - unquoted->command, context};

    g_string_append_c(unquoted->text, at[length - 1]);
    g_byte_array_append(unquoted->marks, &marks, 1);
    g_array_append_val(unquoted->origins, origin);
}

static bool expands(const char *at)
{
    return *at == '`' || (*at == '$' && at[1] && strchr(SHELL_NAME_LETTERS "{(<#$?!@*-'", at[1]));
}

static void take_step(const char *step, size_t length, ShellContext before, ShellContext after,
                      void *unquoted)
{
    bool is_escape = length == 2 && *step == '\\';

    if (is_escape && step[1] == '\n')
        return;
    if (is_escape && (before == SHELL_UNQUOTED || strchr("$`\"\\", step[1]))) {
        add(unquoted, step, 2, before, before == SHELL_UNQUOTED ? 0 : MARK_QUOTED);
    } else if (length > 1) {
        /* In a comment or a here-document, quotes are text. */
        for (size_t i = 0; i < length; i++)
            add(unquoted, step + i, 1, before,
                step[i] == '\n'                   ? MARK_BREAK
                : !is_escape && expands(step + i) ? MARK_EXPANDS
                                                  : MARK_QUOTED);
    } else if (before == after || !strchr("'\"", *step)) {
        add(unquoted, step, 1, before,
            before == SHELL_UNQUOTED && *step == '$' && step[1] == '\''
                ? MARK_EXPANDS | MARK_OPENS_QUOTE
            : before != SHELL_SINGLE_QUOTED && expands(step) ? MARK_EXPANDS
            : before != SHELL_UNQUOTED && before == after    ? MARK_QUOTED
            : strchr(" \t\n;&|<>()", *step)                  ? MARK_BREAK
                                                             : 0);
    }
}

Unquoted *unquoted_new(const char *command)
{
    Unquoted *unquoted = g_new(Unquoted, 1);

    *unquoted = (Unquoted){command, g_string_new(NULL), g_byte_array_sized_new(1),
                           g_array_new(false, false, sizeof(Origin))};
    shell_each_step(command, take_step, unquoted);
    return unquoted;
}

void unquoted_free(Unquoted *unquoted)
{
    g_string_free(unquoted->text, true);
    g_byte_array_unref(unquoted->marks);
    g_array_unref(unquoted->origins);
    g_free(unquoted);
}

Passage unquoted_passage(const Unquoted *unquoted)
{
    return (Passage){unquoted->text->str, unquoted->text->len, unquoted->marks->data, false};
}

const char *unquoted_locate(const Unquoted *unquoted, size_t *start, size_t *end)
{
    static const char *const changes[3][3] = {
        [SHELL_UNQUOTED] = {"", "'", "\""},
        [SHELL_SINGLE_QUOTED] = {"'", "", "'\""},
        [SHELL_DOUBLE_QUOTED] = {"\"", "\"'", ""},
    };
    const Origin *first = &g_array_index(unquoted->origins, Origin, *start),
                 *last = &g_array_index(unquoted->origins, Origin, *end - 1);

    *start = first->start;
    *end = last->end;
    return changes[first->context][last->context];
}
