#include "base/text.h"

#include <math.h>
#include <string.h>

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

char *text_compose(const char *text)
{
    char *composed = g_str_is_ascii(text) ? NULL : g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    return composed ? composed : g_strdup(text);
}

bool text_is_empty(const char *text)
{
    return !text || !*text;
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

void text_replace(char **text, const char *from, const char *to)
{
    GString *changed = g_string_new(*text);

    g_string_replace(changed, from, to, 0);
    g_free(*text);
    *text = g_string_free(changed, false);
}

GStrv text_split(const char *text, const char *separators)
{
    g_auto(GStrv) pieces = g_strsplit_set(text ? text : "", separators, -1);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();

    for (char **piece = pieces; *piece; piece++) {
        if (*g_strstrip(*piece))
            g_strv_builder_add(kept, *piece);
    }
    return g_strv_builder_end(kept);
}

GStrv text_split_list(const char *text)
{
    GStrv pieces = g_regex_split_simple("(?<!\\\\),", text, G_REGEX_RAW, 0);

    for (char **piece = pieces; *piece; piece++) {
        for (char *escape = *piece; (escape = strstr(escape, "\\,")); escape++)
            memmove(escape, escape + 1, strlen(escape));
    }
    return pieces;
}

bool text_to_number(const char *text, double *value)
{
    char *end;

    if (text_is_empty(text) || strpbrk(text, "xX"))
        return false;
    *value = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*value);
}

bool text_decode(char **text, size_t *length, const char *encoding, GError **err)
{
    g_autoptr(GError) fault = NULL;
    gsize given = *length, used = *length;
    const char *end;

    if (encoding) {
        g_autofree char *bytes = *text;
        *text = g_convert(bytes, (gssize)given, "UTF-8", encoding, &used, length, &fault);
        /* One encoding serves all of an import's files, and would garble one that needs none. */
        if (!g_str_is_ascii(bytes) && g_utf8_validate_len(bytes, given, NULL) && *text &&
            strcmp(*text, bytes) != 0)
            return fail(err, "it is UTF-8, not %s; save all the files as UTF-8", encoding);
        /* What precedes a bad byte tells its line. */
        if (g_error_matches(fault, G_CONVERT_ERROR, G_CONVERT_ERROR_ILLEGAL_SEQUENCE))
            *text = g_convert(bytes, (gssize)used, "UTF-8", encoding, NULL, length, NULL);
        if (!*text)
            return fail_usage(err,
                              "cannot read the encoding \"%s\"; `iconv -l` lists those that can be",
                              encoding);
    }
    if (!g_utf8_validate_len(*text, *length, &end) || fault || used < given) {
        long line = 1;
        for (const char *p = *text; p < end; p++)
            line += *p == '\n' || (*p == '\r' && p[1] != '\n');
        return fail(err, "line %ld is not %s text", line, encoding ? encoding : "UTF-8");
    }
    if (text_after(*text, TEXT_BYTE_ORDER_MARK)) {
        *length -= strlen(TEXT_BYTE_ORDER_MARK);
        memmove(*text, *text + strlen(TEXT_BYTE_ORDER_MARK), *length + 1);
    }
    return true;
}

char *text_printable(const char *text, bool keep_lines)
{
    g_autoptr(GString) without_nul = g_string_new(text);
    g_string_replace(without_nul, TEXT_NUL, "", 0);

    g_autofree char *valid = g_utf8_make_valid(without_nul->str, -1);
    GString *out = g_string_new(NULL);
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        bool reorders = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
        if (c == '\n' || c == '\t')
            g_string_append_c(out, keep_lines ? (char)c : ' ');
        else if (g_unichar_iscntrl(c) || reorders)
            g_string_append_printf(out, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
        else
            g_string_append_unichar(out, c);
    }
    return g_string_free(out, false);
}

int text_width(const char *text)
{
    int width = 0;

    for (const char *p = text; *p; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
    }
    return width;
}

int text_compare_natural(const char *a, const char *b)
{
    return strverscmp(a, b);
}

int text_pointer_compare(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Edit distance, in which swapping two neighbours is one edit. */
static int distance(const char *a, const char *b)
{
    enum { LONGEST = 64 };
    size_t rows = strlen(a), columns = strlen(b);
    int cost[LONGEST + 1][LONGEST + 1];

    if (rows > LONGEST || columns > LONGEST)
        return LONGEST;
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = (int)(i + j);
                continue;
            }
            int change = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

char *text_suggestion(const char *word, const char *prefix, const char *const *choices)
{
    const char *closest = NULL;
    int limit = 2 + (int)strlen(word) / 4;

    for (; choices && *choices; choices++) {
        int edits = distance(word, *choices);
        if (strlen(word) >= 3 && g_str_has_prefix(*choices, word))
            edits = MIN(edits, 1);
        if (edits < limit) {
            limit = edits;
            closest = *choices;
        }
    }
    return closest ? g_strdup_printf(" (did you mean %s%s?)", prefix, closest) : g_strdup("");
}

int cpu_list_count(const char *list)
{
    g_auto(GStrv) ranges = text_split(list, ",");
    double count = 0;

    for (char **range = ranges; *range; range++) {
        const char *dash = strchr(*range, '-');
        count += 1 + (dash ? g_ascii_strtod(dash + 1, NULL) - g_ascii_strtod(*range, NULL) : 0);
    }
    return count >= 0 && count < G_MAXINT ? (int)count : 0;
}

const char *text_plural(long count)
{
    return count == 1 ? "" : "s";
}

void texts_add_unique(GPtrArray **texts, const char *text)
{
    if (!*texts)
        *texts = g_ptr_array_new();
    if (!g_ptr_array_find_with_equal_func(*texts, text, g_str_equal, NULL))
        g_ptr_array_add(*texts, g_strdup(text));
}

char *texts_briefly(const GPtrArray *texts)
{
    enum { MOST_LISTED = 10 };
    GString *list = g_string_new(NULL);
    guint count = texts ? texts->len : 0;

    for (guint i = 0; i < MIN(count, MOST_LISTED); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (char *)texts->pdata[i]);
    if (count > MOST_LISTED)
        g_string_append_printf(list, ", and %u more", count - MOST_LISTED);
    return g_string_free(list, false);
}
