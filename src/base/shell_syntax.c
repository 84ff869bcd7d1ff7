#include "base/shell_syntax.h"

#include <string.h>

#include "base/text.h"

#define VARIABLE_PREFIX "ckx_value_"

typedef struct {
    ShellContext context;
    bool special;
    /* It has something with quoting rules of its own, which also differ between shells. */
    bool intricate;
    bool in_document, escaping;
    /* If that here-document expands nothing: the word that ends it. */
    const char *verbatim_until;
    size_t until_length;
} Reading;

typedef struct {
    Reading reading;
    GString *outer;     /* for each open bracket or backquote: the context around it, and itself */
    const char *marker; /* what ends the here-document that starts on the next line, or NULL */
    char last_mark;     /* the latest character that is no blank */
} Walk;

/* Quoting starts afresh inside $(...), even within double quotes. */
static void open_bracket(Walk *walk, char bracket)
{
    g_string_append_c(g_string_append_c(walk->outer, (char)walk->reading.context), bracket);
    walk->reading.context = SHELL_UNQUOTED;
    walk->reading.special = true;
}

static bool close_bracket(Walk *walk, char bracket)
{
    GString *outer = walk->outer;

    if (walk->reading.context != SHELL_UNQUOTED || !outer->len ||
        outer->str[outer->len - 1] != bracket)
        return false;
    walk->reading.context = (ShellContext)outer->str[outer->len - 2];
    g_string_truncate(outer, outer->len - 2);
    return true;
}

/* From the line end before a here-document to the last character of its closing line. */
static const char *skip_document(Walk *walk, const char *p)
{
    const char *word = walk->marker + strspn(walk->marker, "- \t'\"\\");
    size_t length = strcspn(word, " \t\n'\";|&<>()");
    bool verbatim = strpbrk(walk->marker, "'\"\\") == word - 1;

    walk->marker = NULL;
    for (; *p; p += strcspn(p, "\n")) {
        p += 1 + strspn(p + 1, "\t");
        if (strncmp(p, word, length) == 0 && (p[length] == '\n' || !p[length]))
            return p + length - 1;
    }
    walk->reading.in_document = true;
    walk->reading.verbatim_until = verbatim ? word : NULL;
    walk->reading.until_length = length;
    return p - 1;
}

static bool starts_intricacy(const char *p)
{
    const char *name = text_after(p, "${");

    for (const char *const *start = WORDS("`", "<<", "((", "$[", "$'", "$\"", "case "); *start;
         start++) {
        if (*p == **start && text_after(p, *start))
            return true;
    }
    return name && name[strspn(name, SHELL_NAME_LETTERS)] != '}';
}

/* Outside all quotes. Returns the last character that it took. */
static const char *step_unquoted(Walk *walk, const char *p, char before)
{
    Reading *reading = &walk->reading;

    reading->special = reading->special || strchr("|&;<>)$*?[#~{!\n", *p);
    if (*p == '\'')
        reading->context = SHELL_SINGLE_QUOTED;
    else if (*p == ')')
        close_bracket(walk, '(');
    /* The bracket after a pattern closes nothing. */
    else if (text_after(p, "case ") && strchr("(;&|\n", walk->last_mark))
        open_bracket(walk, 'c');
    else if (text_after(p, "esac"))
        close_bracket(walk, 'c');
    else if (text_after(p, "<<") && before != '<' && p[2] != '<')
        walk->marker = p + 2;
    else if (*p == '\n' && walk->marker)
        return skip_document(walk, p);
    else if (*p == '#' && strchr(" \t\n;&|()", before)) {
        reading->intricate = true;
        return p + strcspn(p, "\n") - 1;
    }
    return p;
}

static const char *step(Walk *walk, const char *p, char before)
{
    Reading *reading = &walk->reading;
    bool unquoted = reading->context == SHELL_UNQUOTED;

    if (reading->context == SHELL_SINGLE_QUOTED) {
        reading->context = *p == '\'' ? SHELL_UNQUOTED : reading->context;
        return p;
    }
    reading->intricate = reading->intricate || starts_intricacy(p);
    reading->escaping = *p == '\\' && !p[1];
    if (*p == '\\' && p[1])
        return p + 1;
    if (*p == '`' ? !close_bracket(walk, '`') : *p == '(' && (unquoted || before == '$'))
        open_bracket(walk, *p);
    else if (*p == '"')
        reading->context = unquoted ? SHELL_DOUBLE_QUOTED : SHELL_UNQUOTED;
    else if (unquoted)
        return step_unquoted(walk, p, before);
    else if (*p == '$')
        reading->special = true;
    return p;
}

static Reading visit_steps(const char *text, ShellStepVisitor *visit, void *data)
{
    g_autoptr(GString) outer = g_string_new(NULL);
    Walk walk = {.outer = outer};
    char before = ' ';

    for (const char *p = text; *p; p++) {
        ShellContext context = walk.reading.context;
        const char *last = step(&walk, p, before);
        if (visit)
            visit(p, last + 1 - p, context, walk.reading.context, data);
        /* An escaped character is only a letter. */
        before = last == p ? *p : 'x';
        walk.last_mark = strchr(" \t", before) ? walk.last_mark : before;
        p = last;
    }
    return walk.reading;
}

static Reading read_through(const char *text)
{
    return visit_steps(text, NULL, NULL);
}

void shell_each_step(const char *text, ShellStepVisitor *visit, void *data)
{
    visit_steps(text, visit, data);
}

ShellContext shell_context(const char *text)
{
    return read_through(text).context;
}

bool shell_has_syntax(const char *text)
{
    return read_through(text).special;
}

static bool ends_in_variable(const GString *command)
{
    gsize start = command->len;

    while (start && strchr(SHELL_NAME_LETTERS, command->str[start - 1]))
        start--;
    return start && command->str[start - 1] == '$';
}

/* No shell reads a variable's value as syntax, even if we took the context for another. */
static void append_by_variable(GString *command, const char *quoted, Reading reading)
{
    int number = 1;

    /* Counted, because a command is filled in several passes. */
    for (const char *p = command->str; (p = strstr(p, VARIABLE_PREFIX)); p++)
        number++;

    g_autofree char *name = g_strdup_printf(VARIABLE_PREFIX "%d", number),
                    *assignment = g_strdup_printf("%s=%s; ", name, quoted);

    if (reading.in_document || reading.context == SHELL_DOUBLE_QUOTED)
        g_string_append_printf(command, "${%s}", name);
    else if (reading.context == SHELL_SINGLE_QUOTED)
        g_string_append_printf(command, "'\"${%s}\"'", name);
    else
        g_string_append_printf(command, "\"${%s}\"", name);
    g_string_prepend(command, assignment);
}

void shell_append_text(GString *command, const char *value)
{
    Reading reading = read_through(command->str);
    const char *quote = reading.context == SHELL_SINGLE_QUOTED   ? "'"
                        : reading.context == SHELL_DOUBLE_QUOTED ? "\""
                                                                 : "";
    g_autofree char *quoted = shell_quote(value);
    bool plain = !*value || text_equal(quoted, value);

    if (reading.verbatim_until &&
        (!strchr(value, '\n') ||
         !memmem(value, strlen(value), reading.verbatim_until, reading.until_length))) {
        g_string_append(command, value);
        return;
    }
    /* A backslash would escape our quote, or else what follows the value. */
    if (reading.escaping)
        g_string_append_c(command, '\\');
    /* After $NAME, a plain value would become part of the name. */
    if (reading.context != SHELL_SINGLE_QUOTED && !reading.in_document && ends_in_variable(command))
        g_string_append(command, "\"\"");
    if (plain)
        g_string_append(command, value);
    else if (reading.intricate)
        append_by_variable(command, quoted, reading);
    else
        g_string_append_printf(command, "%s%s%s", quote, quoted, quote);
}

char *shell_quote(const char *word)
{
    bool plain = *word && !word[strspn(word, SHELL_NAME_LETTERS "-+=%@:,./")];
    return plain ? g_strdup(word) : g_shell_quote(word);
}

const char *shell_quoted(const char *word)
{
    g_autofree char *quoted = shell_quote(word);
    return g_intern_string(quoted);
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
