#include "import/cell.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

#define CASE_BIT ('a' - 'A')
#define LONGEST_NUMBER 400
#define GROUP_DIGITS 3
#define SIXTY 60

/* Asked many times of every cell, so the first letter decides where it can. */
bool cell_is_one_of(const char *text, const char *const *words)
{
    for (; words && *words; words++) {
        if ((*text | CASE_BIT) == (**words | CASE_BIT) && g_ascii_strcasecmp(text, *words) == 0)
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

Unit unit_named(const char *name)
{
    static const struct {
        const char *name;
        double bytes;
    } sizes[] = {{"B", 1},     {"bytes", 1},    {"kB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
                 {"TB", 1e12}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
    double seconds = cell_is_one_of(name, WORDS("min", "minutes")) ? SIXTY
                     : cell_is_one_of(name, WORDS("h", "hours"))   ? SIXTY * SIXTY
                                                                   : seconds_in_unit(name);

    if (seconds > 0)
        return (Unit){QUANTITY_TIME, seconds};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        if (g_ascii_strcasecmp(name, sizes[i].name) == 0)
            return (Unit){QUANTITY_SIZE, sizes[i].bytes};
    }
    return text_equal(name, "%") ? (Unit){QUANTITY_FRACTION, 0.01} : (Unit){QUANTITY_NONE, 1};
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

/* The seconds in the hours and minutes that start 1:02:03, 2:03.5 or 1h2m3s; moves past them. */
static double read_minutes(const char **text, int *colons)
{
    double minutes = 0;

    for (size_t length; *colons < 2 && (length = digits_at(*text)) && (*text)[length] == ':' &&
                        digits_at(*text + length + 1) == 2 && (*text)[length + 1] < '6';
         ++*colons) {
        minutes = minutes * SIXTY + g_ascii_strtod(*text, NULL);
        *text += length + 1;
    }
    for (const char *letter = "hm"; !*colons && *letter; letter++) {
        size_t length = digits_at(*text);
        if (length && (*text)[length] == *letter && g_ascii_isdigit((*text)[length + 1])) {
            minutes += g_ascii_strtod(*text, NULL) * (*letter == 'h' ? SIXTY : 1);
            *text += length + 1;
        }
    }
    return minutes * SIXTY;
}

static double read_with(const char *whole, DecimalMark mark, CellNumber *number)
{
    char plain[LONGEST_NUMBER + 2];
    const char *text = whole;
    int colons = 0;
    double earlier = read_minutes(&text, &colons);
    const char *rest = to_plain(text, mark, plain);

    if (!rest)
        return NAN;

    size_t space = space_length(rest);
    Unit unit =
        *rest ? unit_named(rest + space) : (Unit){colons ? QUANTITY_TIME : QUANTITY_NONE, 1};
    double value = g_ascii_strtod(plain, NULL);
    /* 7B counts parameters, and Mb are bits. */
    if ((*rest && unit.of == QUANTITY_NONE) || text_equal(rest, "B") || g_str_has_suffix(rest, "b"))
        return NAN;
    if (text != whole && (value >= SIXTY || !text_equal(rest, colons ? "" : "s")))
        return NAN;
    number->unit = unit;
    number->may_be_time_of_day =
        colons == 1 ? !strchr(plain, '.') : colons && earlier >= SIXTY * SIXTY;
    return text == whole ? value : earlier + value;
}

bool cell_number(const char *text, CellNumber *number)
{
    *number = (CellNumber){{NAN, NAN}, {QUANTITY_NONE, 1}, false};
    if (strlen(text) > LONGEST_NUMBER)
        return false;
    number->as[DECIMAL_POINT] = read_with(text, DECIMAL_POINT, number);
    number->as[DECIMAL_COMMA] =
        strpbrk(text, ".,") ? read_with(text, DECIMAL_COMMA, number) : number->as[DECIMAL_POINT];
    return !isnan(number->as[DECIMAL_POINT]) || !isnan(number->as[DECIMAL_COMMA]);
}

bool cell_is_missing(const char *text)
{
    return !*text || cell_is_not_finite(text) ||
           cell_is_one_of(text, WORDS("na", "n/a", "n.a.", "null", "none", "nil", "-", "--", "–",
                                      "—", "?", "<na>", "\\N", "#n/a"));
}

bool cell_is_not_finite(const char *text)
{
    return cell_is_one_of(text, WORDS("nan", "-nan", "inf", "-inf", "+inf", "infinity", "-infinity",
                                      "#div/0!", "#value!", "#num!", "#ref!"));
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
