#include "base/shell.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"

static bool only_a_shell_knows(const char *word)
{
    size_t name = strspn(word, SHELL_NAME_LETTERS);

    return (name && word[name] == '=') ||
           g_strv_contains(WORDS(".", ":", "cd", "command", "eval", "exec", "exit", "export",
                                 "read", "set", "source", "trap", "type", "ulimit", "umask",
                                 "unset", "wait"),
                           word);
}

GStrv shell_plain_words(const char *command)
{
    g_auto(GStrv) words = NULL;

    if (shell_has_syntax(command) || !g_shell_parse_argv(command, NULL, &words, NULL) ||
        only_a_shell_knows(words[0]))
        return NULL;
    return g_steal_pointer(&words);
}

bool shell_is_needed(const char *command)
{
    g_auto(GStrv) words = shell_plain_words(command);
    return !words;
}

GStrv shell_command_argv(const char *command, const char *shell)
{
    GStrv words = shell_plain_words(command);
    return words ? words : g_strdupv((char **)WORDS(shell, "-c", command));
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
    return *name && !g_ascii_isdigit(*name) && !name[strspn(name, SHELL_NAME_LETTERS)];
}

GStrv shell_variables_named(const char *command)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    bool in_sum = false, after_dollar = false;

    for (const char *at = command; *at;) {
        size_t length = strspn(at, SHELL_NAME_LETTERS);
        g_autofree char *name = length && (in_sum || after_dollar) ? g_strndup(at, length) : NULL;
        if (name && is_variable_name(name))
            g_strv_builder_add(names, name);
        in_sum = text_after(at, "$((") || (in_sum && !text_after(at, "))"));
        after_dollar = *at == '$' || (after_dollar && strchr("{#!", *at));
        at += length ? length : 1;
    }
    return g_strv_builder_end(names);
}

char *shell_expand_variables(const char *text, GStrv environment)
{
    GString *out = g_string_new(NULL);

    while (*text) {
        bool braces = text[0] == '$' && text[1] == '{';
        const char *start = text + 1 + braces;
        size_t length = *text == '$' ? strspn(start, SHELL_NAME_LETTERS) : 0;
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
