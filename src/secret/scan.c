#include "secret/scan.h"

#include <string.h>

#include "base/text.h"
#include "secret/logins.h"
#include "secret/pairs.h"
#include "secret/shapes.h"

#define TABLE_BITS 15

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
    add_cue("proxy=", read_url, NULL, true);
    add_cue("@tcp(", read_mysql_address, NULL, false);
    add_cue("oracle:thin:", read_oracle_address, NULL, false);
    add_cue("--user", read_user, NULL, false);
    add_cue(PRIVATE_KEY_CUE, read_private_key, NULL, false);
    for (const Login *login = logins; login->program; login++)
        add_cue(login->program, read_login, login, false);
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
