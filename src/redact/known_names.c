#include "redact/known_names.h"

#include <pwd.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/paths.h"
#include "base/text.h"
#include "redact/replacer.h"
#include "table/facts.h"

#define HOST_KEYS "host|hostname|host_name"
#define USER_KEYS "user|username|user_name"
#define AUTHOR_KEYS "author|author_email|author_webpage|author_uoa|Serial|serial_number"
/* Their values are words that a reader acts on. */
#define KEYWORD_KEYS "status|verdict|outcome|kind|stopped_by|trace|tools|cmd_key|source|engine"
#define ORDINARY_WORDS                                                                             \
    "ok|no|yes|all|run|min|max|cpu|gpu|gcc|cc|sh|bin|dev|etc|lib|opt|src|sys|tmp|usr|var|app|out|" \
    "root|user|host|node|admin|guest|nobody|local|localhost|default|test|tests|build|builder|"     \
    "bench|benchmark|runner|worker|server|client|desktop|laptop|linux|debian|ubuntu|fedora|"       \
    "docker|main|master|home|work|data|time|name|example|target|device|machine|program|python|"    \
    "caffe|intel|nvidia|slurm|cluster|true|false|null|json|alias|meta|info|desc|experiment|"       \
    "package|dataset|soft|recording|recordings|journal|outcome|sources|traces|features|flat|"      \
    "pipeline|warmup|kernel|queue|event|buffer|context|source|size|shared|cache|files|bundle"
/* A journal's lines are alike, so the first have all of its keys. */
#define JOURNAL_BYTES_READ 65536
#define RECENT_KEYS 128

bool name_is_stand_in(const char *name)
{
    const char *rest = text_after(name, "anonhost");

    rest = rest ? rest : text_after(name, "anon");
    return rest && *rest && !rest[strspn(rest, G_CSET_DIGITS)];
}

bool name_is_ordinary(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);

    return strlen(name) < 2 || !name[strspn(name, G_CSET_DIGITS)] || name_is_stand_in(lower) ||
           span_is_among((Span){lower, strlen(lower)}, ORDINARY_WORDS);
}

const char *known_names_keep(KnownNames *known, const char *text)
{
    return g_string_chunk_insert(known->texts, text);
}

static bool is_new(KnownNames *known, const char *kind, const char *text)
{
    return g_hash_table_insert(known->index, g_strconcat(kind, " ", text, NULL), NULL);
}

static Party *new_party(KnownNames *known, bool is_host)
{
    Party *party = g_new0(Party, 1);

    party->is_host = is_host;
    g_ptr_array_add(known->parties, party);
    return party;
}

/* With no party, a new name gets one of its own. What is a stand-in already stands for itself. */
static Party *add_name(KnownNames *known, const char *text, bool is_host, Party *party)
{
    g_autofree char *key = g_strconcat(is_host ? "host " : "user ", text, NULL);
    Name *name = g_hash_table_lookup(known->index, key);

    if (name)
        return name->party;
    if (!party || name_is_stand_in(text)) {
        party = new_party(known, is_host);
        party->stand_in = name_is_stand_in(text) ? known_names_keep(known, text) : NULL;
    }
    name = g_new(Name, 1);
    *name = (Name){known_names_keep(known, text), party};
    g_ptr_array_add(known->names, name);
    g_hash_table_insert(known->index, g_steal_pointer(&key), name);
    return party;
}

Party *known_names_party(KnownNames *known, const char *name, bool is_host)
{
    return add_name(known, name, is_host, NULL);
}

bool known_names_has_user(const KnownNames *known, const char *name)
{
    g_autofree char *key = g_strconcat("user ", name, NULL);
    return g_hash_table_contains(known->index, key);
}

/* Some containers have / or /tmp for a home. */
static bool is_own_folder(const char *path)
{
    return path && path[0] && path[1] && !g_strv_contains(WORDS("/tmp", "/var/tmp"), path);
}

static void add_folder(KnownNames *known, const char *path, const char *before_name, Party *party)
{
    if (!is_own_folder(path) || !is_new(known, "folder", path))
        return;

    Folder *folder = g_new(Folder, 1);
    *folder = (Folder){known_names_keep(known, path), known_names_keep(known, before_name), party};
    g_ptr_array_add(known->folders, folder);
}

static void add_own_home(KnownNames *known, const char *given, Party *user)
{
    g_autofree char *path = g_canonicalize_filename(given, "/"), *real = fs_real_path(path);
    g_autofree char *name = g_path_get_basename(path);

    if (!is_own_folder(path))
        return;
    add_name(known, name, false, user);
    add_folder(known, path, "/home/", user);
    add_folder(known, real, "/home/", user);
}

static void learn_caller(KnownNames *known)
{
    g_autofree char *home = path_in_home(""), *cache = path_in_cache("");
    Party *user = add_name(known, g_get_user_name(), false, NULL);
    const struct passwd *account = getpwuid(getuid());
    g_autofree char *login_home = g_strdup(account ? account->pw_dir : "/");
    struct utsname system;

    if (uname(&system) == 0)
        add_name(known, system.nodename, true, NULL);
    for (const char *const *variable = WORDS("USER", "LOGNAME"); *variable; variable++) {
        if (!text_is_empty(g_getenv(*variable)))
            add_name(known, g_getenv(*variable), false, user);
    }
    if (strchr(g_get_real_name(), ' '))
        add_name(known, g_get_real_name(), false, user);
    add_own_home(known, g_get_home_dir(), user);
    add_own_home(known, login_home, user);
    add_folder(known, home, "/ckx", NULL);
    add_folder(known, cache, "/ckx/cache", NULL);
}

KnownNames *known_names_new(bool thorough)
{
    KnownNames *known = g_new(KnownNames, 1);

    *known = (KnownNames){
        .thorough = thorough,
        .texts = g_string_chunk_new(1024),
        .parties = g_ptr_array_new_with_free_func(g_free),
        .names = g_ptr_array_new_with_free_func(g_free),
        .folders = g_ptr_array_new_with_free_func(g_free),
        .addresses = g_ptr_array_new_with_free_func(g_free),
        .directories = g_ptr_array_new_with_free_func(g_free),
        .ids = g_ptr_array_new_with_free_func(g_free),
        .index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .vocabulary = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    learn_caller(known);
    return known;
}

void known_names_free(KnownNames *known)
{
    g_ptr_array_unref(known->parties);
    g_ptr_array_unref(known->names);
    g_ptr_array_unref(known->folders);
    g_ptr_array_unref(known->addresses);
    g_ptr_array_unref(known->directories);
    g_ptr_array_unref(known->ids);
    g_hash_table_unref(known->index);
    g_hash_table_unref(known->vocabulary);
    g_free(known->first_recording);
    g_string_chunk_free(known->texts);
    g_free(known);
}

/* The end of the user's or host's name that starts here. */
static size_t name_end(Text text, size_t at)
{
    size_t end = at;

    while (end < text.length && (g_ascii_isalnum(text.data[end]) || text.data[end] == '_' ||
                                 (end > at && text.data[end] && strchr(".@-", text.data[end]))))
        end++;
    while (end > at && text.data[end - 1] == '.')
        end--;
    return end;
}

/* Where the path starts whose folder "home" or "Users" is at `at`; -1 if it is no home's. */
static gssize home_start(Text text, size_t at)
{
    size_t start = at;

    while (start && text.data[start - 1] == '\\')
        start--;
    if (start < at)
        return start >= 2 && text.data[start - 1] == ':' ? (gssize)start - 2 : -1;
    if (!text_follows(text, start--, "/"))
        return -1;
    for (const char *const *above = WORDS("/export", "/var", "/usr"); *above; above++)
        start -= start + 1 == at && text_follows(text, start, *above) ? strlen(*above) : 0;
    for (const char *const *lead = WORDS("-I", "-L", "/bundle/files", "file://"); *lead; lead++) {
        if (text_follows(text, start, *lead))
            return (gssize)start;
    }
    return text_starts_word(text, start) &&
                   !(start && text.data[start - 1] && strchr("_.~/-", text.data[start - 1]))
               ? (gssize)start
               : -1;
}

/* Finds the next home under `top` after *at, which moves to its end. */
static bool next_home(Text text, const char *top, size_t *at, Span *path, Span *user)
{
    for (const char *found;
         (found = memmem(text.data + *at, text.length - *at, top, strlen(top)));) {
        gssize start = home_start(text, found - text.data);
        size_t after = found - text.data + strlen(top), name = after;
        while (start >= 0 && name < text.length && text.data[name] == found[-1])
            name++;
        *at = name > after ? name_end(text, name) : after;
        *user = (Span){text.data + name, *at - name};
        if (user->length && !g_ascii_isdigit(*user->start) &&
            !span_is_among(*user, "linuxbrew|Shared|Public")) {
            *path = (Span){text.data + start, *at - start};
            return true;
        }
    }
    return false;
}

bool text_has_home(Text text)
{
    Span path, user;

    for (const char *const *top = WORDS("home", "Users"); *top; top++) {
        for (size_t at = 0; next_home(text, *top, &at, &path, &user);) {
            g_autofree char *name = g_strndup(user.start, user.length);
            if (!name_is_stand_in(name))
                return true;
        }
    }
    return false;
}

bool text_has_fields(Text text)
{
    return text.role == FILE_DESCRIPTION || text.role == FILE_HEADER || text.role == FILE_RECORD ||
           text.role == FILE_OUTCOME;
}

static void learn_homes(KnownNames *known, Text text)
{
    /* What follows /home/ in a source need not be a user, so it goes only from there. */
    bool names_users = text.role != FILE_OF_USER && text.role != FILE_KEPT;
    Span path, user;

    for (const char *const *top = WORDS("home", "Users"); *top; top++) {
        for (size_t at = 0; next_home(text, *top, &at, &path, &user);) {
            g_autofree char *whole = g_strndup(path.start, path.length);
            if (!is_new(known, names_users ? "home" : "home in a source", whole))
                continue;

            g_autofree char *above = g_strndup(path.start, path.length - user.length);
            const char *name = whole + strlen(above);
            add_folder(known, whole, above,
                       names_users || name_is_stand_in(name) ? add_name(known, name, false, NULL)
                                                             : new_party(known, false));
        }
    }
}

static void learn_addresses(KnownNames *known, Text text)
{
    static const char scheme[] = "ssh://";
    size_t at = 0;

    for (const char *found;
         (found = memmem(text.data + at, text.length - at, scheme, strlen(scheme)));) {
        size_t start = found - text.data + strlen(scheme);
        at = name_end(text, start);

        g_autofree char *address = g_strndup(text.data + start, at - start);
        const char *sign = strrchr(address, '@');
        g_autofree char *user = sign ? g_strndup(address, sign - address) : NULL;
        if (!*address || !is_new(known, "address", address))
            continue;
        add_name(known, sign ? sign + 1 : address, true, NULL);
        if (user)
            add_name(known, user, false, NULL);
        g_ptr_array_add(known->addresses, g_steal_pointer(&address));
    }
}

/* A replay or a target works under its own ckx's cache, which shows where that user's files are. */
static void learn_directory(KnownNames *known, const char *path)
{
    enum { CACHE = 1, TOP, KIND, GROUPS };

    if (!is_new(known, "directory", path))
        return;
    g_ptr_array_add(known->directories, g_strdup(path));
    if (!strstr(path, "/bundle/files"))
        return;

    g_auto(GStrv) parts = g_regex_split_simple(
        "^((/.+?)(/\\.cache/ckx|/cache)(?:/nodes/[^/]+)?)/work/[^/]+/bundle/files(?:/.*)?$", path,
        G_REGEX_RAW, 0);
    if (g_strv_length(parts) < GROUPS)
        return;

    g_autofree char *owner = g_path_get_basename(parts[TOP]);
    add_folder(known, parts[CACHE], "/ckx/cache", NULL);
    if (text_equal(parts[KIND], "/cache"))
        add_folder(known, parts[TOP], "/ckx", NULL);
    else
        add_folder(known, parts[TOP], "/home/", add_name(known, owner, false, NULL));
}

Naming token_naming(const Token *token, Naming *compared)
{
    /* A difference is {"key": "host", "baseline": ..., "candidate": ...}. */
    if (!token->value.start) {
        if (!span_is_among(token->key, "baseline|candidate|original|replayed"))
            *compared = NAMES_NOBODY;
        return NAMES_NOBODY;
    }
    if (!token->value.length || *compared)
        return token->value.length ? *compared : NAMES_NOBODY;
    if (span_is_among(token->key, "key") && span_is_among(token->value, facts_private_labels()))
        *compared = NAMES_HOST;

    /* To the user, a node may be a NUMA node or a part of a graph. */
    bool own = token->zone == ZONE_OWN;
    if (key_is_among(token->key, HOST_KEYS) ||
        (own && key_is_among(token->key, facts_private_labels())))
        return NAMES_HOST;
    if (key_is_among(token->key, own ? USER_KEYS "|account" : USER_KEYS))
        return NAMES_USER;
    return own && key_is_among(token->key, AUTHOR_KEYS) ? NAMES_AUTHOR : NAMES_NOBODY;
}

typedef struct {
    KnownNames *known;
    bool in_header;
    Naming compared;
    Span recent[RECENT_KEYS]; /* so that a key is not split again in each of a million rows */
} Learning;

/* Only of what is written like a key: a file's name or a variable may well hold a user's. */
static void add_vocabulary(Learning *learning, Span span, bool splits)
{
    if (!span.length)
        return;

    Span *recent = &learning->recent[(span.length * 31 + (guchar)span.start[0] * 7 +
                                      (guchar)span.start[span.length - 1]) %
                                     RECENT_KEYS];
    if (recent->length == span.length && !memcmp(recent->start, span.start, span.length))
        return;
    *recent = span;

    g_autofree char *text = g_strndup(span.start, span.length);
    if (splits && text[strspn(text, G_CSET_a_2_z G_CSET_DIGITS "_#")])
        return;
    for (char *rest = text, *word; (word = strsep(&rest, "_#"));) {
        if (!g_hash_table_contains(learning->known->vocabulary, word))
            g_hash_table_add(learning->known->vocabulary, g_ascii_strdown(word, -1));
    }
}

/* The level of a factor called user or host may be a plain word, such as reader or pinned. */
static bool may_be_name(const KnownNames *known, const char *value)
{
    return strlen(value) >= SHORTEST_TELLING_NAME && !strchr(value, ',') &&
           (known->thorough || value[strspn(value, G_CSET_a_2_z)]);
}

static void learn_value(Learning *learning, const Token *token, Naming naming)
{
    KnownNames *known = learning->known;
    bool own = token->zone == ZONE_OWN, is_id = key_is_among(token->key, "id|identity|machine");
    bool is_directory = span_is_among(token->key, "directory");

    if (!naming && !(own && (is_id || is_directory)))
        return;

    g_autofree char *value = g_strndup(token->value.start, token->value.length);
    if (is_directory) {
        learn_directory(known, value);
    } else if (is_id && !is_uid(value)) {
        known->first_recording = known->first_recording ? known->first_recording : g_strdup(value);
    } else if (is_id) {
        if (is_new(known, "id", value))
            g_ptr_array_add(known->ids, g_steal_pointer(&value));
    } else if (naming == NAMES_AUTHOR ? span_is_among(token->key, "author")
                                      : own || may_be_name(known, value)) {
        add_name(known, value, naming == NAMES_HOST, NULL);
    }
}

static void learn_token(const Token *token, void *data)
{
    Learning *learning = data;
    Naming naming = token_naming(token, &learning->compared);
    bool is_setting = learning->in_header && token->zone != ZONE_OWN;

    if (token->zone == ZONE_NAMES)
        return;
    if (!token->value.start)
        add_vocabulary(learning, token->key, true);
    else if (span_is_among(token->key, KEYWORD_KEYS))
        add_vocabulary(learning, token->value, true);
    else if (is_setting && token->value.length < SHORTEST_TELLING_NAME &&
             !span_is_among(token->key, "target"))
        add_vocabulary(learning, token->value, false);
    else
        learn_value(learning, token, naming);
}

void known_names_learn(KnownNames *known, Text text)
{
    learn_homes(known, text);
    if (!text_has_fields(text) && text.role != FILE_JOURNAL)
        return;
    learn_addresses(known, text);
    if (text.role == FILE_JOURNAL)
        text.length = MIN(text.length, JOURNAL_BYTES_READ);
    tokens_each(text, learn_token,
                &(Learning){.known = known, .in_header = text.role == FILE_HEADER});
}
