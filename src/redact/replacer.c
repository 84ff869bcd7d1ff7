#include "redact/replacer.h"

#include <string.h>

#include "base/hash.h"

/* Among a trace's numbers, fewer letters than this turn up by chance. */
#define SHORTEST_TEXT_IN_TRACE 6

typedef struct {
    char *text, *stand_in;
    size_t length;
    Matching matching;
} Rule;

enum { MAY_BE_RULE = 1, MAY_BE_DIGEST = 2 };

struct Replacer {
    GPtrArray *by_first_byte[256]; /* longest first */
    GHashTable *known, *digests;
    guchar starts[256][256]; /* what may start with these two bytes */
};

static void rule_free(void *data)
{
    Rule *rule = data;

    g_free(rule->text);
    g_free(rule->stand_in);
    g_free(rule);
}

Replacer *replacer_new(void)
{
    Replacer *replacer = g_new0(Replacer, 1);

    replacer->known = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, rule_free);
    replacer->digests = g_hash_table_new(g_str_hash, g_str_equal);
    return replacer;
}

void replacer_free(Replacer *replacer)
{
    for (size_t i = 0; i < G_N_ELEMENTS(replacer->by_first_byte); i++)
        g_clear_pointer(&replacer->by_first_byte[i], g_ptr_array_unref);
    g_hash_table_unref(replacer->digests);
    g_hash_table_unref(replacer->known);
    g_free(replacer);
}

static guchar in_case(char letter, bool upper)
{
    return upper ? g_ascii_toupper(letter) : g_ascii_tolower(letter);
}

void replacer_add(Replacer *replacer, const char *text, const char *stand_in, Matching matching)
{
    if (strlen(text) < 2 || g_hash_table_contains(replacer->known, text))
        return;

    Rule *rule = g_new(Rule, 1);
    *rule = (Rule){g_strdup(text), g_strdup(stand_in), strlen(text), matching};
    g_hash_table_insert(replacer->known, rule->text, rule);
    for (int cases = 0; cases < 4; cases++)
        replacer->starts[in_case(text[0], cases & 1)][in_case(text[1], cases & 2)] |=
            matching == AS_DIGEST ? MAY_BE_DIGEST : MAY_BE_RULE;
    if (matching == AS_DIGEST) {
        g_hash_table_insert(replacer->digests, rule->text, rule);
        return;
    }

    GPtrArray **list = &replacer->by_first_byte[in_case(*text, false)];
    guint place = 0;
    *list = *list ? *list : g_ptr_array_new();
    while (place < (*list)->len && ((Rule *)(*list)->pdata[place])->length > rule->length)
        place++;
    g_ptr_array_insert(*list, (int)place, rule);
}

bool text_follows(Text text, size_t at, const char *before)
{
    return at >= strlen(before) && !memcmp(text.data + at - strlen(before), before, strlen(before));
}

bool text_starts_word(Text text, size_t at)
{
    return !at || !g_ascii_isalnum(text.data[at - 1]) ||
           (at >= 2 && text.data[at - 2] == '\\' && strchr("nrt", text.data[at - 1]));
}

static char byte_at(Text text, size_t at)
{
    return at < text.length ? text.data[at] : '\0';
}

static bool follows_flag(Text text, size_t at)
{
    return at >= 2 && text.data[at - 2] == '-' && g_ascii_isalpha(text.data[at - 1]) &&
           text_starts_word(text, at - 2);
}

static bool starts_path(Text text, size_t at)
{
    return (text_starts_word(text, at) && !text_follows(text, at, ".")) || follows_flag(text, at) ||
           text_follows(text, at, "/bundle/files");
}

static bool ends_path(Text text, size_t end)
{
    char next = byte_at(text, end);
    return next != '_' && next != '-' && (next != '.' || !g_ascii_isalnum(byte_at(text, end + 1)));
}

static bool is_whole_value(Text text, size_t at, size_t end)
{
    char next = byte_at(text, end);

    if (text_follows(text, at, "target="))
        return ends_path(text, end);
    return (text_follows(text, at, "\"") || text_follows(text, at, "\\n") ||
            text_follows(text, at, "@")) &&
           (next == '"' ? byte_at(text, end + 1) != ':' : next == '\\' || next == '@');
}

static bool is_amid_text(Text text, size_t at, size_t end)
{
    while (end - at < SHORTEST_TEXT_IN_TRACE && at && g_ascii_isprint(text.data[at - 1]))
        at--;
    while (end - at < SHORTEST_TEXT_IN_TRACE && g_ascii_isprint(byte_at(text, end)))
        end++;
    return end - at >= SHORTEST_TEXT_IN_TRACE;
}

static bool is_at(const Rule *rule, Text text, size_t at)
{
    size_t end = at + rule->length;
    /* There a text follows its length, which may look like a letter. */
    bool in_trace = text.role == FILE_TRACE;

    if (end > text.length || g_ascii_isalnum(byte_at(text, end)) ||
        (rule->matching == AS_WORD ? g_ascii_strncasecmp(text.data + at, rule->text, rule->length)
                                   : memcmp(text.data + at, rule->text, rule->length)) != 0 ||
        (in_trace && !is_amid_text(text, at, end)))
        return false;
    switch (rule->matching) {
    case AS_VALUE:
        return text.role != FILE_OF_USER && text.role != FILE_KEPT && !in_trace &&
               is_whole_value(text, at, end);
    case AS_PATH:
        return ends_path(text, end);
    case AS_TOP_PATH:
        return ends_path(text, end) &&
               (starts_path(text, at) || (in_trace && at >= 2 && text.data[at - 2] < ' '));
    case AS_RELATIVE:
        return byte_at(text, end) == '/' && text_starts_word(text, at) &&
               (!text_follows(text, at, "/") || text_follows(text, at, "./"));
    default:
        return text_starts_word(text, at) || follows_flag(text, at);
    }
}

static const Rule *digest_at(const Replacer *replacer, Text text, size_t at)
{
    char word[SHA256_DIGITS + 1];
    size_t count = 0;

    if (!text_starts_word(text, at))
        return NULL;
    while (count <= SHA256_DIGITS && g_ascii_isxdigit(byte_at(text, at + count)))
        count++;
    if (count != UID_LENGTH && count != SHA256_DIGITS)
        return NULL;
    memcpy(word, text.data + at, count);
    word[count] = '\0';
    return g_hash_table_lookup(replacer->digests, word);
}

/* Moves *at on to where the rule fits. `wanted` is of MAY_BE_RULE and MAY_BE_DIGEST. */
static const Rule *next_match(const Replacer *replacer, Text text, size_t *at, int wanted)
{
    const guchar *bytes = (const guchar *)text.data;

    for (size_t i = *at; i + 1 < text.length; i++) {
        int may_be = replacer->starts[bytes[i]][bytes[i + 1]] & wanted;
        if (G_LIKELY(!may_be))
            continue;

        const Rule *found = may_be & MAY_BE_DIGEST ? digest_at(replacer, text, i) : NULL;
        const GPtrArray *list =
            may_be & MAY_BE_RULE ? replacer->by_first_byte[in_case(text.data[i], false)] : NULL;
        for (guint r = 0; list && !found && r < list->len; r++)
            found = is_at(list->pdata[r], text, i) ? list->pdata[r] : NULL;
        if (found) {
            *at = i;
            return found;
        }
    }
    return NULL;
}

GString *replacer_apply(const Replacer *replacer, Text text)
{
    if (!g_hash_table_size(replacer->known))
        return NULL;

    bool binary = memchr(text.data, '\0', text.length) != NULL;
    int wanted = binary ? MAY_BE_RULE : MAY_BE_RULE | MAY_BE_DIGEST;
    GString *out = NULL;
    size_t copied = 0, at = 0;
    for (const Rule *rule; (rule = next_match(replacer, text, &at, wanted)); at += rule->length) {
        if (g_str_equal(rule->text, rule->stand_in))
            continue;
        out = out ? out : g_string_sized_new(text.length);
        g_string_append_len(out, text.data + copied, (gssize)(at - copied));
        for (size_t i = 0; binary && i < rule->length; i++)
            g_string_append_c(out, text.data[at + i] == '/' ? '/' : 'x');
        g_string_append(out, binary ? "" : rule->stand_in);
        copied = at + rule->length;
    }
    return out ? g_string_append_len(out, text.data + copied, (gssize)(text.length - copied))
               : NULL;
}

bool replacer_finds(const Replacer *replacer, Text text, unsigned matchings)
{
    size_t at = 0;

    for (const Rule *rule; (rule = next_match(replacer, text, &at, MAY_BE_RULE));
         at += rule->length) {
        if (rule->matching & matchings)
            return true;
    }
    return false;
}
