#include "redact/identity.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "redact/known_names.h"
#include "redact/replacer.h"

struct IdentityFilter {
    TextFilter base;
    KnownNames *known;
    Replacer *replacer; /* NULL until all has been learnt */
    GPtrArray *spared;  /* names of the user's files that hold a host's or a user's */
    GPtrArray *needed;  /* hosts and users whose names are also words of the record */
    int numbers[2];     /* the last given to a user, and to a host */
    int changed_plans;
};

static const char *stand_in_of(IdentityFilter *filter, Party *party)
{
    while (!party->stand_in) {
        g_autofree char *name = g_strdup_printf("anon%s%d", party->is_host ? "host" : "",
                                                ++filter->numbers[party->is_host]);
        g_autofree char *key = g_strconcat(party->is_host ? "host " : "user ", name, NULL);
        /* A replay of an anonymous record has that record's stand-ins in it. */
        if (!g_hash_table_contains(filter->known->index, key))
            party->stand_in = known_names_keep(filter->known, name);
    }
    return party->stand_in;
}

static const char *stand_in_for(IdentityFilter *filter, const char *name, bool is_host)
{
    return stand_in_of(filter, known_names_party(filter->known, name, is_host));
}

/* A host also goes by the first part of its name. */
static GStrv forms_of(const Name *name)
{
    g_autofree char *first = g_strndup(name->text, strcspn(name->text, "."));
    return g_strdupv((char **)WORDS(name->text, name->party->is_host ? first : NULL));
}

static void add_name_rules(IdentityFilter *filter, const Name *name)
{
    g_auto(GStrv) forms = forms_of(name);
    const char *stand_in = stand_in_of(filter, name->party);

    for (char **form = forms; *form; form++) {
        g_autofree char *lower = g_ascii_strdown(*form, -1);
        bool telling = strlen(*form) >= SHORTEST_TELLING_NAME;
        if (name_is_ordinary(*form))
            continue;
        if (!g_hash_table_contains(filter->known->vocabulary, lower))
            replacer_add(filter->replacer, *form, stand_in, telling ? AS_WORD : AS_VALUE);
        else if (telling)
            texts_add_unique(&filter->needed, *form);
    }
}

/* Here even a short name or an ordinary word is plainly a name. */
static void add_address_rule(IdentityFilter *filter, const char *address)
{
    const char *at = strrchr(address, '@');
    g_autofree char *user = at ? g_strndup(address, at - address) : NULL;
    g_autofree char *whole = g_strconcat("ssh://", address, NULL);
    g_autofree char *stand_in =
        g_strconcat("ssh://", user ? stand_in_for(filter, user, false) : "", user ? "@" : "",
                    stand_in_for(filter, at ? at + 1 : address, true), NULL);

    replacer_add(filter->replacer, whole, stand_in, AS_PATH);
}

/* An id is a hash of the host's name among known things, so it would confirm a guess at that. */
static void add_id_rule(IdentityFilter *filter, const char *id, guint number)
{
    const char *salt = filter->known->first_recording;
    g_autofree char *seed = g_strdup_printf("%s %u", salt ? salt : "", number);
    g_autoptr(cJSON) node = cJSON_CreateString(seed);
    g_autofree char *other = uid_from_json(node);

    replacer_add(filter->replacer, id, other, AS_DIGEST);
}

static void add_path_rule(IdentityFilter *filter, const char *path, const char *stand_in)
{
    if (path[0] && path[1])
        replacer_add(filter->replacer, path, stand_in,
                     path[0] != '/' || strchr(path + 1, '/') ? AS_PATH : AS_TOP_PATH);
}

/* The rest of `path`, if it lies under `folder`. */
static const char *path_under(const char *path, const char *folder)
{
    const char *rest = text_after(path, folder);
    return rest && *rest == '/' && *folder ? rest + 1 : NULL;
}

static bool is_at_home(const KnownNames *known, const char *path)
{
    LIST_EACH (const Folder, folder, known->folders) {
        if (text_equal(path, folder->path) || path_under(path, folder->path))
            return true;
    }
    return false;
}

/*
 * A scratch folder is often named after its user, whose name may be too short or too ordinary to
 * be replaced elsewhere. An ordinary one may as well be chance, and by default stays.
 */
static void add_directory_rule(IdentityFilter *filter, const char *path, guint number)
{
    bool thorough = filter->base.changes_users_files;
    g_auto(GStrv) words = text_split(path, thorough ? "/-_. " : "/");

    for (char **word = words; *word; word++) {
        if (!known_names_has_user(filter->known, *word) || name_is_stand_in(*word) ||
            (!thorough && name_is_ordinary(*word)) || is_at_home(filter->known, path))
            continue;

        g_autofree char *whole = g_strconcat(path, "/", NULL),
                        *part = g_strdup_printf("/%s/", *word);
        const char *found = name_is_ordinary(*word) ? NULL : strstr(whole, part);
        int above = found ? (int)(found - whole) + 1 : 0;
        g_autofree char *folder = g_strndup(path, found ? above + strlen(*word) : strlen(path));
        g_autofree char *stand_in =
            found ? g_strdup_printf("%.*s%s", above, path, stand_in_for(filter, *word, false))
                  : g_strdup_printf("/work/folder%u", number + 1);
        if (!found || strlen(*word) < SHORTEST_TELLING_NAME)
            add_path_rule(filter, folder, stand_in);
        return;
    }
}

static char *filtered_path(const IdentityFilter *filter, const char *path, size_t length)
{
    GString *changed = replacer_apply(filter->replacer, (Text){FILE_NAME, path, length});
    return changed ? g_string_free(changed, false) : g_strndup(path, length);
}

/* Where ckx was called from above a home, relative paths lead into it, and must still do so. */
static void add_folder_rules(IdentityFilter *filter, const Folder *folder)
{
    const char *name = folder->party ? stand_in_of(filter, folder->party) : "";
    g_autofree char *above = g_strdup(folder->before_name);

    LIST_EACH (const char, directory, filter->known->directories) {
        const char *relative = folder->party ? path_under(folder->path, directory) : NULL;
        if (!relative)
            continue;

        const char *last = strrchr(folder->path, '/') + 1;
        g_autofree char *start = filtered_path(filter, relative, last - relative);
        g_autofree char *stand_in = g_strconcat(start, name, NULL);
        g_free(above);
        above = filtered_path(filter, folder->path, last - folder->path);
        replacer_add(filter->replacer, relative, stand_in, AS_RELATIVE);
    }

    g_autofree char *stand_in = g_strconcat(above, name, NULL);
    if (!text_equal(folder->path, stand_in))
        add_path_rule(filter, folder->path, stand_in);
}

static const Replacer *replacer_of(IdentityFilter *filter)
{
    const KnownNames *known = filter->known;

    if (filter->replacer)
        return filter->replacer;
    filter->replacer = replacer_new();
    LIST_EACH (const char, spared, filter->spared)
        replacer_add(filter->replacer, spared, spared, AS_SPARED);
    for (guint i = 0; i < known->names->len; i++)
        add_name_rules(filter, known->names->pdata[i]);
    LIST_EACH (const char, address, known->addresses)
        add_address_rule(filter, address);
    for (guint i = 0; i < known->ids->len; i++)
        add_id_rule(filter, known->ids->pdata[i], i);
    for (guint i = 0; i < known->directories->len; i++)
        add_directory_rule(filter, known->directories->pdata[i], i);
    LIST_EACH (const Folder, folder, known->folders)
        add_folder_rules(filter, folder);
    return filter->replacer;
}

static void learn(TextFilter *base, Text text)
{
    known_names_learn(((IdentityFilter *)base)->known, text);
}

/* Such a name changes with the home's own path. */
static const char *past_relative_home(const KnownNames *known, const char *name)
{
    LIST_EACH (const Folder, folder, known->folders) {
        LIST_EACH (const char, directory, known->directories) {
            const char *relative = folder->party ? path_under(folder->path, directory) : NULL;
            if (relative && path_under(name, relative))
                return path_under(name, relative);
        }
    }
    return name;
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strcasestr(at, word)); at++) {
        if ((at == text || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(at[strlen(word)]))
            return true;
    }
    return false;
}

static bool spare_parts(IdentityFilter *filter, const char *name, const char *word)
{
    g_auto(GStrv) parts = text_split(past_relative_home(filter->known, name), "/:");
    bool spared = false;

    for (char **part = parts; *part; part++) {
        if (!has_word(*part, word))
            continue;
        spared = true;
        if (strlen(*part) == strlen(word))
            g_hash_table_add(filter->known->vocabulary, g_ascii_strdown(word, -1));
        else
            g_ptr_array_add(filter->spared, g_strdup(*part));
    }
    return spared;
}

static bool spare_name(TextFilter *base, const char *name)
{
    IdentityFilter *filter = (IdentityFilter *)base;
    const GPtrArray *names = filter->known->names;
    bool spared = false;

    /* Only the plan's commands know a file by such a path, and they change with it. */
    for (guint i = 0; *name != '/' && !text_after(name, "../../") && i < names->len; i++) {
        g_auto(GStrv) forms = forms_of(names->pdata[i]);
        for (char **form = forms; *form; form++) {
            if (strlen(*form) >= SHORTEST_TELLING_NAME && has_word(name, *form) &&
                !name_is_ordinary(*form))
                spared |= spare_parts(filter, name, *form);
        }
    }
    return spared;
}

static bool finds(TextFilter *base, Text text)
{
    return replacer_finds(replacer_of((IdentityFilter *)base), text, ~(unsigned)AS_RELATIVE) ||
           text_has_home(text);
}

typedef struct {
    IdentityFilter *filter;
    Text text;
    Naming compared;
    GString *out; /* NULL until a value changes */
    const char *copied;
    bool changes_plan;
} Blanking;

/* Under ckx's own keys, even an ordinary word is a name. */
static void blank_token(const Token *token, void *data)
{
    Blanking *blanking = data;
    Naming naming = token_naming(token, &blanking->compared);
    Span value = token->value;

    if (token->zone == ZONE_PLAN && value.start && blanking->text.role == FILE_HEADER &&
        !span_is_among(token->key, "description|says"))
        blanking->changes_plan |= replacer_finds(
            blanking->filter->replacer, (Text){FILE_HEADER, value.start, value.length}, AS_WORD);
    if (!naming || token->zone != ZONE_OWN)
        return;

    g_autofree char *name = g_strndup(value.start, value.length);
    const char *stand_in =
        naming == NAMES_AUTHOR ? "" : stand_in_for(blanking->filter, name, naming == NAMES_HOST);
    if (text_equal(name, stand_in))
        return;
    blanking->out = blanking->out ? blanking->out : g_string_sized_new(blanking->text.length);
    g_string_append_len(blanking->out, blanking->copied, value.start - blanking->copied);
    g_string_append(blanking->out, stand_in);
    blanking->copied = value.start + value.length;
}

static GString *apply(TextFilter *base, Text text)
{
    IdentityFilter *filter = (IdentityFilter *)base;
    const Replacer *replacer = replacer_of(filter);
    Blanking blanking = {filter, text, .copied = text.data};

    if (text_has_fields(text) && !memchr(text.data, '\0', text.length))
        tokens_each(text, blank_token, &blanking);
    filter->changed_plans += blanking.changes_plan;

    g_autoptr(GString) blanked = blanking.out;
    if (blanked) {
        g_string_append_len(blanked, blanking.copied, text.data + text.length - blanking.copied);
        text = (Text){text.role, blanked->str, blanked->len};
    }

    GString *replaced = replacer_apply(replacer, text);
    return replaced ? replaced : g_steal_pointer(&blanked);
}

IdentityFilter *identity_filter_new(bool changes_users_files)
{
    IdentityFilter *filter = g_new(IdentityFilter, 1);

    *filter = (IdentityFilter){
        .base = {learn, apply, changes_users_files, spare_name, finds, false, NULL},
        .known = known_names_new(changes_users_files),
        .spared = g_ptr_array_new_with_free_func(g_free),
        .needed = g_ptr_array_new_with_free_func(g_free)};
    return filter;
}

void identity_filter_free(IdentityFilter *filter)
{
    known_names_free(filter->known);
    g_clear_pointer(&filter->replacer, replacer_free);
    g_ptr_array_unref(filter->spared);
    g_ptr_array_unref(filter->needed);
    g_free(filter);
}

TextFilter *identity_filter_base(IdentityFilter *filter)
{
    return &filter->base;
}

void identity_filter_warn(const IdentityFilter *filter)
{
    g_autofree char *needed = texts_briefly(filter->needed);

    if (*needed)
        warn("a name that is also a key, a command or a file in the record is replaced only where "
             "it is plainly a name: %s",
             needed);
    if (filter->changed_plans)
        warn("the plan of %d recording%s has a host's or a user's name, so a replay runs with its "
             "stand-in; --anonymous=no keeps it",
             filter->changed_plans, text_plural(filter->changed_plans));
}

static char *if_file(char *taken)
{
    g_autofree char *path = taken;
    return fs_is_file(path) ? g_steal_pointer(&path) : NULL;
}

size_t identity_home_length(const char *text)
{
    for (const char *at = text; *at == '/';) {
        g_autofree char *name = g_strndup(at + 1, strspn(at + 1, SHELL_NAME_LETTERS ".-"));
        at += 1 + strlen(name);
        if (name_is_stand_in(name))
            return at - text;
    }
    return 0;
}

char *identity_find_here(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);

    if (path_under(path, "/ckx"))
        return if_file(path_in_home(path_under(path, "/ckx")));
    for (char **part = parts; *part; part++) {
        if (!name_is_stand_in(*part))
            continue;

        g_autofree char *rest = g_strjoinv("/", part + 1);
        char *at_home = if_file(fs_join(g_get_home_dir(), rest));
        g_free(*part);
        *part = g_strdup(g_get_user_name());
        return at_home ? at_home : if_file(g_strjoinv("/", parts));
    }
    return NULL;
}
