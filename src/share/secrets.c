#include "share/secrets.h"

#include <string.h>
#include <sys/utsname.h>

#include "base/hash.h"
#include "base/paths.h"
#include "base/text.h"

#define SHORTEST_TELLING_NAME 4
#define JSON_STRING "\"((?:[^\"\\\\]|\\\\.)*+)\""
/* CK's flat files have keys such as "##features#platform#host#min". */
#define JSON_KEY(names) "[\"#](?:" names ")(?:#[a-z_]+)?\"\\s*:\\s*"
#define HOST_KEYS "host|hostname|host_name|node"
#define USER_KEYS "user|username|user_name|account"
#define PERSON_KEYS "author|author_email|author_webpage|author_uoa|Serial|serial_number"

typedef enum {
    AS_WORD,     /* in any letter case */
    AS_VALUE,    /* too short to hunt for: only as a whole value or line in a record */
    AS_PATH,     /* wherever a path has it */
    AS_TOP_PATH, /* one folder, such as /root: only where a path starts */
} Matching;

typedef struct {
    char *text, *stand_in;
    size_t length;
    Matching matching;
} Secret;

struct Secrets {
    GPtrArray *by_first_byte[256]; /* longest first */
    GHashTable *known, *names;     /* names: a host or user -> its stand-in */
    GHashTable *digests;           /* hashes and ids -> theirs */
    GRegex *homes, *facts, *fields;
    int hosts, users, folders;
    char *salt;
};

static void secret_free(void *data)
{
    Secret *secret = data;

    g_free(secret->text);
    g_free(secret->stand_in);
    g_free(secret);
}

static void add(Secrets *secrets, const char *text, const char *stand_in, Matching matching)
{
    if (!*text || !g_hash_table_add(secrets->known, g_strdup(text)))
        return;

    GPtrArray **list = &secrets->by_first_byte[(guchar)g_ascii_tolower(*text)];
    Secret *secret = g_new(Secret, 1);
    guint place = 0;
    *secret = (Secret){g_strdup(text), g_strdup(stand_in), strlen(text), matching};
    *list = *list ? *list : g_ptr_array_new_with_free_func(secret_free);
    while (place < (*list)->len && ((Secret *)(*list)->pdata[place])->length > secret->length)
        place++;
    g_ptr_array_insert(*list, (int)place, secret);
}

/* Such a name tells nothing of its owner, and replacing it everywhere would break programs. */
static bool is_ordinary_word(const char *name)
{
    return strlen(name) < 2 ||
           g_regex_match_simple(
               "^(ok|no|yes|all|run|min|max|cpu|gpu|gcc|cc|sh|root|"
               "user|host|anon(host)?[0-9]+|node|admin|guest|nobody|local|localhost|default|test|"
               "tests|build|builder|bench|benchmark|runner|worker|server|client|desktop|laptop|"
               "linux|debian|ubuntu|fedora|docker|main|master|home|work|data|time|name|example|"
               "target|device|machine|program|python|caffe|intel|nvidia|slurm|cluster|[0-9]+)$",
               name, G_REGEX_CASELESS, 0);
}

static const char *add_name(Secrets *secrets, const char *name, bool is_host)
{
    g_autofree char *key = g_strconcat(is_host ? "host " : "user ", name, NULL);
    char *stand_in = g_hash_table_lookup(secrets->names, key);

    if (stand_in)
        return stand_in;
    stand_in = is_host ? g_strdup_printf("anonhost%d", ++secrets->hosts)
                       : g_strdup_printf("anon%d", ++secrets->users);
    g_hash_table_insert(secrets->names, g_steal_pointer(&key), stand_in);

    g_autofree char *unqualified = g_strndup(name, is_host ? strcspn(name, ".") : 0);
    for (const char *const *form = WORDS(name, unqualified); *form; form++) {
        if (!is_ordinary_word(*form))
            add(secrets, *form, stand_in,
                strlen(*form) < SHORTEST_TELLING_NAME ? AS_VALUE : AS_WORD);
    }
    return stand_in;
}

static void add_folder(Secrets *secrets, const char *path, const char *stand_in)
{
    if (path[0] == '/' && path[1])
        add(secrets, path, stand_in, strchr(path + 1, '/') ? AS_PATH : AS_TOP_PATH);
}

static void add_home(Secrets *secrets, const char *path, const char *user)
{
    g_autofree char *stand_in = g_strconcat("/home/", user, NULL);
    add_folder(secrets, path, stand_in);
}

Secrets *secrets_new(void)
{
    Secrets *secrets = g_new0(Secrets, 1);
    g_autofree char *home = path_in_home(""), *cache = path_in_cache("");
    struct utsname system;

    secrets->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    secrets->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    secrets->digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    secrets->homes = g_regex_new("(?:(?<![\\w.~/-])|(?<=-[IL])|(?<=/bundle/files)|(?<=file://))"
                                 "(/(?:export/|var/|usr/)?(?:home|Users)/|[A-Z]:\\\\+Users\\\\+)"
                                 "(\\w[\\w.@-]*+)",
                                 G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    secrets->facts =
        g_regex_new("[\"#](" HOST_KEYS "|" USER_KEYS
                    "|author|id|identity|machine|directory)(?:#[a-z_]+)?\"\\s*:\\s*" JSON_STRING
                    "|(ssh)://([\\w.@-]+)",
                    G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    secrets->fields =
        g_regex_new(JSON_KEY("(" HOST_KEYS ")|(" USER_KEYS ")|" PERSON_KEYS) JSON_STRING,
                    G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    uname(&system);
    add_name(secrets, system.nodename, true);

    const char *user = add_name(secrets, g_get_user_name(), false);
    for (const char *const *variable = WORDS("USER", "LOGNAME"); *variable; variable++) {
        if (!text_is_empty(g_getenv(*variable)))
            add_name(secrets, g_getenv(*variable), false);
    }
    if (strchr(g_get_real_name(), ' '))
        add(secrets, g_get_real_name(), user, AS_WORD);

    g_autofree char *own = g_canonicalize_filename(g_get_home_dir(), "/");
    add_home(secrets, own, user);
    add_folder(secrets, home, "/ckx");
    add_folder(secrets, cache, "/ckx/cache");
    return secrets;
}

void secrets_free(Secrets *secrets)
{
    for (size_t i = 0; i < G_N_ELEMENTS(secrets->by_first_byte); i++)
        g_clear_pointer(&secrets->by_first_byte[i], g_ptr_array_unref);
    g_hash_table_unref(secrets->known);
    g_hash_table_unref(secrets->names);
    g_hash_table_unref(secrets->digests);
    g_regex_unref(secrets->homes);
    g_regex_unref(secrets->facts);
    g_regex_unref(secrets->fields);
    g_free(secrets->salt);
    g_free(secrets);
}

static void learn_homes(Secrets *secrets, const char *text, size_t length, bool is_record)
{
    g_autoptr(GMatchInfo) match = NULL;

    g_regex_match_full(secrets->homes, text, (gssize)length, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *path = g_match_info_fetch(match, 0), *top = g_match_info_fetch(match, 1);
        g_autofree char *name = g_match_info_fetch(match, 2);
        if (g_hash_table_contains(secrets->known, path) && !is_record)
            continue;

        /* What follows /home/ in a source need not be a user, so it goes only from there. */
        g_autofree char *unnamed = is_record ? NULL : g_strdup_printf("anon%d", ++secrets->users);
        const char *user = is_record ? add_name(secrets, name, false) : unnamed;
        g_autofree char *stand_in = g_strconcat(top, user, NULL);
        add(secrets, path, stand_in, AS_PATH);
    }
}

/* An id is a hash of the host's name among known things, so it would confirm a guess at the name.
 */
static void learn_id(Secrets *secrets, const char *id)
{
    if (!secrets->salt && !is_uid(id))
        secrets->salt = g_strdup(id);
    if (!is_uid(id) || g_hash_table_contains(secrets->digests, id))
        return;

    g_autofree char *seed = g_strdup_printf("%s %u", secrets->salt ? secrets->salt : "",
                                            g_hash_table_size(secrets->digests));
    g_autoptr(cJSON) node = cJSON_CreateString(seed);
    g_hash_table_insert(secrets->digests, g_strdup(id), uid_from_json(node));
}

/* A scratch folder is often named after its user, even one whose name is an ordinary word. */
static void learn_directory(Secrets *secrets, const char *path)
{
    g_auto(GStrv) words = text_split(path, "/-_. ");
    bool at_home =
        g_regex_match(secrets->homes, path, 0, NULL) || text_after(path, g_get_home_dir());

    for (char **word = words; *word && !at_home; word++) {
        g_autofree char *key = g_strconcat("user ", *word, NULL);
        if (!g_hash_table_contains(secrets->names, key) ||
            g_hash_table_contains(secrets->known, path))
            continue;

        g_autofree char *stand_in = g_strdup_printf("/work/folder%d", ++secrets->folders);
        add_folder(secrets, path, stand_in);
    }
}

/* Here even a short name or an ordinary word is plainly a name. */
static void learn_address(Secrets *secrets, const char *address)
{
    const char *at = strrchr(address, '@'), *host = add_name(secrets, at ? at + 1 : address, true);
    g_autofree char *user = at ? g_strndup(address, at - address) : NULL;
    g_autofree char *whole = g_strconcat("ssh://", address, NULL);
    g_autofree char *stand_in = g_strconcat("ssh://", user ? add_name(secrets, user, false) : "",
                                            user ? "@" : "", host, NULL);

    add(secrets, whole, stand_in, AS_PATH);
}

/* A replay or a target works under its own ckx's cache, and so shows where that user's files are.
 */
static void learn_work_folder(Secrets *secrets, const char *path)
{
    enum { CACHE = 1, TOP, KIND, GROUPS };
    g_auto(GStrv) parts = g_regex_split_simple(
        "^((.+?)(/\\.cache/ckx|/cache)(?:/nodes/[^/]+)?)/work/[^/]+/bundle/files(?:/.*)?$", path,
        G_REGEX_RAW, 0);

    if (g_strv_length(parts) < GROUPS)
        return;

    g_autofree char *owner = g_path_get_basename(parts[TOP]);
    add_folder(secrets, parts[CACHE], "/ckx/cache");
    if (text_equal(parts[KIND], "/cache"))
        add_folder(secrets, parts[TOP], "/ckx");
    else
        add_home(secrets, parts[TOP], add_name(secrets, owner, false));
}

static bool is_among(const char *key, const char *choices)
{
    g_auto(GStrv) keys = text_split(choices, "|");
    return g_strv_contains(AS_WORDS(keys), key);
}

void secrets_learn(Secrets *secrets, const char *text, size_t length, bool is_record)
{
    g_autoptr(GMatchInfo) match = NULL;

    learn_homes(secrets, text, length, is_record);
    if (!is_record)
        return;
    g_regex_match_full(secrets->facts, text, (gssize)length, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        bool is_address = g_match_info_get_match_count(match) > 3;
        g_autofree char *key = g_match_info_fetch(match, is_address ? 3 : 1);
        g_autofree char *value = g_match_info_fetch(match, is_address ? 4 : 2);
        if (is_address) {
            learn_address(secrets, value);
        } else if (g_strv_contains(WORDS("id", "identity", "machine"), key)) {
            learn_id(secrets, value);
        } else if (text_equal(key, "directory")) {
            learn_work_folder(secrets, value);
            learn_directory(secrets, value);
        } else if (*value) {
            add_name(secrets, value, is_among(key, HOST_KEYS));
        }
    }
}

void secrets_add_hash(Secrets *secrets, const char *before, const char *after)
{
    g_hash_table_insert(secrets->digests, g_strdup(before), g_strdup(after));
}

static bool starts_word(const char *text, size_t at)
{
    bool after_escape = at >= 2 && text[at - 2] == '\\' && strchr("nrt", text[at - 1]);
    return !at || !g_ascii_isalnum(text[at - 1]) || after_escape;
}

static bool follows(const char *text, size_t at, const char *before)
{
    return at >= strlen(before) && !memcmp(text + at - strlen(before), before, strlen(before));
}

static bool starts_path(const char *text, size_t at)
{
    return (starts_word(text, at) && !follows(text, at, ".")) || follows(text, at, "-I") ||
           follows(text, at, "-L") || follows(text, at, "/bundle/files");
}

static bool is_whole_value(const char *text, size_t length, size_t at, size_t end)
{
    bool opened = follows(text, at, "\"") || follows(text, at, "\\n") || follows(text, at, "@");
    bool closed = end + 1 < length &&
                  (text[end] == '"' ? text[end + 1] != ':' : strchr("\\@", text[end]) != NULL);

    return opened && closed;
}

static bool is_at(const Secret *secret, const char *text, size_t length, size_t at, bool is_record)
{
    size_t end = at + secret->length;

    if (end > length || (end < length && g_ascii_isalnum(text[end])))
        return false;
    if (secret->matching == AS_WORD)
        return starts_word(text, at) &&
               !g_ascii_strncasecmp(text + at, secret->text, secret->length);
    if (memcmp(text + at, secret->text, secret->length) != 0)
        return false;
    if (secret->matching == AS_VALUE)
        return is_record && is_whole_value(text, length, at, end);
    return secret->matching == AS_PATH || starts_path(text, at);
}

static const Secret *secret_at(const Secrets *secrets, const char *text, size_t length, size_t at,
                               bool is_record)
{
    const GPtrArray *list = secrets->by_first_byte[(guchar)g_ascii_tolower(text[at])];

    for (guint i = 0; list && i < list->len; i++) {
        if (is_at(list->pdata[i], text, length, at, is_record))
            return list->pdata[i];
    }
    return NULL;
}

/* Sets *digits to the length of the hash or id that starts here. */
static const char *digest_at(const Secrets *secrets, const char *text, size_t length, size_t at,
                             size_t *digits)
{
    char word[SHA256_DIGITS + 1];
    size_t count = 0;

    if (!starts_word(text, at))
        return NULL;
    while (at + count < length && count <= SHA256_DIGITS && g_ascii_isxdigit(text[at + count]))
        count++;
    if (count != UID_LENGTH && count != SHA256_DIGITS)
        return NULL;
    memcpy(word, text + at, count);
    word[count] = '\0';
    *digits = count;
    return g_hash_table_lookup(secrets->digests, word);
}

/* Under these keys even an ordinary word is a name. */
static gboolean replace_field(const GMatchInfo *match, GString *out, void *data)
{
    Secrets *secrets = data;
    g_autofree char *whole = g_match_info_fetch(match, 0), *host = g_match_info_fetch(match, 1);
    g_autofree char *user = g_match_info_fetch(match, 2), *value = g_match_info_fetch(match, 3);

    g_string_append_len(out, whole, (gssize)(strlen(whole) - strlen(value) - 1));
    g_string_append_printf(out, "%s\"",
                           *value && (*host || *user) ? add_name(secrets, value, *host) : "");
    return false;
}

static GString *replace_all(const Secrets *secrets, const char *text, size_t length, bool is_record)
{
    bool binary = memchr(text, '\0', length) != NULL;
    GString *out = NULL;
    size_t copied = 0;

    for (size_t at = 0; at < length; at++) {
        const Secret *secret = secret_at(secrets, text, length, at, is_record);
        size_t taken = secret ? secret->length : 0;
        const char *stand_in =
            secret ? secret->stand_in : digest_at(secrets, text, length, at, &taken);
        if (!stand_in)
            continue;
        out = out ? out : g_string_sized_new(length);
        g_string_append_len(out, text + copied, (gssize)(at - copied));
        for (size_t i = 0; binary && i < taken; i++)
            g_string_append_c(out, text[at + i] == '/' ? '/' : 'x');
        g_string_append(out, binary ? "" : stand_in);
        copied = at + taken;
        at = copied - 1;
    }
    return out ? g_string_append_len(out, text + copied, (gssize)(length - copied)) : NULL;
}

GString *secrets_remove(Secrets *secrets, const char *text, size_t length, bool is_record)
{
    bool binary = memchr(text, '\0', length) != NULL;
    g_autofree char *blanked =
        is_record && !binary &&
                g_regex_match_full(secrets->fields, text, (gssize)length, 0, 0, NULL, NULL)
            ? g_regex_replace_eval(secrets->fields, text, (gssize)length, 0, 0, replace_field,
                                   secrets, NULL)
            : NULL;
    GString *out = replace_all(secrets, blanked ? blanked : text,
                               blanked ? strlen(blanked) : length, is_record);

    return out || !blanked ? out : g_string_new(blanked);
}
