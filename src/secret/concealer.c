#include "secret/concealer.h"

#include <string.h>

#include "base/fields.h"
#include "base/placeholders.h"
#include "base/shell.h"
#include "base/text.h"
#include "secret/command.h"

/* An excerpt of an output may hold a part of one that the output gave away. */
#define RECENT_FINDS 16
#define MOST_SOUGHT_IN_PARTS 256
/* Less than this before a {name} is a prefix, as in user{n}. */
#define SHORTEST_BEFORE_FIELD 6

struct Concealer {
    KnownSecrets *known;
    bool supplies;
    GHashTable *taken;  /* names */
    GHashTable *fields; /* name -> whether it is secret */
    GHashTable *labels;
    GHashTable *secrecies; /* of variables' names, since thousands of variants have the same */
    char *recent[RECENT_FINDS];
    guint finds;
    bool inheriting;
};

static GHashTable *names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

Concealer *concealer_new(bool supplies)
{
    Concealer *concealer = g_new(Concealer, 1);

    *concealer = (Concealer){.known = known_new(),
                             .supplies = supplies,
                             .taken = names_new(),
                             .fields = names_new(),
                             .labels = names_new(),
                             .secrecies = names_new()};
    return concealer;
}

void concealer_free(Concealer *concealer)
{
    known_free(concealer->known);
    g_hash_table_unref(concealer->taken);
    g_hash_table_unref(concealer->fields);
    g_hash_table_unref(concealer->labels);
    g_hash_table_unref(concealer->secrecies);
    for (size_t i = 0; i < RECENT_FINDS; i++)
        g_free(concealer->recent[i]);
    g_free(concealer);
}

KnownSecrets *concealer_known(const Concealer *concealer)
{
    return concealer->known;
}

void concealer_reserve(Concealer *concealer, const cJSON *node)
{
    g_autoptr(cJSON) names = cJSON_CreateObject();

    placeholders_list_json(node, names);
    JSON_EACH (name, names)
        g_hash_table_add(concealer->taken, g_strdup(name->string));
}

void concealer_add_field(Concealer *concealer, const char *name)
{
    if (!g_hash_table_contains(concealer->fields, name))
        g_hash_table_insert(concealer->fields, g_strdup(name), NULL);
}

void concealer_add_label(Concealer *concealer, const char *label)
{
    g_hash_table_add(concealer->labels, g_strdup(label));
}

void concealer_adopt(Concealer *concealer, const Concealer *other)
{
    GHashTableIter labels;
    const char *label;

    known_add_all(concealer->known, other->known);
    g_hash_table_iter_init(&labels, other->labels);
    while (g_hash_table_iter_next(&labels, (void **)&label, NULL))
        concealer_add_label(concealer, label);
}

typedef struct {
    size_t start, end;
    const char *name; /* as in Sighting */
    size_t name_length;
    const Secret *secret; /* if it was found by its value */
    bool is_variable;     /* it is all of the variable's value */
} Find;

typedef struct {
    Concealer *concealer;
    Manner manner;
    Passage passage;
    GArray *finds, *placeholders; /* of Find; NULL while there is none */
} Search;

static void search_clear(Search *search)
{
    g_clear_pointer(&search->finds, g_array_unref);
    g_clear_pointer(&search->placeholders, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static bool gives_names(const Search *search)
{
    return search->manner.treatment <= AS_DESCRIPTION;
}

static void add_to(GArray **finds, Find find)
{
    *finds = *finds ? *finds : g_array_new(false, false, sizeof(Find));
    g_array_append_val(*finds, find);
}

/* One placeholder cannot stand for several words of a command. */
static bool add_find(Search *search, Find find)
{
    for (size_t i = find.start; search->passage.marks && i < find.end; i++) {
        if (search->passage.marks[i] & (MARK_BREAK | MARK_EXPANDS))
            return false;
    }
    add_to(&search->finds, find);
    return true;
}

/* Ends the find before anything that ckx fills in. Returns whether it is still worth judging. */
static bool stop_at_field(Search *search, Find *find, Secrecy secrecy)
{
    const char *text = search->passage.data;

    for (size_t at = find->start; at < find->end; at++) {
        const char *close = text[at] == '{' ? memchr(text + at, '}', find->end - at) : NULL;
        g_autofree char *name =
            close ? g_strndup(text + at + 1, close - text - at - 1 - (close[-1] == '*')) : NULL;
        bool is_field = name && g_hash_table_contains(search->concealer->fields, name);
        if (is_field && secrecy >= SECRECY_TOKEN && at == find->start &&
            close + 1 == text + find->end && !text_equal(name, "seed"))
            g_hash_table_insert(search->concealer->fields, g_steal_pointer(&name),
                                search->concealer);
        if (is_field || (text[at] == '$' && search->manner.treatment == AS_DESCRIPTION &&
                         !search->manner.is_command)) {
            find->end = at;
            find->is_variable = false;
            return at - find->start >= SHORTEST_BEFORE_FIELD;
        }
    }
    return true;
}

static bool judge(Search *search, Find find, Secrecy secrecy)
{
    const char *value = search->passage.data + find.start;

    if (memmem(value, find.end - find.start, "%secret", strlen("%secret")) ||
        (secrecy && gives_names(search) && !stop_at_field(search, &find, secrecy)))
        return false;
    return (!secrecy || value_is_secret(secrecy, value, find.end - find.start)) &&
           add_find(search, find);
}

static bool take_sighting(const Sighting *sighting, void *data)
{
    Search *search = data;
    Find find = {sighting->start,       sighting->end, sighting->name,
                 sighting->name_length, NULL,          false};

    /* In an output, key= or signature: is more likely a result, to which a replay is held. */
    if (search->manner.treatment == AS_OUTPUT && sighting->secrecy &&
        sighting->secrecy <= SECRECY_IF_LONG && *sighting->name != '-' &&
        g_ascii_islower(sighting->name[sighting->name_length - 1]))
        return false;
    if (!sighting->name)
        add_to(&search->placeholders, find);
    return !sighting->name || judge(search, find, sighting->secrecy);
}

static void take_known(const Secret *secret, size_t start, size_t end, void *search)
{
    add_find(search, (Find){.start = start, .end = end, .secret = secret});
}

/* A proxy's address needs no scheme before USER:PASSWORD@HOST. */
static void judge_proxy(Search *search)
{
    const char *text = search->passage.data, *colon = memchr(text, ':', search->passage.length),
               *host = memrchr(text, '@', search->passage.length);

    if (colon && host && colon < host && colon[1] != '/')
        judge(search,
              (Find){colon + 1 - text, host - text, "PASSWORD", strlen("PASSWORD"), NULL, false},
              SECRECY_PASSWORD);
}

static Secrecy variable_secrecy(Concealer *concealer, const char *variable)
{
    void *secrecy;

    if (!g_hash_table_lookup_extended(concealer->secrecies, variable, NULL, &secrecy)) {
        secrecy = GUINT_TO_POINTER(name_secrecy(variable, strlen(variable)));
        g_hash_table_insert(concealer->secrecies, g_strdup(variable), secrecy);
    }
    return GPOINTER_TO_UINT(secrecy);
}

static void judge_variable(Search *search)
{
    const char *variable = search->manner.variable, *text = search->passage.data;
    size_t length = search->passage.length;
    /* CK takes such quotes off. */
    bool quoted = search->manner.treatment == AS_DESCRIPTION && length > 1 && *text == '"' &&
                  text[length - 1] == '"';
    Secrecy secrecy = variable_secrecy(search->concealer, variable);

    if (g_hash_table_lookup(search->concealer->fields, variable))
        secrecy = MAX(secrecy, SECRECY_TOKEN);
    else if (text_equal(variable, "token")) /* in lower case, it is as likely a word of a text */
        secrecy = SECRECY_IF_MIXED;
    if (secrecy && (text_after(text, "Basic ") || text_after(text, "Token ")))
        secrecy = MAX(secrecy, SECRECY_TOKEN);
    if (strcasestr(variable, "proxy"))
        judge_proxy(search);

    g_autofree char *value = secrecy ? g_strndup(text, length) : NULL;
    if (secrecy && !g_hash_table_contains(search->concealer->labels, value))
        judge(search, (Find){quoted, length - quoted, variable, strlen(variable), NULL, true},
              secrecy);
}

static void find_parts(Search *search)
{
    const Concealer *concealer = search->concealer;

    for (guint i = 0; i < MOST_SOUGHT_IN_PARTS && known_at(concealer->known, i); i++)
        find_remnants(known_at(concealer->known, i)->value, &search->passage, take_known, search);
    for (guint i = 0; i < RECENT_FINDS && concealer->recent[i]; i++)
        find_remnants(concealer->recent[i], &search->passage, take_known, search);
}

/* The longest first, and of equal ones that which says most about its name. */
static int compare_finds(const void *left, const void *right)
{
    const Find *a = left, *b = right;

    return a->start != b->start               ? (a->start > b->start) - (a->start < b->start)
           : a->end != b->end                 ? (a->end < b->end) - (a->end > b->end)
           : a->is_variable != b->is_variable ? b->is_variable - a->is_variable
                                              : !a->name - !b->name;
}

/* Leaves finds that overlap neither each other nor a placeholder, in order. */
static void settle(Search *search)
{
    GArray *finds = search->finds, *placeholders = search->placeholders;
    guint kept = 0, next = 0;

    g_array_sort(finds, compare_finds);
    for (guint i = 0; i < finds->len; i++) {
        Find find = g_array_index(finds, Find, i);
        Find *last = kept ? &g_array_index(finds, Find, kept - 1) : NULL;
        while (placeholders && next < placeholders->len &&
               g_array_index(placeholders, Find, next).end <= find.start)
            next++;
        if (placeholders && next < placeholders->len &&
            g_array_index(placeholders, Find, next).start < find.end)
            continue;
        if (!last || find.start >= last->end) {
            g_array_index(finds, Find, kept++) = find;
        } else if (find.end > last->end) {
            last->end = find.end;
            last->secret = NULL;
        } else if (find.start == last->start && find.end == last->end && !last->secret) {
            last->secret = find.secret;
        }
    }
    g_array_set_size(finds, kept);
}

static bool find_all(Search *search)
{
    Manner manner = search->manner;

    search->passage.evident_only = manner.evident_only;
    if (manner.variable && !manner.evident_only)
        judge_variable(search);
    scan_passage(&search->passage, take_sighting, search);
    if (manner.treatment != AS_DESCRIPTION && !search->concealer->inheriting)
        known_find(search->concealer->known, &search->passage,
                   !gives_names(search) && !manner.evident_only, take_known, search);
    if (manner.treatment == AS_MESSAGE && !manner.evident_only)
        find_parts(search);
    if (search->finds)
        settle(search);
    return search->finds && search->finds->len;
}

/* API_KEY for --api-key or env.API_KEY. */
static char *as_variable(const char *name, size_t length, bool upper)
{
    g_autofree char *whole = g_strndup(name, length);
    const char *last = g_strrstr(whole, "env."), *start = last ? last + strlen("env.") : whole;
    g_autofree char *own =
        g_strcanon(g_strdup(start + strspn(start, "-.")), SHELL_NAME_LETTERS, '_');
    g_autofree char *valid = g_strconcat(is_variable_name(own) ? "" : "SECRET_", own, NULL);

    return upper ? g_ascii_strup(valid, -1) : g_steal_pointer(&valid);
}

/* A variable's own name if it is all secret; DATABASE_URL_PASSWORD for a part of one. */
static char *stem_of(const Search *search, const Find *find)
{
    const char *variable = search->manner.variable;
    g_autofree char *outer = variable ? as_variable(variable, strlen(variable), false) : NULL;
    g_autofree char *inner =
        find->name ? as_variable(find->name, find->name_length, true) : g_strdup("SECRET");

    if (!outer)
        return g_steal_pointer(&inner);
    if (find->is_variable || find->end - find->start == search->passage.length)
        return g_steal_pointer(&outer);
    return g_strconcat(outer, "_", text_after(inner, "URL_") ? text_after(inner, "URL_") : inner,
                       NULL);
}

static const Secret *recall(const Search *search, const Find *find, const char *stem,
                            const char *value)
{
    const GPtrArray *equal = known_with_value(search->concealer->known, value);
    bool is_description = search->manner.treatment == AS_DESCRIPTION;
    const Secret *other = NULL;

    LIST_EACH (const Secret, secret, equal) {
        if (text_equal(secret->stem, stem) && !secret->inherited)
            return secret;
        other = other || secret->inherited ? other : secret;
    }
    if (is_description || (find->name && search->manner.variable))
        return NULL;
    return other ? other : find->secret;
}

/* A derived name must not make a replay take some other variable of the caller's. */
static bool is_free(const Search *search, const char *name, const char *value, bool is_own)
{
    const Concealer *concealer = search->concealer;
    const char *present = concealer->supplies ? placeholder_value(name) : NULL;

    if (text_equal(present, value))
        return true;
    return !g_hash_table_contains(concealer->taken, name) && (!present || is_own);
}

static const Secret *name_secret(Search *search, const Find *find, const char *value)
{
    Concealer *concealer = search->concealer;
    g_autofree char *stem = stem_of(search, find), *name = NULL;
    const Secret *secret = concealer->inheriting ? NULL : recall(search, find, stem, value);
    bool is_own = search->manner.variable || search->manner.treatment == AS_DESCRIPTION;

    if (secret && !secret->inherited)
        return secret;
    if (concealer->inheriting) {
        if (concealer->supplies && !placeholder_value(stem))
            placeholder_set(stem, value);
        return known_add(concealer->known, (Secret){stem, (char *)value, stem, true});
    }
    if (secret) {
        g_free(stem);
        stem = g_strdup(secret->name);
    }
    for (int number = 1; !name || !is_free(search, name, value, is_own); number++) {
        g_free(name);
        name = number > 1 || search->manner.is_level ? g_strdup_printf("%s_%d", stem, number)
                                                     : g_strdup(stem);
    }
    g_hash_table_add(concealer->taken, g_strdup(name));
    if (concealer->supplies)
        placeholder_set(name, value);
    return known_add(concealer->known, (Secret){name, (char *)value, stem, false});
}

static void note_recent(Concealer *concealer, const char *value, size_t length)
{
    char **slot = &concealer->recent[concealer->finds++ % RECENT_FINDS];

    g_free(*slot);
    *slot = g_strndup(value, length);
}

/* NULL for one with no name. */
static const Secret *secret_of(Search *search, const Find *find)
{
    const char *start = search->passage.data + find->start;

    if (search->manner.treatment == AS_OUTPUT && !find->secret)
        note_recent(search->concealer, start, find->end - find->start);
    if (!gives_names(search))
        return search->manner.treatment == AS_MESSAGE ? find->secret : NULL;

    g_autofree char *value = g_strndup(start, find->end - find->start);
    Find exact = *find;
    /* Another spelling must be put back as it is. */
    exact.secret = find->secret && text_equal(find->secret->value, value) ? find->secret : NULL;
    return name_secret(search, &exact, value);
}

GString *conceal(Concealer *concealer, const char *data, size_t length, Manner manner)
{
    g_autoptr(Unquoted) command = manner.is_command ? unquoted_new(data) : NULL;
    g_auto(Search) search = {.concealer = concealer,
                             .manner = manner,
                             .passage = command ? unquoted_passage(command)
                                                : (Passage){.data = data, .length = length}};

    if (!find_all(&search))
        return NULL;

    GString *out = g_string_sized_new(length);
    size_t copied = 0;
    for (guint i = 0; i < search.finds->len; i++) {
        Find find = g_array_index(search.finds, Find, i);
        const Secret *secret = secret_of(&search, &find);
        const char *quotes = command ? unquoted_locate(command, &find.start, &find.end) : "";
        g_autofree char *placeholder = secret ? placeholder_new(secret->name) : NULL;
        /* An older record has the command as it was typed in its variants' names too. */
        if (secret && command && gives_names(&search)) {
            g_autofree char *typed = g_strndup(data + find.start, find.end - find.start);
            known_add_spelling(concealer->known, secret, typed);
        }
        g_string_append_len(out, data + copied, (gssize)(find.start - copied));
        g_string_append(g_string_append(out, secret ? placeholder : PLACEHOLDER_NAMELESS), quotes);
        copied = find.end;
    }
    return g_string_append_len(out, data + copied, (gssize)(length - copied));
}

char *conceal_text(Concealer *concealer, const char *text, Manner manner)
{
    GString *changed = conceal(concealer, text, strlen(text), manner);
    return changed ? g_string_free(changed, false) : g_strdup(text);
}

bool conceal_in_place(Concealer *concealer, char *data, size_t length)
{
    g_auto(Search) search = {.concealer = concealer,
                             .manner = {.treatment = AS_OUTPUT},
                             .passage = {.data = data, .length = length}};

    if (!find_all(&search))
        return false;
    for (guint i = 0; i < search.finds->len; i++) {
        const Find *find = &g_array_index(search.finds, Find, i);
        memset(data + find->start, '*', find->end - find->start);
    }
    return true;
}

GString *conceal_output(Concealer *concealer, const char *data, size_t length)
{
    if (!memchr(data, '\0', length))
        return conceal(concealer, data, length, (Manner){.treatment = AS_OUTPUT});

    g_autoptr(GString) copy = g_string_new_len(data, (gssize)length);
    return conceal_in_place(concealer, copy->str, length) ? g_steal_pointer(&copy) : NULL;
}

bool concealer_finds(Concealer *concealer, const char *data, size_t length)
{
    g_auto(Search) search = {.concealer = concealer,
                             .manner = {.treatment = AS_OUTPUT, .evident_only = true},
                             .passage = {.data = data, .length = length}};

    return find_all(&search);
}

static void note_found(G_GNUC_UNUSED const Secret *secret, G_GNUC_UNUSED size_t start,
                       G_GNUC_UNUSED size_t end, void *found)
{
    *(bool *)found = true;
}

bool concealer_suspects(const Concealer *concealer, const char *data, size_t length)
{
    bool found = false;

    known_find(concealer->known, &(Passage){.data = data, .length = length}, true, note_found,
               &found);
    return found || scan_suspects(data, length);
}

void concealer_inherit(Concealer *concealer, const char *name, const char *value)
{
    concealer->inheriting = true;
    g_free(conceal_text(concealer, value, (Manner){.treatment = AS_SETTING, .variable = name}));
    concealer->inheriting = false;
}

void concealer_inherit_all(Concealer *concealer)
{
    g_auto(GStrv) names = g_listenv();

    qsort(names, g_strv_length(names), sizeof *names, text_pointer_compare);
    for (char **name = names; *name; name++) {
        if (g_getenv(*name))
            concealer_inherit(concealer, *name, g_getenv(*name));
    }
}
