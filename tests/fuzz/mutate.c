/* Changes that keep text well-formed, so that they reach the code behind the parser. */
#include <string.h>

#include "fuzz.h"

#define TRIES 40

/* clang-format off */
static const char *const awkward_values[] = {
    "0", "1", "2", "-1", "0.5", "-0.0", "1e-320", "1e308", "-1e308", "1e999", "32768", "2147483647",
    "2147483648", "18446744073709551615", "null", "true", "false", "NaN", "[]", "{}", "[1,2]",
    "[\"a\",null]", "[{}]", "[[]]", "{\"a\":1}", "{\"a\":\"b\"}", "{\"a\":{\"b\":[]}}", "\"\"",
    "\"0\"", "\"-1\"", "\"1e308\"", "\"..\"", "\"../x\"", "\"a/b\"", "\"*\"", "\"%s%n\"",
    "\"\\u001b[2J\"", "\"\\u009b2J\"", "\"\\u0000\"", "\"\\ud800\"", "\"a\\nb\"", "\"\\u65e5\\u672c\"",
    "\"<script>fuzz\"", "\"failed\"", "\"unavailable\"", "\"yes\"", "\"no\"",
    "\"a long text, a long text, a long text, a long text, a long text, a long text, a long text\"",
};
/* clang-format on */

typedef struct {
    size_t start, end;
} Span;

static size_t below(GRand *random, size_t count)
{
    return (size_t)g_rand_int_range(random, 0, (gint32)count);
}

static size_t end_of_value(const GString *text, size_t at)
{
    int depth = 0;

    for (bool quoted = false; at < text->len; at++) {
        char c = text->str[at];
        if (quoted && c == '\\')
            at++;
        else if (c == '"')
            quoted = !quoted;
        else if (!quoted && !depth && strchr(",:;=]} \n", c))
            break;
        else if (!quoted)
            depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    }
    return MIN(at, text->len);
}

/* A key counts as a value. Empty if none was found. */
static Span pick_value(const GString *text, GRand *random)
{
    for (int try = 0; try < TRIES; try++) {
        size_t at = below(random, text->len);
        if (!text->str[at] || !strchr(",:;=[{\n", text->str[at]))
            continue;
        at += 1 + strspn(text->str + at + 1, " \n");
        return (Span){at, end_of_value(text, at)};
    }
    return (Span){0, 0};
}

static Span pick_line(const GString *text, GRand *random)
{
    size_t start = below(random, text->len);

    while (start && text->str[start - 1] != '\n')
        start--;
    return (Span){start, MIN(text->len, start + strcspn(text->str + start, "\n") + 1)};
}

/* A key with its value, or else the item alone; and the comma after it. */
static Span whole_member(const GString *text, Span span)
{
    if (text->str[span.end] == ':')
        span.end = end_of_value(text, span.end + 1 + strspn(text->str + span.end + 1, " "));
    span.end += text->str[span.end] == ',';
    return span;
}

static char *text_of(const GString *text, Span span)
{
    return g_strndup(text->str + span.start, span.end - span.start);
}

static void replace(GString *text, Span span, const char *with)
{
    g_string_erase(text, (gssize)span.start, (gssize)(span.end - span.start));
    g_string_insert(text, (gssize)span.start, with);
}

static void change(GString *text, GRand *random)
{
    Span value = pick_value(text, random), other = pick_value(text, random),
         line = pick_line(text, random);
    g_autofree char *own = text_of(text, value), *borrowed = text_of(text, other),
                    *member = text_of(text, whole_member(text, other)),
                    *whole_line = text_of(text, line);
    const char *awkward = awkward_values[below(random, G_N_ELEMENTS(awkward_values))];

    switch (below(random, 12)) {
    case 0:
        replace(text, value, borrowed);
        break;
    case 1:
    case 2:
        replace(text, whole_member(text, value), "");
        break;
    case 3:
        replace(text, (Span){other.start, other.start}, member);
        break;
    case 4:
        replace(text, (Span){line.start, line.start}, whole_line);
        break;
    case 5:
        replace(text, line, "");
        break;
    case 6:
    case 7:
        /* A name that is used in several places stays the same in all. */
        if (*own == '"' && *awkward == '"')
            g_string_replace(text, own, awkward, 0);
        break;
    default:
        replace(text, value, awkward);
    }
}

size_t mutate_text(char *data, size_t size, size_t room, GRand *random)
{
    g_autoptr(GString) text = g_string_new_len(data, (gssize)size);

    if (memchr(data, '\0', size))
        return 0;
    for (int try = 0; try < TRIES && text->len == size && !memcmp(text->str, data, size); try++)
        change(text, random);
    if (text->len > room)
        return 0;
    memcpy(data, text->str, text->len);
    return text->len;
}
