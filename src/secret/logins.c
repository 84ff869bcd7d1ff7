#include "secret/logins.h"

#include <string.h>

#include "base/placeholders.h"
#include "base/text.h"

#define LONGEST_LOGIN 512
#define LONGEST_COMMAND 2048

size_t read_url(Scan *scan, const Cue *cue, size_t at)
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
            (host && is_one_of(letter, ",'")) || (letter == '#' && !colon) ||
            (is_one_of(letter, "/?[") && (!colon || host || is_port || expands)))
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
    Sighting sighting = token_first ? sighting_of("URL_TOKEN", SECRECY_IF_LONG)
                                    : sighting_of("URL_PASSWORD", SECRECY_PASSWORD);
    size_t last = token_first && colon ? colon : host;
    for (sighting.start = sighting.end = token_first ? user : colon + 1;
         sighting.end < last && !is_marked(scan, sighting.end, MARK_EXPANDS);)
        sighting.end++;
    report(scan, sighting, 0);
    return at + 1;
}

size_t read_mysql_address(Scan *scan, G_GNUC_UNUSED const Cue *cue, size_t at)
{
    Sighting sighting = sighting_of("PASSWORD", SECRECY_PASSWORD);

    sighting.start = sighting.end = at;
    for (size_t i = at; i-- > 0 && i + LONGEST_INNER_VALUE > at && !ends_value(scan, i, TO_BLANK);)
        sighting.start =
            char_at(scan, i) == ':' && !has_at(scan, i, "://") ? i + 1 : sighting.start;
    report(scan, sighting, 0);
    return at + 1;
}

size_t read_oracle_address(Scan *scan, const Cue *cue, size_t at)
{
    Sighting sighting = sighting_of("PASSWORD", SECRECY_PASSWORD);
    size_t end = at + strlen(cue->text);

    for (; end < at + LONGEST_INNER_VALUE && char_at(scan, end) != '@' &&
           !ends_value(scan, end, TO_BLANK);
         end++)
        sighting.start = !sighting.start && char_at(scan, end) == '/' ? end + 1 : sighting.start;
    sighting.end = sighting.start && char_at(scan, end) == '@' ? end : 0;
    report(scan, sighting, 0);
    return at + 1;
}

#define MYSQL_TOOLS " dump admin slap import check show sh -dump -admin -slap "

const Login logins[] = {
    {"curl", "-u", USER_AND_PASSWORD, ""},
    {"curl", "-U", USER_AND_PASSWORD, ""},
    {"curl", "--user", USER_AND_PASSWORD, ""},
    {"curl", "--proxy-user", USER_AND_PASSWORD, ""},
    {"curl", "-b", COOKIES, ""},
    {"ab ", "-A", USER_AND_PASSWORD, ""},
    {"ab ", "-P", USER_AND_PASSWORD, ""},
    {"hey ", "-a", USER_AND_PASSWORD, ""},
    {"mysql", "-p", PASSWORD_ATTACHED, MYSQL_TOOLS},
    {"mariadb", "-p", PASSWORD_ATTACHED, MYSQL_TOOLS},
    {"mongo", "-p", PASSWORD_ALONE, " sh dump restore import export stat top "},
    {"redis-", "-a", PASSWORD_ALONE, " cli benchmark "},
    {"memtier_benchmark", "-a", PASSWORD_ALONE, ""},
    {"sqlcmd", "-P", PASSWORD_ALONE, ""},
    {"cqlsh", "-p", PASSWORD_ALONE, ""},
    {"sshpass", "-p", PASSWORD_ALONE, ""},
    {"login ", "-p", PASSWORD_ALONE, ""},
    {0},
};

static bool ends_command(const Scan *scan, size_t at)
{
    char letter = char_at(scan, at);

    return !letter || letter == '\n' ||
           (is_one_of(letter, ";|&") && (scan->passage->marks ? is_marked(scan, at, MARK_BREAK)
                                                              : char_at(scan, at + 1) == ' '));
}

/* Whether this is the program, and no longer word, nor the name of a container. */
static bool is_program(const Scan *scan, const Login *login, size_t at)
{
    size_t start = at + strlen(login->program), end = start;
    bool after_line = at >= 2 && has_at(scan, at - 2, "\\n");

    if ((at && is_in_name(char_at(scan, at - 1)) && !after_line) ||
        (at >= strlen("--name ") && has_at(scan, at - strlen("--name "), "--name ")))
        return false;
    if (g_str_has_suffix(login->program, " "))
        return true;
    while (end < start + LONGEST_SECRET_NAME && is_in_name(char_at(scan, end)))
        end++;

    g_autofree char *ending =
        g_strdup_printf(" %.*s ", (int)(end - start), scan->passage->data + start);
    return end == start || strstr(login->endings, ending);
}

/* Where the option ends if it stands at `at`, perhaps after switches as in -su; else 0. */
static size_t option_end(const Scan *scan, const Login *login, size_t at)
{
    size_t length = strlen(login->option), end = at + 1;

    if (char_at(scan, at - 1) != ' ' || char_at(scan, at) != '-')
        return 0;
    if (length > 2)
        return has_at(scan, at, login->option) && !is_in_name(char_at(scan, at + length))
                   ? at + length + (char_at(scan, at + length) == '=')
                   : 0;
    while (text_equal(login->program, "curl") && is_one_of(char_at(scan, end), "sSLkfviI"))
        end++;
    return char_at(scan, end) == login->option[1] ? end + 1 : 0;
}

static void report_login(Scan *scan, LoginForm form, size_t option, size_t end, Secrecy secrecy)
{
    size_t value = form == PASSWORD_ATTACHED ? end : after_blanks(scan, end);
    Sighting sighting = sighting_of(form == COOKIES ? "COOKIE" : "PASSWORD", secrecy);

    take_value(scan, value, reach_of(scan, option, value), &sighting);
    if (sighting.start >= sighting.end)
        return;

    const char *text = scan->passage->data,
               *mark = memchr(text + sighting.start, form == COOKIES ? '=' : ':',
                              sighting.end - sighting.start);
    if (form == USER_AND_PASSWORD && mark && mark + 1 == text + sighting.end) {
        sighting.secrecy = SECRECY_IF_LONG;
        sighting.end--;
    } else if (form == USER_AND_PASSWORD || form == COOKIES) {
        sighting.start = mark ? (size_t)(mark + 1 - text) : sighting.end;
    }
    report(scan, sighting, 0);
}

size_t read_login(Scan *scan, const Cue *cue, size_t at)
{
    const Login *login = cue->detail;

    if (scan->passage->evident_only || !is_program(scan, login, at))
        return at + 1;
    scan->suspects = !scan->visit;
    for (size_t i = at + 1; scan->visit && i < at + LONGEST_COMMAND && !ends_command(scan, i);
         i++) {
        if (char_at(scan, i - 1) == ' ' && has_at(scan, i, login->program))
            break;

        size_t end = option_end(scan, login, i);
        if (end) {
            report_login(scan, login->form, i, end,
                         login->form == COOKIES ? SECRECY_IF_MIXED : SECRECY_PASSWORD);
            break;
        }
    }
    return at + 1;
}

size_t read_user(Scan *scan, const Cue *cue, size_t at)
{
    size_t end = at + strlen(cue->text);

    if (!scan->passage->evident_only && is_one_of(char_at(scan, end), "= "))
        report_login(scan, USER_AND_PASSWORD, at, end + 1, SECRECY_IF_MIXED);
    return at + 1;
}
