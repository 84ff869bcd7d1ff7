#include "secret/scan.h"

#include <string.h>

#include "base/placeholders.h"
#include "base/text.h"
#include "secret/shapes.h"

#define TABLE_BITS 15
#define MOST_CUES 128
#define LONGEST_VALUE 16384
#define LONGEST_INNER_VALUE 128
#define LONGEST_LOGIN 512
#define LONGEST_COMMAND 2048

typedef struct {
    const Passage *passage;
    SightingVisitor *visit; /* NULL: the scan only asks whether there may be any */
    void *data;
    bool suspects;
    /* So that the time stays linear where cues follow each other without a break: */
    size_t rejected_until; /* the end of the last value that was no secret */
    size_t no_token_until[MOST_CUES];
} Scan;

typedef struct Cue Cue;
/* Returns where the scan goes on; it never goes back. */
typedef size_t Reader(Scan *scan, const Cue *cue, size_t at);

/* A few letters that every secret of some kind has in it or before it. */
struct Cue {
    const char *text;
    Reader *read;
    const void *detail;
    bool any_case;
    guint8 next; /* another with the same hash, counted from 1 */
};

static char char_at(const Scan *scan, size_t at)
{
    return at < scan->passage->length ? scan->passage->data[at] : '\0';
}

static bool is_marked(const Scan *scan, size_t at, unsigned marks)
{
    return scan->passage->marks && at < scan->passage->length && scan->passage->marks[at] & marks;
}

static bool has_at(const Scan *scan, size_t at, const char *text)
{
    return at + strlen(text) <= scan->passage->length &&
           !g_ascii_strncasecmp(scan->passage->data + at, text, strlen(text));
}

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static bool is_in_name(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter == '-' || letter == '.';
}

static size_t after_blanks(const Scan *scan, size_t at)
{
    while (is_one_of(char_at(scan, at), " \t"))
        at++;
    return at;
}

/* Of ", ' or \"; 0 if there is none. */
static size_t quote_length(const Scan *scan, size_t at)
{
    size_t escapes = char_at(scan, at) == '\\';
    return is_one_of(char_at(scan, at + escapes), "\"'") ? escapes + 1 : 0;
}

static size_t report(Scan *scan, Sighting sighting, size_t otherwise)
{
    if (sighting.start >= sighting.end)
        return otherwise;
    scan->suspects = !scan->visit;
    return scan->visit && scan->visit(&sighting, scan->data) ? MAX(sighting.end, otherwise)
                                                             : otherwise;
}

static Sighting sighting_of(const char *name, Secrecy secrecy)
{
    return (Sighting){.name = name, .name_length = strlen(name), .secrecy = secrecy};
}

/* How far a value goes. */
typedef enum { TO_BLANK, TO_LINE_END, TO_WORD_END } Reach;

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

static bool ends_value(const Scan *scan, size_t at, Reach reach)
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

/* Returns whether it was in quotes. */
static bool take_value(const Scan *scan, size_t at, Reach reach, Sighting *sighting)
{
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

static Reach reach_of(const Scan *scan, size_t name, size_t value)
{
    bool is_own_word = starts_shell_word(scan, value) || (is_marked(scan, value, MARK_QUOTED) &&
                                                          !is_marked(scan, value - 1, MARK_QUOTED));

    return is_own_word || (starts_shell_word(scan, name) &&
                           (!is_marked(scan, name, MARK_QUOTED) || char_at(scan, name) == '-' ||
                            is_for_env(scan, name)))
               ? TO_WORD_END
               : TO_BLANK;
}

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
    /* With no blank, it is more often a file and a line, or a user and a host. */
    if (pair->separator == ':')
        return at == pair->end + quoted &&
               (quoted || pair->value > at + 1 || has_at(scan, pair->start, "X-") ||
                has_at(scan, pair->start, "Authorization") ||
                has_at(scan, pair->start, "Private-") || has_at(scan, pair->start, "Cookie"));
    if (!(quoted && pair->separator == ','))
        pair->value = quoted ? pair->end : at;
    pair->separator = ' ';
    return is_flag && pair->value > pair->end &&
           char_at(scan, pair->value + quote_length(scan, pair->value)) != '-';
}

static bool name_is(const Scan *scan, const Pair *pair, const char *name)
{
    return pair->end - pair->start == strlen(name) && has_at(scan, pair->start, name);
}

/* Alone, these are also words of prose, of parsers and of test reports. */
static Secrecy in_context(const Scan *scan, const Pair *pair, Secrecy secrecy)
{
    bool is_variable = pair->separator == '=' && g_ascii_isupper(char_at(scan, pair->end - 1));

    if (name_is(scan, pair, "pass") && pair->separator == ':')
        return SECRECY_NONE;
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

static size_t read_pair(Scan *scan, const Pair *pair, Sighting sighting)
{
    bool spaced = pair->separator == '=' && pair->value > pair->end + 1;
    Reach reach = pair->separator == ':' ? TO_BLANK : reach_of(scan, pair->start, pair->value);
    size_t value = pair->value;

    sighting.secrecy = in_context(scan, pair, sighting.secrecy);
    if (pair->separator == ':' && pair->end - pair->start >= strlen("Cookie") &&
        has_at(scan, pair->end - strlen("Cookie"), "Cookie")) {
        sighting.secrecy = SECRECY_TOKEN;
        reach = TO_LINE_END;
    } else if (pair->separator == ':') {
        value = pass_scheme(scan, value, &reach, &sighting);
        sighting.secrecy = reach == TO_LINE_END ? SECRECY_TOKEN : sighting.secrecy;
    }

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

static size_t read_name(Scan *scan, G_GNUC_UNUSED const Cue *cue, size_t at)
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
    else if (sighting.secrecy && find_value(scan, &pair)) {
        size_t end = read_pair(scan, &pair, sighting);
        /* A token may start within the name. */
        return end > pair.end ? end : at + 1;
    }
    return at + 1;
}

static size_t read_bearer(Scan *scan, const Cue *cue, size_t at)
{
    Sighting sighting = sighting_of("AUTH_TOKEN", SECRECY_IF_MIXED);

    if (scan->passage->evident_only || (at && g_ascii_isalnum(char_at(scan, at - 1))))
        return at + 1;
    take_value(scan, at + strlen(cue->text), TO_BLANK, &sighting);
    return report(scan, sighting, at + 1);
}

/* SCHEME://USER:PASSWORD@HOST, or a token for a user. */
static size_t read_url(Scan *scan, const Cue *cue, size_t at)
{
    size_t user = at + strlen(cue->text), colon = 0, host = 0, end = user;

    for (bool is_port = false, expands = false; end < user + LONGEST_LOGIN; end++) {
        size_t held = placeholder_length(scan->passage->data + end, scan->passage->length - end);
        char letter = char_at(scan, end);
        if (held) {
            end += held - 1;
            is_port = false;
            continue;
        }
        if (!letter || letter == ' ' || letter == '"' || g_ascii_iscntrl(letter) ||
            is_marked(scan, end, MARK_BREAK) || has_at(scan, end, cue->text) ||
            (host && is_one_of(letter, ",'")) ||
            (is_one_of(letter, "/?#[") && (!colon || host || is_port || expands)))
            break;
        host = letter == '@' ? end : host;
        is_port = letter == ':' ? !colon : is_port && g_ascii_isdigit(letter);
        /* As in :$PORT/a@b or :{port}/a@b. */
        expands = expands || letter == '{' || is_marked(scan, end, MARK_EXPANDS);
        if (letter == ':' && !colon) {
            colon = end;
            host = 0;
        }
    }
    if (!host)
        return at + 1;

    bool token_first = !colon || colon + 1 == host || has_at(scan, colon, ":x-oauth-basic@");
    Sighting sighting = token_first ? sighting_of("URL_TOKEN", SECRECY_IF_RANDOM)
                                    : sighting_of("URL_PASSWORD", SECRECY_PASSWORD);
    size_t last = token_first && colon ? colon : host;
    for (sighting.start = sighting.end = token_first ? user : colon + 1;
         sighting.end < last && !is_marked(scan, sighting.end, MARK_EXPANDS);)
        sighting.end++;
    report(scan, sighting, 0);
    return at + 1;
}

/* Programs that take a password after a letter that says nothing. */
typedef struct {
    const char *program, *option;
    bool attached, after_user;
} Login;

static const Login logins[] = {
    {"curl", "-u", .after_user = true},           {"curl", "--user", .after_user = true},
    {"curl", "--proxy-user", .after_user = true}, {"mysql", "-p", .attached = true},
    {"mariadb", "-p", .attached = true},          {"sshpass", "-p", .attached = false},
    {"redis-", "-a", .attached = false},          {"mongo", "-p", .attached = false},
    {"login ", "-p", .attached = false},
};

static bool ends_command(const Scan *scan, size_t at)
{
    char letter = char_at(scan, at);

    return !letter || letter == '\n' ||
           (is_one_of(letter, ";|&") && (scan->passage->marks ? is_marked(scan, at, MARK_BREAK)
                                                              : char_at(scan, at + 1) == ' '));
}

static size_t read_login(Scan *scan, const Cue *cue, size_t at)
{
    const Login *login = cue->detail;
    size_t length = strlen(login->option);

    if (scan->passage->evident_only ||
        (at && is_in_name(char_at(scan, at - 1)) && char_at(scan, at - 1) != 'n'))
        return at + 1;
    scan->suspects = !scan->visit;
    for (size_t i = at + 1; scan->visit && i < at + LONGEST_COMMAND && !ends_command(scan, i);
         i++) {
        if (char_at(scan, i - 1) == ' ' && has_at(scan, i, login->program))
            break;
        if (char_at(scan, i - 1) != ' ' || !has_at(scan, i, login->option) ||
            memcmp(scan->passage->data + i, login->option, length) != 0)
            continue;

        size_t value = i + length + (length > 2 && char_at(scan, i + length) == '=');
        if (length > 2 && is_in_name(char_at(scan, i + length)))
            continue;
        value = login->attached ? value : after_blanks(scan, value);

        Sighting sighting = sighting_of("PASSWORD", SECRECY_PASSWORD);
        take_value(scan, value, reach_of(scan, i, value), &sighting);

        const char *colon =
            memchr(scan->passage->data + sighting.start, ':', sighting.end - sighting.start);
        if (login->after_user && colon && colon + 1 == scan->passage->data + sighting.end) {
            sighting.secrecy = SECRECY_IF_RANDOM;
            sighting.end--;
        } else if (login->after_user) {
            sighting.start = colon ? (size_t)(colon + 1 - scan->passage->data) : sighting.end;
        }
        report(scan, sighting, 0);
        break;
    }
    return at + 1;
}

static size_t read_token(Scan *scan, const Cue *cue, size_t at)
{
    const TokenShape *shape = cue->detail;
    Sighting sighting = sighting_of(shape->name, SECRECY_NONE);
    size_t *none_until = &scan->no_token_until[shape - token_shapes];

    /* A webhook's host is no secret. */
    sighting.start = strchr(shape->start, '/') ? at + strlen(shape->start) : at;
    if (at < *none_until)
        return at + 1;
    if (token_at(shape, scan->passage->data, scan->passage->length, at, &sighting.end))
        return report(scan, sighting, at + 1);
    *none_until = sighting.end;
    return at + 1;
}

static size_t read_private_key(Scan *scan, G_GNUC_UNUSED const Cue *cue, size_t at)
{
    Sighting sighting = sighting_of("PRIVATE_KEY", SECRECY_NONE);

    return private_key_around(scan->passage->data, scan->passage->length, at, &sighting.start,
                              &sighting.end)
               ? report(scan, sighting, at + 1)
               : at + 1;
}

static Cue cues[MOST_CUES];
static guint8 first_cues[1 << TABLE_BITS]; /* by the hash of three letters, counted from 1 */

/* Of the last three bytes that were shifted in, in either case. */
static inline guint32 hash_of(guint32 window)
{
    return ((window | 0x202020) << 8) * 0x9e3779b1U >> (32 - TABLE_BITS);
}

static void add_cue(const char *text, Reader *read, const void *detail, bool any_case)
{
    static guint8 count;
    const guchar *bytes = (const guchar *)text;
    guint8 *first = &first_cues[hash_of(bytes[0] << 16 | bytes[1] << 8 | bytes[2])];

    g_assert(count < MOST_CUES);
    cues[count] = (Cue){text, read, detail, any_case, *first};
    *first = ++count;
}

static void *add_cues(G_GNUC_UNUSED void *unused)
{
    for (const char *const *word =
             WORDS("pass", "pwd", "_pw", "-pw", "pw=", "secret", "token", "key", "auth", "cred",
                   "cookie", "jwt", "bearer", "webhook", "_pat", "sig=", "signature");
         *word; word++)
        add_cue(*word, read_name, NULL, true);
    add_cue("Bearer ", read_bearer, NULL, true);
    add_cue("://", read_url, NULL, false);
    add_cue(PRIVATE_KEY_CUE, read_private_key, NULL, false);
    for (size_t i = 0; i < G_N_ELEMENTS(logins); i++)
        add_cue(logins[i].program, read_login, &logins[i], false);
    for (const TokenShape *shape = token_shapes; shape->start; shape++)
        add_cue(shape->start, read_token, shape, false);
    return NULL;
}

static size_t try_cues(Scan *scan, guint8 number, size_t at)
{
    size_t next = at + 1;

    for (; number && !scan->suspects; number = cues[number - 1].next) {
        const Cue *cue = &cues[number - 1];
        if (has_at(scan, at, cue->text) &&
            (cue->any_case || !memcmp(scan->passage->data + at, cue->text, strlen(cue->text)))) {
            size_t after = cue->read(scan, cue, at);
            next = MAX(next, after);
        }
    }
    return next;
}

static void run(Scan *scan)
{
    static GOnce once = G_ONCE_INIT;
    const guchar *bytes = (const guchar *)scan->passage->data;
    size_t length = scan->passage->length, next = 0;
    guint32 window = 0;

    g_once(&once, add_cues, NULL);
    for (size_t i = 0; i < length; i++) {
        window = window << 8 | bytes[i];

        guint8 number = first_cues[hash_of(window)];
        if (G_LIKELY(!number) || i < next + 2)
            continue;
        next = try_cues(scan, number, i - 2);
        if (scan->suspects)
            return;
    }
}

void scan_passage(const Passage *passage, SightingVisitor *visit, void *data)
{
    run(&(Scan){.passage = passage, .visit = visit, .data = data});
}

bool scan_suspects(const char *data, size_t length)
{
    Scan scan = {.passage = &(Passage){.data = data, .length = length}};

    run(&scan);
    return scan.suspects;
}
