#include "import/printed.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/cell.h"

#define LONGEST_NUMBER 400
#define SIXTY 60

static bool is_digit(char c)
{
    return g_ascii_isdigit(c);
}

static double prefix_at(const char *text, size_t *length)
{
    static const char letters[] = "KMGTP";
    const char *letter = *text ? strchr(letters, *text == 'k' ? 'K' : *text) : NULL;

    *length = !letter ? 0 : text[1] == 'i' && !g_ascii_islower(text[2]) ? 2 : 1;
    return letter ? pow(*length == 2 ? 1024 : 1000, (double)(letter - letters + 1)) : 1;
}

static double seconds_of(const char *word)
{
    static const struct {
        const char *word;
        double seconds;
    } long_names[] = {{"second", 1},        {"millisecond", 1e-3}, {"microsecond", 1e-6},
                      {"nanosecond", 1e-9}, {"msec", 1e-3},        {"usec", 1e-6},
                      {"nsec", 1e-9},       {"min", SIXTY},        {"minute", SIXTY},
                      {"hr", 3600},         {"hour", 3600}};

    for (size_t i = 0; i < G_N_ELEMENTS(long_names); i++) {
        size_t length = strlen(long_names[i].word);
        if (!g_ascii_strncasecmp(word, long_names[i].word, length) &&
            (!word[length] || text_equal(word + length, "s")))
            return long_names[i].seconds;
    }
    return text_equal(word, "h") ? 3600 : text_equal(word, "ps") ? 1e-12 : seconds_in_unit(word);
}

/* One side of a slash. Returns its scale, or 0 if it is no unit that is known. */
static double read_simple_unit(const char *word, GString *base)
{
    static const char *const bases[][2] = {
        {"", ""},           {"B", "B"},         {"byte", "B"},      {"bytes", "B"},
        {"b", "bit"},       {"bit", "bit"},     {"bits", "bit"},    {"bps", "bit/s"},
        {"Bps", "B/s"},     {"Bytes", "B"},     {"Hz", "Hz"},       {"W", "W"},
        {"J", "J"},         {"ops", "ops"},     {"it", "it"},       {"FLOPS", "flops"},
        {"flops", "flops"}, {"Flops", "flops"}, {"FLOP", "flop"},   {"flop", "flop"},
        {"%", "%"},         {"fps", "fps"},     {"FPS", "fps"},     {"IOPS", "iops"},
        {"qps", "qps"},     {"rps", "rps"},     {"tps", "tps"},     {"pps", "pps"},
        {"OPS", "ops"},     {"OPs", "ops"},     {"FLOPs", "flops"},
    };
    size_t length;
    double scale = prefix_at(word, &length);

    if (seconds_of(word) > 0) {
        g_string_append(base, "s");
        return seconds_of(word);
    }
    if (text_equal(word, "mW") || text_equal(word, "mJ")) {
        g_string_append(base, word + 1);
        return 1e-3;
    }
    if (cell_is_one_of(word, WORDS("thousand", "million", "billion")))
        return *word == 't' ? 1e3 : *word == 'm' ? 1e6 : 1e9;
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
        if (text_equal(word + length, bases[i][0])) {
            g_string_append(base, bases[i][1]);
            return scale;
        }
    }
    return 0;
}

/* Something that is counted, as in "tokens/s" or "Mitems/s", keeps its name. */
static double read_any_unit(const char *word, GString *base)
{
    size_t length;
    double scale = read_simple_unit(word, base), prefix = prefix_at(word, &length);
    bool prefixed = length && g_strv_contains(WORDS("items", "elem", "elems", "tok", "tokens",
                                                    "req", "reqs", "rows", "samples", "op", "msg",
                                                    "msgs", "img", "pkt", "H", "keys", "events"),
                                              word + length);

    if (scale > 0)
        return scale;
    g_string_append(base, word + (prefixed ? length : 0));
    return prefixed ? prefix : 1;
}

void printed_unit(const char *spelling, Printed *number)
{
    g_auto(GStrv) sides = g_strsplit(spelling, "/", 2);
    g_autoptr(GString) base = g_string_new(NULL);

    number->scale = *sides ? read_any_unit(sides[0], base) : 1;
    if (*sides && sides[1])
        number->scale /= read_any_unit(sides[1], g_string_append_c(base, '/'));
    g_strlcpy(number->unit, base->str, sizeof number->unit);
    g_strlcpy(number->spelling, spelling, sizeof number->spelling);
}

static size_t space_at(const char *text)
{
    return *text == ' '                                               ? strspn(text, " ")
           : text_after(text, "\u00a0")                               ? 2
           : text_after(text, "\u202f") || text_after(text, "\u2009") ? 3
                                                                      : 0;
}

static size_t word_length(const char *text)
{
    size_t length = text_after(text, "µ") || text_after(text, "μ") ? 2 : *text == '%';

    while (*text != '%' && (g_ascii_isalpha(text[length]) ||
                            (text[length] == '/' && g_ascii_isalpha(text[length + 1]))))
        length++;
    return length < PRINTED_UNIT_BYTES ? length : 0;
}

/* In "900 ± 3 ms" the unit is that of both. */
static const char *after_spread(const char *text)
{
    const char *rest = text_after(text, "±")     ? text_after(text, "±")
                       : text_after(text, "+/-") ? text + 3
                                                 : text_after(text, "+-");

    if (!rest)
        return text;
    rest += space_at(rest);
    rest += strspn(rest, G_CSET_DIGITS ".");
    return rest[space_at(rest)] != '%' ? rest + space_at(rest) : text;
}

/*
 * Letters that touch the number are its unit. After a space they may be the next label, as in
 * "avg 5 min 3", so they must be known. Returns the end of the unit.
 */
static const char *read_unit(const char *text, Printed *number)
{
    const char *start = after_spread(text + space_at(text)), *end = start + word_length(start);
    g_autofree char *word = g_strndup(start, end - start);
    g_autoptr(GString) base = g_string_new(NULL);
    const char *next = end + space_at(end);
    bool is_label = *end == '=' || *end == '_' || (*end == ':' && end[1] && end[1] != '\n') ||
                    (start > text && is_digit(*end)) ||
                    (text_equal(word, "min") && is_digit(*next) &&
                     !g_regex_match_simple("^[0-9.]+ ?s(ec)?\\b", next, G_REGEX_RAW, 0));
    double scale = strchr(word, '/') ? 1 : read_simple_unit(word, base);

    if (start > text && (is_label || !(scale > 0) || g_strv_contains(WORDS("it", "b"), word)))
        *word = '\0';
    printed_unit(word, number);
    /* A prefix may stand apart from its unit, as in "1.2k ops/s" and "3 M items/s". */
    if (*word && !*number->unit && next > end) {
        double prefix = number->scale;
        end = read_unit(end, number);
        number->scale *= prefix;
        g_strlcpy(number->spelling, word, sizeof number->spelling);
    }
    return *word ? end : text;
}

size_t printed_non_finite(const char *text)
{
    for (const char *const *word = WORDS("infinity", "inf", "nan"); *word; word++) {
        size_t length = strlen(*word);
        if (!g_ascii_strncasecmp(text, *word, length) && !g_ascii_isalnum(text[length]) &&
            text[length] != '_')
            return length;
    }
    return 0;
}

static bool joins_digits(char c, const char *fences)
{
    return c && strchr(".,'_:", c) && !strchr(fences, c);
}

/* The h or m of 1h2m3s, or the e of 1e-5, which `at` is just after. */
static size_t letter_before(const char *text, size_t at, const char *fences)
{
    size_t sign = at && (text[at - 1] == '-' || text[at - 1] == '+');

    if (at < sign + 2 || !is_digit(text[at - sign - 2]) || strchr(fences, text[at - sign - 1]))
        return 0;
    return strchr(sign ? "eE" : "eEhm", text[at - sign - 1]) ? sign + 1 : 0;
}

static size_t start_of(const char *text, size_t from, const char *fences)
{
    for (size_t first = from; from && first - from < LONGEST_NUMBER;) {
        bool on_digit = is_digit(text[from]);
        if (is_digit(text[from - 1]) ? on_digit || joins_digits(text[from], fences)
            : text[from - 1] == '.'
                ? on_digit && !strchr(fences, '.') &&
                      (from < 2 || strchr("0123456789 \t\n=:([-", text[from - 2]))
                : on_digit && from > 1 && is_digit(text[from - 2]) &&
                      joins_digits(text[from - 1], fences))
            from--;
        else if (on_digit && letter_before(text, from, fences))
            from -= letter_before(text, from, fences) + 1;
        else
            break;
    }
    /* A dash between words or numbers, or in a row of dashes, is no minus. */
    return from - (from && text[from - 1] == '-' && !strchr(fences, '-') &&
                   (from == 1 || !(g_ascii_isalnum(text[from - 2]) || text[from - 2] == '-')));
}

static size_t end_of(const char *text, size_t to, const char *fences)
{
    for (size_t first = to; to - first < LONGEST_NUMBER;) {
        size_t sign = text[to] && (text[to + 1] == '-' || text[to + 1] == '+');
        size_t thin = text[to] == ' ' ? 0 : space_at(text + to);
        if (is_digit(text[to]) || (joins_digits(text[to], fences) && is_digit(text[to + 1])))
            to++;
        else if (text[to] && strchr(sign ? "eE" : "eEhm", text[to]) && !strchr(fences, text[to]) &&
                 is_digit(text[to + sign + 1]))
            to += sign + 1;
        else if (thin && strspn(text + to + thin, G_CSET_DIGITS) == 3)
            to += thin;
        else
            break;
    }
    return to;
}

typedef enum { IS_NUMBER, IS_DURATION, IS_AMBIGUOUS, IS_NOTHING } Parse;

static Parse parse(const char *text, size_t from, size_t to, double *value)
{
    g_autofree char *digits = g_strdelimit(g_strndup(text + from, to - from), "_", '\'');
    /* cell_number wants the last letter of 1m2.5s. */
    g_autofree char *whole = g_strconcat(digits, strpbrk(digits, "hm") ? "s" : "", NULL);
    CellNumber number;

    if (!cell_number(whole, &number) || (strchr(digits, 'h') && text[to] != 's'))
        return IS_NOTHING;
    *value = number.as[DECIMAL_POINT];
    return isnan(*value) ? IS_AMBIGUOUS : number.unit.of == QUANTITY_TIME ? IS_DURATION : IS_NUMBER;
}

/* "1 min 30 s" and "1m 30s" are one duration. */
static void add_smaller_units(const char *rest, Printed *number)
{
    double last = text_equal(number->unit, "m")   ? SIXTY
                  : text_equal(number->unit, "s") ? number->scale
                                                  : 0;
    double seconds = number->value * last;

    while (last >= SIXTY) {
        const char *start = rest + space_at(rest);
        size_t length = strspn(start, G_CSET_DIGITS ".");
        Printed part;
        rest = read_unit(start + length, &part);

        double scale = text_equal(part.unit, "m")   ? SIXTY
                       : text_equal(part.unit, "s") ? part.scale
                                                    : 0;
        if (!length || !(scale > 0 && scale < last))
            return;
        printed_unit("s", number);
        number->value = seconds += g_ascii_strtod(start, NULL) * scale;
        last = scale;
    }
}

/* The "1 min " of "1 min 30 s", where the match began at the 30; or `from`. */
static size_t start_of_duration(const char *text, size_t from)
{
    static const char *const larger[] = {"minutes", "minute", "mins", "min", "m",
                                         "hours",   "hour",   "hr",   "h",   NULL};
    size_t at = from && text[from - 1] == ' ' ? from - 1 : 0;

    for (const char *const *word = larger; *word; word++) {
        size_t length = strlen(*word), end = at > length ? at - length : 0;
        if (!end || strncmp(text + end, *word, length) != 0)
            continue;
        end -= text[end - 1] == ' ';

        size_t start = end;
        while (start && is_digit(text[start - 1]))
            start--;
        if (start < end && !(start && text[start - 1] == '.'))
            return start;
    }
    return from;
}

bool printed_read(const char *text, size_t from, size_t to, const char *fences, Printed *number,
                  GError **err)
{
    g_autofree char *caught = g_strndup(text + from, MIN(to - from, 60));

    while (from < to && g_ascii_isspace(text[from]))
        from++;

    size_t digits = from + (text[from] == '-' || text[from] == '+'), last = to;
    *number = (Printed){.value = NAN, .scale = 1};
    if (printed_non_finite(text + digits))
        return true;
    /* The match may hold a unit, or the full stop that ends a sentence. */
    while (last > digits && !is_digit(text[last - 1]))
        last--;
    if (last <= digits ||
        !(is_digit(text[digits]) || text[digits] == '.' || text_after(text + from, "−")))
        return fail(err, "matched \"%s\", which is not a number", caught);

    size_t start = digits > from ? from : start_of(text, from, fences),
           end = end_of(text, last, fences);
    Parse kind = parse(text, start, end, &number->value);
    /* In a list such as 1.5,2.5 the match is one item. */
    if (kind == IS_NOTHING && !strchr(fences, ',') && !memchr(text + from, ',', last - from)) {
        g_autofree char *with_commas = g_strconcat(fences, ",", NULL);
        return printed_read(text, from, to, with_commas, number, err);
    }
    if (kind == IS_NOTHING || kind == IS_AMBIGUOUS)
        return fail(err, "matched \"%s\" in \"%.*s\", which %s", caught, (int)MIN(end - start, 60),
                    text + start,
                    kind == IS_NOTHING ? "is not a number"
                                       : "is not a number as C reads it: a list, or one with a "
                                         "decimal comma; put the comma in the pattern, outside "
                                         "the brackets, or run it with LC_ALL=C");
    if (kind == IS_DURATION) {
        /* Maven's 01:30 h has hours and minutes. */
        bool in_hours = text_after(text + end, " h") && !g_ascii_isalpha(text[end + 2]) &&
                        end - start <= strlen("01:30");
        number->value *= in_hours ? SIXTY : 1;
        printed_unit("s", number);
        return true;
    }
    add_smaller_units(read_unit(text + end, number), number);

    size_t earlier = text_equal(number->unit, "s") && number->scale == 1
                         ? start_of_duration(text, start)
                         : start;
    return earlier == start || printed_read(text, earlier, earlier + 1, fences, number, err);
}
