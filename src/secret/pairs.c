#include "secret/pairs.h"

#include <string.h>

#include "base/placeholders.h"
#include "base/text.h"

#define LONGEST_SCHEME 20

/* What follows a header's name. Returns where the credentials start. */
static size_t pass_scheme(const Scan *scan, size_t at, Reach *reach, Sighting *sighting)
{
    size_t inside = at + quote_length(scan, at);

    for (const char *const *scheme = WORDS("Bearer ", "Basic ", "Token ", "ApiKey ", "Api-Key ",
                                           "Key ", "Bot ", "Negotiate ", "NTLM ");
         *scheme; scheme++) {
        if (has_at(scan, inside, *scheme)) {
            *sighting = sighting_of("AUTH_TOKEN", SECRECY_PASSWORD);
            return after_blanks(scan, inside + strlen(*scheme));
        }
    }
    for (const char *const *scheme = WORDS("Digest ", "OAuth ", "AWS", "SharedKey "); *scheme;
         scheme++)
        *reach = has_at(scan, inside, *scheme) ? TO_LINE_END : *reach;
    return at;
}

typedef struct {
    size_t start, end, value;
    char separator; /* = or : or, after a flag, a space */
} Pair;

static bool name_ends_in(const Scan *scan, const Pair *pair, const char *end)
{
    return pair->end - pair->start >= strlen(end) && has_at(scan, pair->end - strlen(end), end);
}

static bool name_is(const Scan *scan, const Pair *pair, const char *name)
{
    return pair->end - pair->start == strlen(name) && has_at(scan, pair->start, name);
}

/* NAME=X, NAME = X, "NAME": X, Name: X, --name X, and '--name', 'X'. */
static bool find_value(const Scan *scan, Pair *pair)
{
    size_t quoted = quote_length(scan, pair->end), at = after_blanks(scan, pair->end + quoted);
    bool is_flag = char_at(scan, pair->start) == '-';

    pair->separator = char_at(scan, at);
    pair->value = after_blanks(scan, at + 1);
    if (pair->separator == '=' && at == pair->end)
        pair->value = at + 1;
    if (pair->separator == '=')
        return char_at(scan, at + 1) != '=' &&
               (at == pair->end || !is_marked(scan, at - 1, MARK_BREAK));
    if (pair->separator == ':')
        return at == pair->end + quoted;
    if (!(quoted && pair->separator == ','))
        pair->value = quoted ? pair->end : at;
    pair->separator = ' ';
    return is_flag && pair->value > pair->end &&
           char_at(scan, pair->value + quote_length(scan, pair->value)) != '-';
}

/* Alone, these are also words of prose, of parsers and of test reports. */
static Secrecy in_context(const Scan *scan, const Pair *pair, Secrecy secrecy)
{
    bool is_variable = pair->separator == '=' && g_ascii_isupper(char_at(scan, pair->end - 1));

    if (name_is(scan, pair, "pass") && pair->separator == ':')
        return SECRECY_NONE;
    /* With no blank, it is more often a file and a line, or a user and a host. */
    if (pair->separator == ':' && pair->value == pair->end + 1 &&
        !has_at(scan, pair->start, "X-") && !has_at(scan, pair->start, "Private-") &&
        !name_ends_in(scan, pair, "Authorization"))
        return secrecy >= SECRECY_TOKEN ? SECRECY_IF_LONG : SECRECY_NONE;
    return !is_variable && (name_is(scan, pair, "token") || name_is(scan, pair, "secret") ||
                            name_is(scan, pair, "authorization"))
               ? SECRECY_IF_MIXED
               : secrecy;
}

/* As in token = next(input) or key=keys[i]. */
static bool is_code(const Scan *scan, const Sighting *sighting)
{
    size_t at = sighting->start;

    while (at < sighting->end && is_in_name(char_at(scan, at)))
        at++;
    return at < sighting->end && is_one_of(char_at(scan, at), "([") &&
           (sighting->secrecy < SECRECY_TOKEN || at == sighting->start ||
            is_one_of(char_at(scan, sighting->end - 1), ")]") || quote_length(scan, sighting->end));
}

/* After Authorization, any word may be a scheme. Returns where its credentials end, or 0. */
static size_t read_after_scheme(Scan *scan, size_t value)
{
    Sighting sighting = sighting_of("AUTH_TOKEN", SECRECY_IF_MIXED);
    size_t start = value + quote_length(scan, value), end = start;

    while (end < start + LONGEST_SCHEME &&
           (g_ascii_isalpha(char_at(scan, end)) || char_at(scan, end) == '-'))
        end++;
    if (end == start || char_at(scan, end) != ' ' || is_marked(scan, end, MARK_BREAK))
        return 0;
    if (is_one_of(char_at(scan, end + 1), "%$"))
        return end;
    take_value(scan, end + 1, TO_BLANK, &sighting);
    return report(scan, sighting, 0);
}

static size_t read_pair(Scan *scan, const Pair *pair, Sighting sighting)
{
    bool spaced = pair->separator == '=' && pair->value > pair->end + 1;
    Reach reach = pair->separator == ':' ? TO_BLANK : reach_of(scan, pair->start, pair->value);
    size_t value = pair->value;

    sighting.secrecy = in_context(scan, pair, sighting.secrecy);
    if (pair->separator == ':' && name_ends_in(scan, pair, "Cookie")) {
        sighting.secrecy = SECRECY_TOKEN;
        reach = TO_LINE_END;
    } else if (pair->separator == ':') {
        value = pass_scheme(scan, value, &reach, &sighting);
        sighting.secrecy = reach == TO_LINE_END ? SECRECY_TOKEN : sighting.secrecy;
    }

    size_t past =
        value == pair->value && reach != TO_LINE_END && name_ends_in(scan, pair, "Authorization")
            ? read_after_scheme(scan, value)
            : 0;
    if (past)
        return past;

    bool quoted = take_value(scan, value, reach, &sighting);
    if (value >= scan->rejected_until && !quoted)
        scan->rejected_until = sighting.end;
    if (spaced && !quoted)
        sighting.secrecy = MIN(sighting.secrecy, SECRECY_IF_MIXED);
    if (!quoted && reach == TO_BLANK && char_at(scan, pair->start) != '-' &&
        is_code(scan, &sighting))
        return pair->end;

    size_t next = sighting.secrecy ? report(scan, sighting, pair->end) : pair->end;
    if (next == pair->end || quoted || next != value + LONGEST_INNER_VALUE)
        return next;
    /* Its start was enough to judge it by, but all of it must go. */
    scan->rejected_until = 0;
    take_value(scan, value, reach, &sighting);
    return report(scan, sighting, next);
}

size_t read_name(Scan *scan, G_GNUC_UNUSED const Cue *cue, size_t at)
{
    const Passage *passage = scan->passage;
    size_t held = at && char_at(scan, at - 1) == '%'
                      ? placeholder_length(passage->data + at - 1, passage->length - at + 1)
                      : 0;
    Pair pair = {.start = at, .end = at + 1};

    if (held && scan->visit)
        report(scan, (Sighting){.start = at - 1, .end = at - 1 + held}, 0);
    if (held || passage->evident_only)
        return at + MAX(held, 2) - 1;
    while (pair.start && at - pair.start <= LONGEST_SECRET_NAME &&
           is_in_name(char_at(scan, pair.start - 1)))
        pair.start--;
    while (pair.end - at <= LONGEST_SECRET_NAME && is_in_name(char_at(scan, pair.end)))
        pair.end++;

    /* The n of a \n, and the D of a -D, are no part of it. */
    pair.start += pair.start && pair.start < at && char_at(scan, pair.start - 1) == '\\';
    size_t first = pair.start + (pair.start + 2 <= at && passage->data[pair.start] == '-' &&
                                         passage->data[pair.start + 1] == 'D'
                                     ? 2
                                     : 0);
    Sighting sighting = {.name = passage->data + first, .name_length = pair.end - first};
    sighting.secrecy = name_secrecy(sighting.name, sighting.name_length);
    if (sighting.secrecy && !scan->visit)
        scan->suspects = true;
    else if (sighting.secrecy && take_default(scan, pair.start, &sighting))
        return report(scan, sighting, at + 1);
    else if (sighting.secrecy && find_value(scan, &pair)) {
        size_t end = read_pair(scan, &pair, sighting);
        /* A token may start within the name. */
        return end > pair.end ? end : at + 1;
    }
    return at + 1;
}

size_t read_bearer(Scan *scan, const Cue *cue, size_t at)
{
    Sighting sighting = sighting_of("AUTH_TOKEN", SECRECY_IF_MIXED);

    if (scan->passage->evident_only || (at && g_ascii_isalnum(char_at(scan, at - 1))))
        return at + 1;
    take_value(scan, at + strlen(cue->text), TO_BLANK, &sighting);
    return report(scan, sighting, at + 1);
}
