#include "base/json_skim.h"

#include <string.h>

#include "base/json_parse.h"

/*
 * It checks the whole text, but knows only strict JSON: anything else is left to json_parse, which
 * can explain it.
 */

/* Each skip_ function returns where its token ends, or NULL. The text ends with a NUL. */

static const char *skip_space(const char *p)
{
    while (*p == ' ' || *p == '\n' || *p == '\r' || *p == '\t')
        p++;
    return p;
}

static const char *skip_escape(const char *p)
{
    if (p[1] != 'u')
        return p[1] && strchr("\"\\/bfnrt", p[1]) ? p + 2 : NULL;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(p[i]))
            return NULL;
    }
    return p + 6;
}

static const char *skip_string(const char *p)
{
    if (*p++ != '"')
        return NULL;
    while (p && *p != '"')
        p = *p == '\\' ? skip_escape(p) : (unsigned char)*p < ' ' ? NULL : p + 1;
    return p ? p + 1 : NULL;
}

static const char *skip_digits(const char *p)
{
    if (!g_ascii_isdigit(*p))
        return NULL;
    while (g_ascii_isdigit(*p))
        p++;
    return p;
}

static const char *skip_number(const char *start)
{
    const ptrdiff_t longest = 63; /* cJSON reads no further */
    const char *p = skip_digits(start + (*start == '-'));

    if (p && *p == '.')
        p = skip_digits(p + 1);
    if (p && (*p == 'e' || *p == 'E'))
        p = skip_digits(p + 1 + (p[1] == '+' || p[1] == '-'));
    return p && p - start <= longest ? p : NULL;
}

typedef struct {
    const char *const *keys;
    GString *kept; /* those members' text, each followed by a comma */
} Wanted;

static const char *skip_value(const char *p, int depth, const Wanted *wanted);

/* A key with an escape might spell a wanted one. */
static bool may_be_wanted(const Wanted *wanted, const char *name, size_t length)
{
    for (const char *const *key = wanted->keys; *key; key++) {
        if (strlen(*key) == length && memcmp(*key, name, length) == 0)
            return true;
    }
    return memchr(name, '\\', length) != NULL;
}

static const char *skip_member(const char *start, int depth, const Wanted *wanted)
{
    const char *after_key = skip_string(start), *p = after_key ? skip_space(after_key) : NULL;

    p = p && *p == ':' ? skip_value(skip_space(p + 1), depth, NULL) : NULL;
    if (p && wanted && may_be_wanted(wanted, start + 1, after_key - start - 2))
        g_string_append_c(g_string_append_len(wanted->kept, start, p - start), ',');
    return p;
}

static const char *skip_container(const char *p, int depth, const Wanted *wanted)
{
    char close = *p == '{' ? '}' : ']';

    p = skip_space(p + 1);
    if (*p == close)
        return p + 1;
    while ((p = close == '}' ? skip_member(p, depth, wanted) : skip_value(p, depth, NULL))) {
        p = skip_space(p);
        if (*p != ',')
            return *p == close ? p + 1 : NULL;
        p = skip_space(p + 1);
    }
    return NULL;
}

static const char *skip_word(const char *p, const char *word)
{
    return strncmp(p, word, strlen(word)) == 0 ? p + strlen(word) : NULL;
}

static const char *skip_value(const char *p, int depth, const Wanted *wanted)
{
    switch (*p) {
    case '{':
    case '[':
        return depth < JSON_MAX_DEPTH ? skip_container(p, depth + 1, wanted) : NULL;
    case '"':
        return skip_string(p);
    case 't':
        return skip_word(p, "true");
    case 'f':
        return skip_word(p, "false");
    case 'n':
        return skip_word(p, "null");
    default:
        return skip_number(p);
    }
}

cJSON *json_skim(const char *text, size_t length, const char *const *keys, const char *origin)
{
    g_autoptr(GString) kept = g_string_new("{");
    const char *start = skip_space(text);
    const char *end = *start == '{' ? skip_value(start, 0, &(Wanted){keys, kept}) : NULL;

    if (!end || skip_space(end) != text + length || !g_utf8_validate_len(text, length, NULL))
        return NULL;
    g_string_append_c(g_string_truncate(kept, MAX(kept->len - 1, 1)), '}');
    return json_parse(kept->str, kept->len, origin, NULL);
}
