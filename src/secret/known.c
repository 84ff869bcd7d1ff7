#include "secret/known.h"

#include <string.h>

#include "base/fields.h"
#include "base/json_print.h"
#include "base/text.h"

#define SHORTEST_REMNANT 6
#define SHORTEST_WITH_REMNANTS 12
#define SHORTEST_PART 8
#define PAIRS (1 << 16)

typedef struct {
    const Secret *secret;
    Distinctness distinctness;
    size_t length;
    char text[];
} Spelling;

struct KnownSecrets {
    GPtrArray *all;
    GStringChunk *texts;
    GHashTable *by_value;
    GHashTable *spellings; /* the first four bytes -> those that start so */
    guint8 *starts;        /* a bit for each first two bytes; NULL while there is no spelling */
};

KnownSecrets *known_new(void)
{
    KnownSecrets *known = g_new(KnownSecrets, 1);

    *known = (KnownSecrets){
        g_ptr_array_new_with_free_func(g_free), g_string_chunk_new(256),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref), NULL};
    return known;
}

void known_free(KnownSecrets *known)
{
    g_hash_table_unref(known->spellings);
    g_hash_table_unref(known->by_value);
    g_ptr_array_unref(known->all);
    g_string_chunk_free(known->texts);
    g_free(known->starts);
    g_free(known);
}

static void *key_of(const char *text)
{
    guint32 first;

    memcpy(&first, text, sizeof first);
    return GUINT_TO_POINTER(first); /* NOLINT(performance-no-int-to-ptr) */
}

static unsigned pair_at(const char *text)
{
    return (guchar)text[0] << 8 | (guchar)text[1];
}

static GPtrArray *list_in(GHashTable *table, void *key, GDestroyNotify free_item)
{
    GPtrArray *list = g_hash_table_lookup(table, key);

    if (!list)
        g_hash_table_insert(table, key, list = g_ptr_array_new_with_free_func(free_item));
    return list;
}

void known_add_spelling(KnownSecrets *known, const Secret *secret, const char *text)
{
    Distinctness distinctness = MIN(value_distinctness(secret->value), value_distinctness(text));

    if (distinctness == VALUE_TRIVIAL)
        return;

    GPtrArray *list = list_in(known->spellings, key_of(text), g_free);
    LIST_EACH (Spelling, present, list) {
        if (text_equal(present->text, text)) {
            present->secret = present->secret->inherited ? secret : present->secret;
            return;
        }
    }

    Spelling *spelling = g_malloc(sizeof *spelling + strlen(text) + 1);
    *spelling = (Spelling){secret, distinctness, strlen(text)};
    memcpy(spelling->text, text, spelling->length + 1);
    g_ptr_array_add(list, spelling);
    known->starts = known->starts ? known->starts : g_malloc0(PAIRS / 8);
    known->starts[pair_at(text) / 8] |= 1 << pair_at(text) % 8;
}

/* As programs print it: in a URL, in JSON, in base64, in a shell's trace, or in part. */
static void add_usual_spellings(KnownSecrets *known, const Secret *secret)
{
    const char *value = secret->value;
    g_autofree char *escaped = g_uri_escape_string(value, NULL, false),
                    *unescaped = g_uri_unescape_string(value, NULL),
                    *trimmed = g_strstrip(g_strdup(value)),
                    *encoded = g_base64_encode((const guchar *)value, strlen(value));
    g_autoptr(GString) json = g_string_new(NULL);

    json_print_text(json, value);
    g_string_truncate(json, json->len - 1);
    /* Its last letters depend on what follows the value. */
    encoded[strlen(value) / 3 * 4] = '\0';
    for (const char *const *spelling = WORDS(value, escaped, trimmed, json->str + 1, unescaped);
         *spelling; spelling++)
        known_add_spelling(known, secret, *spelling);
    if (value_distinctness(value) == VALUE_DISTINCT)
        known_add_spelling(known, secret, encoded);

    g_autoptr(GString) traced = g_string_new(value);
    if (g_string_replace(traced, "'", "'\\''", 0))
        known_add_spelling(known, secret, traced->str);

    /* What follows a scheme or a user. */
    const char *rest = trimmed + strcspn(trimmed, " :");
    if (*rest && !strchr(rest + 1, ' ') && strlen(rest + 1) >= SHORTEST_PART &&
        strpbrk(rest, G_CSET_DIGITS G_CSET_A_2_Z))
        known_add_spelling(known, secret, rest + 1);
}

const Secret *known_add(KnownSecrets *known, Secret given)
{
    const GPtrArray *equal = known_with_value(known, given.value);

    LIST_EACH (const Secret, present, equal) {
        if (text_equal(present->name, given.name) && present->inherited == given.inherited)
            return present;
    }

    Secret *secret = g_new(Secret, 1);
    *secret = (Secret){g_string_chunk_insert(known->texts, given.name),
                       g_string_chunk_insert(known->texts, given.value),
                       g_string_chunk_insert(known->texts, given.stem), given.inherited};
    g_ptr_array_add(known->all, secret);
    g_ptr_array_add(list_in(known->by_value, secret->value, NULL), secret);
    add_usual_spellings(known, secret);
    return secret;
}

void known_add_all(KnownSecrets *known, const KnownSecrets *others)
{
    GHashTableIter lists;
    GPtrArray *list;

    LIST_EACH (const Secret, secret, others->all)
        known_add(known, *secret);
    g_hash_table_iter_init(&lists, others->spellings);
    while (g_hash_table_iter_next(&lists, NULL, (void **)&list)) {
        LIST_EACH (const Spelling, spelling, list)
            known_add_spelling(known, known_add(known, *spelling->secret), spelling->text);
    }
}

const Secret *known_at(const KnownSecrets *known, guint index)
{
    return index < known->all->len ? known->all->pdata[index] : NULL;
}

const GPtrArray *known_with_value(const KnownSecrets *known, const char *value)
{
    return g_hash_table_lookup(known->by_value, value);
}

/* `beyond` is the next character on the same side. */
static bool joins(char neighbour, char beyond, bool printed)
{
    return g_ascii_isalnum(neighbour) || (neighbour == '.' && g_ascii_isdigit(beyond)) ||
           (!printed && neighbour && strchr("/._-", neighbour));
}

static bool is_at(const Spelling *spelling, const Passage *passage, size_t at, bool printed)
{
    const char *text = passage->data;
    size_t end = at + spelling->length, rest = passage->length - MIN(end, passage->length);

    if (end > passage->length || memcmp(text + at, spelling->text, spelling->length) != 0)
        return false;
    if (spelling->distinctness == VALUE_DISTINCT)
        return true;

    bool after_escape = at >= 2 && text[at - 2] == '\\';
    return (printed || spelling->distinctness != VALUE_WORD) &&
           (!at || after_escape || !joins(text[at - 1], at >= 2 ? text[at - 2] : '\0', printed)) &&
           (!rest || !joins(text[end], rest >= 2 ? text[end + 1] : '\0', printed));
}

void known_find(const KnownSecrets *known, const Passage *passage, bool printed,
                KnownVisitor *visit, void *data)
{
    for (size_t at = 0; known->starts && at + sizeof(guint32) <= passage->length; at++) {
        unsigned pair = pair_at(passage->data + at);
        if (G_LIKELY(!(known->starts[pair / 8] & 1 << pair % 8)))
            continue;

        const GPtrArray *list = g_hash_table_lookup(known->spellings, key_of(passage->data + at));
        LIST_EACH (const Spelling, spelling, list) {
            if (is_at(spelling, passage, at, printed))
                visit(spelling->secret, at, at + spelling->length, data);
        }
    }
}

void find_remnants(const char *value, const Passage *passage, KnownVisitor *visit, void *data)
{
    size_t length = strlen(value);

    for (size_t start = 0, end = 0; length >= SHORTEST_WITH_REMNANTS && start < passage->length;
         start = ++end) {
        while (end < passage->length && passage->data[end] != '\n' && passage->data[end] != '"')
            end++;

        const char *piece = passage->data + start;
        size_t size = end - start;
        if (size >= SHORTEST_WITH_REMNANTS && memmem(value, length, piece, size))
            visit(NULL, start, end, data);
        for (size_t kept = MIN(size, length - 1); kept >= SHORTEST_REMNANT; kept--) {
            if (!memcmp(piece, value + length - kept, kept))
                visit(NULL, start, start + kept, data);
            if (!memcmp(piece + size - kept, value, kept))
                visit(NULL, end - kept, end, data);
        }
    }
}
