#include "git/layout.h"

#include <string.h>

#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/text.h"

#define CLASHES_LISTED 10
#define ALIAS_PREFIX "alias-a-"

char *layout_entry_of(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", 3);

    return g_strv_length(parts) == 3 && parts[0][0] != '.' && parts[1][0] != '.'
               ? fs_join(parts[0], parts[1])
               : NULL;
}

/* The name of a file in the .cm of the repo or of a module, else NULL. */
static const char *alias_file_of(const char *path)
{
    const char *slash = strchr(path, '/');
    const char *name = text_after(path, ".cm/") ? slash + 1
                       : slash                  ? text_after(slash, "/.cm/")
                                                : NULL;
    return name && text_after(name, "alias-") ? name : NULL;
}

char *layout_entry_named_by(const char *path)
{
    const char *file = path[0] == '.' ? NULL : alias_file_of(path);
    const char *name = file ? text_after(file, ALIAS_PREFIX) : NULL;

    return name ? g_strdup_printf("%.*s/%s", (int)strcspn(path, "/"), path, name) : NULL;
}

char *layout_unit(const char *path)
{
    char *entry = layout_entry_of(path);
    return entry ? entry : g_strdup(path);
}

char *layout_owner(const char *path)
{
    g_autofree char *entry = layout_entry_of(path);

    if (alias_file_of(path) || text_equal(path, ".ckr.json"))
        return NULL;
    return g_utf8_make_valid(entry ? g_strdelimit(entry, "/", ':') : path, -1);
}

static const char *within_entry(const char *path)
{
    g_autofree char *entry = layout_entry_of(path);
    return entry ? path + strlen(entry) + 1 : "";
}

bool layout_is_description(const char *path)
{
    return text_equal(within_entry(path), ".cm/meta.json");
}

bool layout_is_scratch(const char *path)
{
    return text_after(path, ".draft-") || strstr(path, "/.draft-") ||
           g_str_has_suffix(path, "/.cm/ck_lock.txt") || text_after(within_entry(path), "tmp/");
}

static char *read_text(git_repository *git, Version version)
{
    g_autoptr(git_blob) blob = NULL;

    return git_blob_lookup(&blob, git, &version.id) == 0
               ? g_strndup(git_blob_rawcontent(blob), git_blob_rawsize(blob))
               : NULL;
}

/* The description without its tags, which go to *tags. NULL if there is none, or it is damaged. */
static cJSON *read_description(git_repository *git, Version version, GStrv *tags)
{
    g_autofree char *text = read_text(git, version);
    g_autoptr(cJSON) meta = text ? json_parse(text, strlen(text), "meta.json", NULL) : NULL;

    *tags = json_words(json_get(meta, "tags"));
    json_remove(meta, "tags");
    return cJSON_IsObject(meta) ? g_steal_pointer(&meta) : NULL;
}

/* A tag goes only if one side took it away. */
static void add_surviving(cJSON *tags, GStrv side, GStrv other, GStrv base)
{
    for (char **tag = side; *tag; tag++) {
        if (g_strv_contains(AS_WORDS(other), *tag) || !g_strv_contains(AS_WORDS(base), *tag))
            json_push_unique(tags, *tag);
    }
}

static bool merge_tags(git_repository *git, Version base, Version ours, Version theirs,
                       git_oid *merged)
{
    g_auto(GStrv) base_tags = NULL, our_tags = NULL, their_tags = NULL;
    g_autoptr(cJSON) before = read_description(git, base, &base_tags);
    g_autoptr(cJSON) mine = read_description(git, ours, &our_tags);
    g_autoptr(cJSON) other = read_description(git, theirs, &their_tags);
    cJSON *meta = json_equal(mine, other) || json_equal(mine, before) ? other
                  : json_equal(other, before)                         ? mine
                                                                      : NULL;

    if (!mine || !other || !meta)
        return false;

    cJSON *tags = json_list_in(meta, "tags");
    add_surviving(tags, their_tags, our_tags, base_tags);
    add_surviving(tags, our_tags, their_tags, base_tags);

    g_autofree char *printed = json_print(meta, JSON_INDENT);
    g_autofree char *text = g_strconcat(printed, "\n", NULL);
    return git_blob_create_from_buffer(merged, git, text, strlen(text)) == 0;
}

static char *alias_by_uid(git_repository *git, const char *path, Version ours)
{
    g_autofree char *uid = read_text(git, ours), *dir = g_path_get_dirname(path);
    return uid && is_uid(g_strstrip(uid)) ? g_strconcat(dir, "/alias-u-", uid, NULL) : NULL;
}

bool layout_settle(git_repository *git, const char *path, Version base, Version ours,
                   Version theirs, Version *settled, char **orphan)
{
    const char *alias = alias_file_of(path);

    *settled = theirs;
    *orphan = NULL;
    if (git_oid_equal(&ours.id, &theirs.id))
        return true;
    if (git_oid_is_zero(&ours.id) || git_oid_is_zero(&theirs.id)) {
        /* An entry that one side removed lives on under the name that the other gave it. */
        *settled = git_oid_is_zero(&ours.id) ? theirs : ours;
        return alias && text_after(alias, "alias-u-");
    }
    if (layout_is_description(path))
        return merge_tags(git, base, ours, theirs, &settled->id);
    if (!git_oid_is_zero(&base.id))
        return false;
    if (alias && text_after(alias, ALIAS_PREFIX)) {
        *orphan = alias_by_uid(git, path, ours);
        return true;
    }
    return text_equal(path, ".ckr.json") || text_equal(within_entry(path), ".cm/info.json");
}

void change_add(GPtrArray *changes, const char *name, bool was_there, bool is_there)
{
    Change *change = list_add(&changes, change_new());

    *change = (Change){g_strdup(name), !was_there ? CHANGE_ADDED
                                       : is_there ? CHANGE_CHANGED
                                                  : CHANGE_REMOVED};
}

void clash_add(cJSON *clashes, const char *path, const char *why)
{
    g_autofree char *name = g_utf8_make_valid(path, -1);

    if (json_length(clashes) <= CLASHES_LISTED)
        json_set_text(clashes, name, why);
}

bool clashes_check(const cJSON *clashes, const char *remedy, GError **err)
{
    int listed = 0;

    if (!json_first(clashes))
        return true;
    error_set(err, CKX_FAILED, "nothing was changed, because of these:");
    JSON_EACH (clash, clashes) {
        if (listed++ < CLASHES_LISTED)
            error_append(err, "\n  %s %s", clash->string, clash->valuestring);
    }
    error_append(err, "%s\n%s", listed > CLASHES_LISTED ? "\n  and more" : "", remedy);
    return false;
}
