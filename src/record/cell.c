#include "record/cell.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

#define LONGEST_NUMBER 400
#define GROUP_DIGITS 3

bool cell_is_one_of(const char *text, const char *const *words)
{
    for (; *words; words++) {
        if (g_ascii_strcasecmp(text, *words) == 0)
            return true;
    }
    return false;
}

double seconds_in_unit(const char *unit)
{
    return cell_is_one_of(unit, WORDS("s", "sec", "secs", "seconds")) ? 1
           : cell_is_one_of(unit, WORDS("ms", "msec"))                ? 1e-3
           : cell_is_one_of(unit, WORDS("us", "µs", "μs", "usec"))    ? 1e-6
           : cell_is_one_of(unit, WORDS("ns", "nsec"))                ? 1e-9
                                                                      : 0;
}

/* The length of a space at the start: plain, no-break, narrow or thin. */
static size_t space_length(const char *text)
{
    return *text == ' '                                               ? 1
           : text_after(text, "\u00a0")                               ? 2
           : text_after(text, "\u202f") || text_after(text, "\u2009") ? 3
                                                                      : 0;
}

static size_t digits_at(const char *text)
{
    size_t count = 0;

    while (g_ascii_isdigit(text[count]))
        count++;
    return count;
}

/* The length of a thousands separator that three digits follow. */
static size_t separator_length(const char *text, DecimalMark mark)
{
    size_t length = *text == (mark == DECIMAL_POINT ? ',' : '.') || *text == '\'' ? 1
                    : text_after(text, "’")                                       ? 3
                                            : space_length(text);
    return length && digits_at(text + length) == GROUP_DIGITS ? length : 0;
}

static void copy_digits(const char **from, char **to)
{
    while (g_ascii_isdigit(**from))
        *(*to)++ = *(*from)++;
}

/* Rewrites the number at the start as C reads it, and returns what follows; NULL if none is. */
static const char *to_plain(const char *text, DecimalMark mark, char *plain)
{
    const char *minus = *text == '-' ? text + 1 : text_after(text, "−");

    *plain++ = minus ? '-' : '+';
    text = minus ? minus : text + (*text == '+');

    const char *first_digit = plain;
    bool may_group = *text != '0' && digits_at(text) && digits_at(text) <= GROUP_DIGITS;
    copy_digits(&text, &plain);
    for (size_t length; may_group && (length = separator_length(text, mark));) {
        text += length;
        copy_digits(&text, &plain);
    }
    if (*text == (mark == DECIMAL_POINT ? '.' : ',') &&
        (plain > first_digit || g_ascii_isdigit(text[1]))) {
        text++;
        *plain++ = '.';
        copy_digits(&text, &plain);
    }
    if (plain == first_digit)
        return NULL;
    if ((*text == 'e' || *text == 'E') &&
        g_ascii_isdigit(text[1 + (text[1] == '-' || text[1] == '+')])) {
        *plain++ = *text++;
        *plain++ = *text++;
        copy_digits(&text, &plain);
    }
    *plain = '\0';
    return text;
}

static double read_with(const char *text, DecimalMark mark, double *seconds)
{
    char plain[LONGEST_NUMBER + 2];
    const char *rest = to_plain(text, mark, plain);

    if (!rest)
        return NAN;
    rest += *rest ? space_length(rest) : 0;

    bool percent = text_equal(rest, "%");
    double unit = *rest ? seconds_in_unit(rest) : 0;
    if (*rest && !percent && unit == 0)
        return NAN;
    *seconds = unit;
    return g_ascii_strtod(plain, NULL) / (percent ? 100 : 1);
}

bool cell_number(const char *text, CellNumber *number)
{
    *number = (CellNumber){{NAN, NAN}, 0};
    if (strlen(text) > LONGEST_NUMBER)
        return false;
    number->as[DECIMAL_POINT] = read_with(text, DECIMAL_POINT, &number->seconds);
    number->as[DECIMAL_COMMA] = strpbrk(text, ".,")
                                    ? read_with(text, DECIMAL_COMMA, &number->seconds)
                                    : number->as[DECIMAL_POINT];
    return !isnan(number->as[DECIMAL_POINT]) || !isnan(number->as[DECIMAL_COMMA]);
}

bool cell_is_missing(const char *text)
{
    return !*text || cell_is_one_of(text, WORDS("na", "n/a", "n.a.", "nan", "-nan", "null", "none",
                                                "nil", "-", "--", "–", "—", "?", "inf", "-inf",
                                                "+inf", "infinity", "-infinity", "<na>", "\\N",
                                                "#n/a", "#div/0!", "#value!", "#num!", "#ref!"));
}

RowStatus cell_status(const char *text)
{
    if (cell_is_one_of(text, WORDS("ok", "success", "succeeded", "successful", "pass", "passed",
                                   "done", "complete", "completed", "finished")))
        return ROW_OK;
    if (cell_is_one_of(text, WORDS("failed", "fail", "failure", "error", "crash", "crashed",
                                   "killed", "aborted", "cancelled", "oom", "segfault", "dnf")))
        return ROW_FAILED;
    if (cell_is_one_of(text, WORDS("timeout", "timed out", "timed_out")))
        return ROW_TIMEOUT;
    if (cell_is_one_of(text, WORDS("unavailable", "skipped", "skip")))
        return ROW_UNAVAILABLE;
    return cell_is_one_of(text, WORDS("wrong_output")) ? ROW_WRONG_OUTPUT : ROW_STATUSES;
}

/* "time (ms)" becomes "time ms". */
static void unbracket_unit(GString *name)
{
    const char *open = strpbrk(name->str, "([");

    if (!open || open == name->str || !strchr(")]", name->str[name->len - 1]))
        return;

    g_autofree char *unit = g_strndup(open + 1, strlen(open) - 2);
    double seconds = seconds_in_unit(g_strstrip(unit));
    if (seconds > 0)
        g_string_append_printf(g_string_truncate(name, open - name->str), " %s",
                               seconds == 1      ? "s"
                               : seconds == 1e-3 ? "ms"
                               : seconds == 1e-6 ? "us"
                                                 : "ns");
}

char *column_name(const char *heading)
{
    g_autofree char *valid = g_utf8_make_valid(heading, -1), *lower = g_utf8_strdown(valid, -1),
                    *composed = g_utf8_normalize(lower, -1, G_NORMALIZE_NFC);
    g_autoptr(GString) name = g_string_new(composed);

    g_string_replace(name, "\u00a0", " ", 0);
    unbracket_unit(name);
    for (const char *p = name->str; *p; p++) {
        if (g_ascii_ispunct(*p) && !strchr("_-./", *p))
            return g_strstrip(g_strdup(name->str));
    }

    g_auto(GStrv) words = text_split(name->str, " -\t\r\n");
    return g_strjoinv("_", words);
}
