#include "base/shell.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"

#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

char *shell_quote(const char *word)
{
    bool plain = *word && !word[strspn(word, NAME_LETTERS "-+=%@:,./")];
    return plain ? g_strdup(word) : g_shell_quote(word);
}

char *shell_join(const char *const *words)
{
    GString *line = g_string_new(NULL);

    for (; *words; words++) {
        g_autofree char *quoted = shell_quote(*words);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
    }
    return g_string_free(line, false);
}

/* Quoting starts afresh inside $(...), even within double quotes. */
static ShellContext open_bracket(GString *outer, ShellContext context, bool *special)
{
    g_string_append_c(outer, (char)context);
    *special = true;
    return SHELL_UNQUOTED;
}

static ShellContext close_bracket(GString *outer)
{
    ShellContext context = (ShellContext)outer->str[outer->len - 1];

    g_string_truncate(outer, outer->len - 1);
    return context;
}

/* Walks the quotes, and notes whether anything outside them means something to a shell. */
static ShellContext walk(const char *text, bool *special)
{
    g_autoptr(GString) outer = g_string_new(NULL); /* the contexts around open brackets */
    ShellContext context = SHELL_UNQUOTED;

    for (const char *p = text; *p; p++) {
        if (context == SHELL_SINGLE_QUOTED)
            context = *p == '\'' ? SHELL_UNQUOTED : context;
        else if (*p == '(' && (context == SHELL_UNQUOTED || (p > text && p[-1] == '$')))
            context = open_bracket(outer, context, special);
        else if (*p == ')' && context == SHELL_UNQUOTED && outer->len)
            context = close_bracket(outer);
        else if (*p == '\\' && p[1])
            p++;
        else if (*p == '"')
            context = context == SHELL_UNQUOTED ? SHELL_DOUBLE_QUOTED : SHELL_UNQUOTED;
        else if (*p == '\'' && context == SHELL_UNQUOTED)
            context = SHELL_SINGLE_QUOTED;
        else if (strchr(context == SHELL_UNQUOTED ? "|&;<>()$`*?[#~{!\n" : "$`", *p))
            *special = true;
    }
    return context;
}

ShellContext shell_context(const char *text)
{
    bool special;
    return walk(text, &special);
}

static bool only_a_shell_knows(const char *word)
{
    size_t name = strspn(word, NAME_LETTERS);

    return (name && word[name] == '=') ||
           g_strv_contains(WORDS(".", ":", "cd", "command", "eval", "exec", "exit", "export",
                                 "read", "set", "source", "trap", "type", "ulimit", "umask",
                                 "unset", "wait"),
                           word);
}

GStrv shell_plain_words(const char *command)
{
    g_auto(GStrv) words = NULL;
    bool special = false;

    walk(command, &special);
    if (special || !g_shell_parse_argv(command, NULL, &words, NULL) || only_a_shell_knows(words[0]))
        return NULL;
    return g_steal_pointer(&words);
}

GStrv shell_command_argv(const char *command, const char *shell)
{
    GStrv words = shell_plain_words(command);
    return words ? words : g_strdupv((char **)WORDS(shell, "-c", command));
}

static bool ends_in_variable(const GString *command)
{
    gsize start = command->len;

    while (start && strchr(NAME_LETTERS, command->str[start - 1]))
        start--;
    return start && command->str[start - 1] == '$';
}

void shell_append_text(GString *command, const char *value)
{
    ShellContext context = shell_context(command->str);
    const char *quote = context == SHELL_SINGLE_QUOTED   ? "'"
                        : context == SHELL_DOUBLE_QUOTED ? "\""
                                                         : "";
    g_autofree char *quoted = shell_quote(value);

    /* After $NAME, a plain value would become part of the name. */
    if (context != SHELL_SINGLE_QUOTED && ends_in_variable(command))
        g_string_append(command, "\"\"");
    if (!*value || text_equal(quoted, value))
        g_string_append(command, value);
    else
        g_string_append_printf(command, "%s%s%s", quote, quoted, quote);
}

char *shell_find_program(const char *name, const char *search_path, const char *dir)
{
    g_auto(GStrv) folders = g_strsplit(search_path ? search_path : "/usr/bin:/bin", ":", -1);

    if (strchr(name, '/')) {
        g_autofree char *path = g_canonicalize_filename(name, dir);
        return fs_is_program(path) ? g_steal_pointer(&path) : NULL;
    }
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *absolute = g_canonicalize_filename(*folder, dir);
        g_autofree char *path = fs_join(absolute, name);
        if (fs_is_program(path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

bool is_variable_name(const char *name)
{
    return *name && !g_ascii_isdigit(*name) && !name[strspn(name, NAME_LETTERS)];
}

char *shell_expand_variables(const char *text, GStrv environment)
{
    GString *out = g_string_new(NULL);

    while (*text) {
        bool braces = text[0] == '$' && text[1] == '{';
        const char *start = text + 1 + braces;
        size_t length = *text == '$' ? strspn(start, NAME_LETTERS) : 0;
        if (!length || (braces && start[length] != '}')) {
            g_string_append_c(out, *text++);
            continue;
        }
        g_autofree char *name = g_strndup(start, length);
        const char *value = g_environ_getenv(environment, name);
        g_string_append(out, value ? value : "");
        text = start + length + braces;
    }
    return g_string_free(out, false);
}
