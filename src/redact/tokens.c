#include "redact/tokens.h"

#include <string.h>

#define USER_KEYS "factors|choices|within|timer|metrics|series|parts|run|env|characteristics_list"
#define NAME_KEYS                                                                                  \
    "files|sources|executable|withheld|untracked|levels|libraries|references|sha256|pins|"         \
    "expected|uids|target|means"

bool span_is_among(Span span, const char *choices)
{
    if (!span.length || !g_ascii_isalpha(*span.start))
        return false;
    for (const char *at = choices; (at = strchr(at, *span.start)); at++) {
        if ((at == choices || at[-1] == '|') && strcspn(at, "|") == span.length &&
            !memcmp(at, span.start, span.length))
            return true;
    }
    return false;
}

bool key_is_among(Span key, const char *choices)
{
    if (!key.length || *key.start != '#')
        return span_is_among(key, choices);
    for (int part = 0; part < 2 && key.length; part++) {
        const char *mark = memrchr(key.start, '#', key.length);
        if (span_is_among((Span){mark + 1, key.start + key.length - mark - 1}, choices))
            return true;
        key.length = mark - key.start;
    }
    return false;
}

static Zone zone_under(Span key, Zone outer)
{
    if (outer == ZONE_NAMES || span_is_among(key, NAME_KEYS))
        return ZONE_NAMES;
    if (outer != ZONE_OWN)
        return outer;
    return span_is_among(key, "plan")      ? ZONE_PLAN
           : span_is_among(key, USER_KEYS) ? ZONE_USER
                                           : outer;
}

/* CK flattens its choices and characteristics into such keys. */
static Zone zone_of(Span key, Zone outer)
{
    return key.length > 4 && !memcmp(key.start, "##ch", 4) ? ZONE_USER : outer;
}

/* The closing quote, or NULL. */
static const char *string_end(const char *start, const char *end)
{
    for (const char *at = start; at < end; at++) {
        if (*at == '"')
            return at;
        at += *at == '\\' && at + 1 < end;
    }
    return NULL;
}

void tokens_each(Text text, TokenVisitor *visit, void *data)
{
    struct {
        Span key;
        Zone zone;
    } outer[JSON_MAX_DEPTH];
    const char *end = text.data + text.length;
    Span key = {"", 0};
    Zone zone = ZONE_OWN;
    size_t depth = 0;

    for (const char *at = text.data; at < end; at++) {
        if (*at == '"') {
            const char *start = at + 1, *next;
            if (!(at = string_end(start, end)))
                return;
            for (next = at + 1; next < end && g_ascii_isspace(*next);)
                next++;

            Span string = {start, at - start};
            bool is_key = next < end && *next == ':';
            key = is_key ? string : key;
            visit(&(Token){key, is_key ? (Span){0} : string, zone_of(key, zone)}, data);
        } else if ((*at == '{' || *at == '[') && depth++ < G_N_ELEMENTS(outer)) {
            outer[depth - 1].key = key;
            outer[depth - 1].zone = zone;
            zone = zone_under(key, zone_of(key, zone));
        } else if ((*at == '}' || *at == ']') && depth && --depth < G_N_ELEMENTS(outer)) {
            key = outer[depth].key;
            zone = outer[depth].zone;
        }
    }
}
