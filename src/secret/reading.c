#include "secret/reading.h"

#include <string.h>

#include "base/shell.h"

#define LONGEST_VALUE 16384

size_t report(Scan *scan, Sighting sighting, size_t otherwise)
{
    if (sighting.start >= sighting.end)
        return otherwise;
    scan->suspects = !scan->visit;
    return scan->visit && scan->visit(&sighting, scan->data) ? MAX(sighting.end, otherwise)
                                                             : otherwise;
}

Sighting sighting_of(const char *name, Secrecy secrecy)
{
    return (Sighting){.name = name, .name_length = strlen(name), .secrecy = secrecy};
}

/* The & in password=a&user=b, but not that in password=a&b. */
static bool starts_next_pair(const Scan *scan, size_t at)
{
    size_t end = at + 1;

    if (!is_one_of(char_at(scan, at), "&;,"))
        return false;
    while (is_in_name(char_at(scan, end)))
        end++;
    return end > at + 1 && char_at(scan, end) == '=' && !is_one_of(char_at(scan, end + 1), "= ");
}

bool ends_value(const Scan *scan, size_t at, Reach reach)
{
    char letter = char_at(scan, at);

    if (!letter || is_marked(scan, at, MARK_BREAK | MARK_EXPANDS))
        return true;
    if (reach == TO_WORD_END)
        return false;
    if (g_ascii_iscntrl(letter) || letter == '`' || quote_length(scan, at) ||
        (letter == '\\' && is_one_of(char_at(scan, at + 1), "nr")))
        return true;
    return reach == TO_BLANK && (letter == ' ' || starts_next_pair(scan, at));
}

static bool take_quoted(const Scan *scan, size_t at, Sighting *sighting)
{
    size_t opening = quote_length(scan, at);
    char quote = opening ? char_at(scan, at + opening - 1) : '\0';

    for (size_t end = at + opening; opening && end < at + LONGEST_VALUE; end++) {
        char letter = char_at(scan, end);
        if (!letter || letter == '\n' || is_marked(scan, end, MARK_BREAK))
            break;
        if (is_marked(scan, end, MARK_EXPANDS) ||
            (quote_length(scan, end) == opening && char_at(scan, end + opening - 1) == quote)) {
            sighting->start = at + opening;
            sighting->end = end;
            return true;
        }
        end += letter == '\\' && quote == '"' && !is_marked(scan, end + 1, MARK_BREAK);
    }
    return false;
}

/* The end of a sentence or a list, unless it closes a bracket of the value's. */
static bool is_punctuation(const Scan *scan, size_t start, size_t at)
{
    static const char closing[] = ")]}", opening[] = "([{";
    char letter = char_at(scan, at);

    if (!is_one_of(letter, closing))
        return is_one_of(letter, ",; ");
    return !memchr(scan->passage->data + start, opening[strchr(closing, letter) - closing],
                   at - start);
}

bool take_default(const Scan *scan, size_t name, Sighting *sighting)
{
    size_t at = name;

    while (at < name + LONGEST_SECRET_NAME && is_one_of(char_at(scan, at), SHELL_NAME_LETTERS))
        at++;
    if (name < 2 || !has_at(scan, name - 2, "${") ||
        !(has_at(scan, at, ":-") || has_at(scan, at, ":=")))
        return false;
    sighting->start = sighting->end = at + strlen(":-");
    while (sighting->end < at + LONGEST_INNER_VALUE && char_at(scan, sighting->end) != '}' &&
           !ends_value(scan, sighting->end, TO_WORD_END))
        sighting->end++;
    return true;
}

bool take_value(const Scan *scan, size_t at, Reach reach, Sighting *sighting)
{
    if (take_default(scan, at + strlen("${"), sighting))
        return true;
    /* $'X' */
    at += char_at(scan, at) == '$' && is_marked(scan, at, MARK_OPENS_QUOTE);
    if (take_quoted(scan, at, sighting))
        return true;
    sighting->start = sighting->end = at + (reach == TO_WORD_END ? 0 : quote_length(scan, at));
    size_t longest = at < scan->rejected_until ? LONGEST_INNER_VALUE : LONGEST_VALUE;

    while (sighting->end < at + longest && !ends_value(scan, sighting->end, reach))
        sighting->end++;
    while (reach != TO_WORD_END && sighting->end > sighting->start &&
           is_punctuation(scan, sighting->start, sighting->end - 1))
        sighting->end--;
    return false;
}

static bool starts_shell_word(const Scan *scan, size_t at)
{
    return scan->passage->marks && (!at || is_marked(scan, at - 1, MARK_BREAK));
}

/* Otherwise a quoted word that starts with NAME= is more likely a command, as for sh -c. */
static bool is_for_env(const Scan *scan, size_t at)
{
    return (at >= 4 && has_at(scan, at - 4, "env ")) || (at >= 3 && has_at(scan, at - 3, "-e "));
}

Reach reach_of(const Scan *scan, size_t name, size_t value)
{
    bool is_own_word = starts_shell_word(scan, value) || (is_marked(scan, value, MARK_QUOTED) &&
                                                          !is_marked(scan, value - 1, MARK_QUOTED));

    return is_own_word || (starts_shell_word(scan, name) &&
                           (!is_marked(scan, name, MARK_QUOTED) || char_at(scan, name) == '-' ||
                            is_for_env(scan, name)))
               ? TO_WORD_END
               : TO_BLANK;
}
