#include "secret/shapes.h"

#include <string.h>

#define LONGEST_KEY_HEADING 40
#define SHORTEST_KEY_LINE 16
#define SHORTEST_TOKEN 20

const TokenShape token_shapes[] = {
    {"ghp_", "GITHUB_TOKEN", 16, ""},
    {"gho_", "GITHUB_TOKEN", 16, ""},
    {"ghu_", "GITHUB_TOKEN", 16, ""},
    {"ghs_", "GITHUB_TOKEN", 16, ""},
    {"ghr_", "GITHUB_TOKEN", 16, ""},
    {"github_pat_", "GITHUB_TOKEN", 16, "_"},
    {"glpat-", "GITLAB_TOKEN", 6, "_-."},
    {"glrt-", "GITLAB_TOKEN", 6, "_-."},
    {"gldt-", "GITLAB_TOKEN", 6, "_-."},
    {"xoxb-", "SLACK_TOKEN", 8, "-"},
    {"xoxp-", "SLACK_TOKEN", 8, "-"},
    {"xoxa-", "SLACK_TOKEN", 8, "-"},
    {"xoxr-", "SLACK_TOKEN", 8, "-"},
    {"xoxs-", "SLACK_TOKEN", 8, "-"},
    {"xapp-", "SLACK_TOKEN", 8, "-"},
    {"hooks.slack.com/services/", "SLACK_WEBHOOK", 16, "/"},
    {"discord.com/api/webhooks/", "DISCORD_WEBHOOK", 16, "/_-"},
    {"sk-ant-", "API_KEY", 10, "_-"},
    {"sk-proj-", "API_KEY", 10, "_-"},
    {"sk-", "API_KEY", 20, "_-"},
    {"sk_live_", "STRIPE_KEY", 16, ""},
    {"sk_test_", "STRIPE_KEY", 16, ""},
    {"rk_live_", "STRIPE_KEY", 16, ""},
    {"whsec_", "STRIPE_KEY", 24, ""},
    {"hf_", "HF_TOKEN", 30, ""},
    {"AKIA", "AWS_ACCESS_KEY_ID", 16, ""},
    {"ASIA", "AWS_ACCESS_KEY_ID", 16, ""},
    {"AIza", "GOOGLE_API_KEY", 10, "_-"},
    {"ya29.", "GOOGLE_TOKEN", 12, "_-."},
    {"GOCSPX-", "GOOGLE_SECRET", 8, "_-"},
    {"npm_", "NPM_TOKEN", 30, ""},
    {"pypi-Ag", "PYPI_TOKEN", 12, "_-"},
    {"dckr_pat_", "DOCKER_TOKEN", 8, "_-"},
    {"dop_v1_", "DIGITALOCEAN_TOKEN", 30, ""},
    {"shpat_", "SHOPIFY_TOKEN", 30, ""},
    {"hvs.", "VAULT_TOKEN", 16, "_-"},
    {"SG.", "SENDGRID_KEY", 16, "_-."},
    {"gsk_", "API_KEY", 30, ""},
    {"xai-", "API_KEY", 30, ""},
    {"nvapi-", "API_KEY", 12, "_-"},
    {"AGE-SECRET-KEY-1", "AGE_KEY", 30, ""},
    {"eyJ", "JWT", 8, "_-."},
    {0},
};

/* An escape such as \n or %3D, or a colour, may come right before it. */
static bool starts_word(const char *text, size_t at)
{
    return !at || !g_ascii_isalnum(text[at - 1]) || (at >= 2 && text[at - 2] == '\\') ||
           (at >= 3 &&
            (text[at - 3] == '%' || (text[at - 1] == 'm' && g_ascii_isdigit(text[at - 2]))));
}

bool token_at(const TokenShape *shape, const char *text, size_t length, size_t at, size_t *end)
{
    size_t run = 0, longest = 0, dots = 0;

    *end = at + strlen(shape->start);
    if (!starts_word(text, at))
        return false;
    for (; *end < length && text[*end] &&
           (g_ascii_isalnum(text[*end]) || strchr(shape->others, text[*end]));
         ++*end) {
        run = g_ascii_isalnum(text[*end]) ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    while (text[*end - 1] == '.')
        --*end;
    for (size_t i = at; i < *end; i++)
        dots += text[i] == '.';
    if (g_str_equal(shape->start, "eyJ") && dots < 2)
        return false;
    /* These have one length, and their start is also a stretch of a protein. */
    if (g_str_has_prefix(shape->name, "AWS"))
        return longest == shape->fewest;
    return longest >= shape->fewest && *end - at >= SHORTEST_TOKEN;
}

static bool is_base64(char letter)
{
    return g_ascii_isalnum(letter) || letter == '+' || letter == '/' || letter == '=';
}

static bool is_of_key(char letter)
{
    return is_base64(letter) || letter == '\n' || letter == '\r' || letter == '\\';
}

static const char *find(const char *from, const char *end, const char *wanted)
{
    return memmem(from, end - from, wanted, strlen(wanted));
}

bool private_key_around(const char *text, size_t length, size_t at, size_t *start, size_t *end)
{
    const char *cue = text + at, *stop = text + length;
    const char *before = cue - MIN(at, LONGEST_KEY_HEADING);
    const char *opening = find(before, cue, "-----BEGIN "),
               *closing = find(before, cue, "-----END ");
    const char *dashes = find(cue, MIN(stop, cue + LONGEST_KEY_HEADING), "-----");

    if (!dashes || !(opening || closing))
        return false;
    *end = dashes + strlen("-----") - text;
    if (!opening) {
        for (*start = closing - text; *start && is_of_key(text[*start - 1]);)
            --*start;
        return (size_t)(closing - text) - *start >= SHORTEST_KEY_LINE;
    }

    const char *body = text + *end, *last = body;
    /* An encrypted key has headers, and echo turns line ends into spaces. */
    while (last < stop && *last && (is_of_key(*last) || strchr(" :,-", *last)) &&
           !(stop - last >= 5 && !memcmp(last, "-----", 5)))
        last++;
    closing = find(last, MIN(stop, last + strlen("-----END ")), "-----END ");
    dashes = closing ? find(closing + strlen("-----END "),
                            MIN(stop, closing + 2L * LONGEST_KEY_HEADING), "-----")
                     : NULL;
    for (last = dashes ? last : body; !dashes && last < stop && is_of_key(*last);)
        last++;
    *start = opening - text;
    *end = (dashes ? dashes + strlen("-----") : last) - text;
    return last - body >= SHORTEST_KEY_LINE;
}
