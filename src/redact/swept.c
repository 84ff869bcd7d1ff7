#include "redact/swept.h"

#include <string.h>

#include "base/file_kinds.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/helper.h"
#include "base/paths.h"
#include "base/text.h"
#include "plan/levels.h"
#include "record/checksums.h"
#include "record/experiment.h"
#include "store/git_tree.h"

#define PIECE_BYTES ((size_t)4 << 20)

struct Swept {
    const FileSet *files;
    cJSON *left_out;
    GHashTable *present;           /* the kept files */
    GHashTable *wanted, *unwanted; /* of those, by any header */
    GHashTable *contents;          /* name -> GBytes */
    GHashTable *touched;           /* entries' folders */
    GHashTable *harmless;          /* SHA-256 of contents that were read, and hold no key */
    GPtrArray *additions;
    cJSON *packs;       /* {what was asked of git: its answer, with the new `pieces`} */
    GHashTable *pieces; /* SHA-256 -> GBytes */
};

/* One recording. */
typedef struct {
    Swept *swept;
    const char *entry;
    cJSON *header, *bundle;
    bool changed;
} Sweep;

static GHashTable *table_of(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

Swept *swept_new(const FileSet *files, cJSON *left_out)
{
    Swept *swept = g_new(Swept, 1);

    *swept = (Swept){.files = files,
                     .left_out = left_out,
                     .present = g_hash_table_new(g_str_hash, g_str_equal),
                     .wanted = table_of(NULL),
                     .unwanted = table_of(NULL),
                     .contents = table_of((GDestroyNotify)g_bytes_unref),
                     .touched = table_of(NULL),
                     .harmless = table_of(NULL),
                     .additions = g_ptr_array_new_with_free_func(g_free),
                     .packs = cJSON_CreateObject(),
                     .pieces = table_of((GDestroyNotify)g_bytes_unref)};
    for (const char *const *name = files->names; *name; name++) {
        if (strstr(*name, "/" SOURCES_DIR "/"))
            g_hash_table_add(swept->present, (void *)*name);
    }
    return swept;
}

void swept_free(Swept *swept)
{
    for (GHashTable **table =
             (GHashTable *[]){swept->present, swept->wanted, swept->unwanted, swept->contents,
                              swept->touched, swept->harmless, swept->pieces, NULL};
         *table; table++)
        g_hash_table_unref(*table);
    g_ptr_array_unref(swept->additions);
    cJSON_Delete(swept->packs);
    g_free(swept);
}

/* NULL if the entry does not have it. */
static char *kept_name(const Sweep *sweep, const char *sum)
{
    g_autofree char *name = sum ? fs_join(sweep->entry, SOURCES_DIR, sum) : NULL;
    return name && g_hash_table_contains(sweep->swept->present, name) ? g_steal_pointer(&name)
                                                                      : NULL;
}

static GBytes *read_file(const Swept *swept, const char *name, GError **err)
{
    return swept->files->read(name, swept->files->data, err);
}

static cJSON *read_json(const Swept *swept, const char *name)
{
    g_autoptr(GBytes) bytes = name ? read_file(swept, name, NULL) : NULL;

    return bytes && g_bytes_get_size(bytes)
               ? json_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), name, NULL)
               : NULL;
}

static cJSON *read_description(const Sweep *sweep, const cJSON *group)
{
    g_autofree char *name = kept_name(sweep, json_text(group, DESCRIPTION_FILE));
    return read_json(sweep->swept, name);
}

static bool is_same_path(const Sweep *sweep, const char *given, const char *name)
{
    g_autofree char *here =
        g_canonicalize_filename(json_text_or(sweep->bundle, "directory", "/"), "/");
    g_autofree char *one = g_canonicalize_filename(given, here),
                    *other = g_canonicalize_filename(name, here);

    return text_equal(one, other) ||
           (text_after(given, "~/") && g_str_has_suffix(other, given + 1));
}

/* Without a wildcard, though perhaps among others in braces. */
static bool pattern_names(const Sweep *sweep, const char *pattern, const char *name)
{
    const char *open = strrchr(pattern, '{'), *close = open ? strchr(open, '}') : NULL;
    g_autofree char *list = close && open == strchr(pattern, '{')
                                ? g_strndup(open + 1, close - open - 1)
                                : g_strdup("");
    g_auto(GStrv) items = g_strsplit(list, ",", -1);

    for (char **item = items; *item; item++) {
        g_autofree char *one =
            g_strdup_printf("%.*s%s%s", (int)(open - pattern), pattern, *item, close + 1);
        if (is_same_path(sweep, one, name))
            return true;
    }
    return is_same_path(sweep, pattern, name);
}

static bool is_program_input(const Sweep *sweep, const cJSON *program, const char *name)
{
    g_autoptr(cJSON) description = read_description(sweep, program);
    g_auto(GStrv) variables = json_words(json_get(description, "path_vars"));

    for (char **variable = variables; *variable; variable++) {
        JSON_EACH (variant, json_get(sweep->header, "variants")) {
            g_autofree char *setting = g_strconcat("env.", *variable, NULL);
            for (const char *const *given =
                     WORDS(json_text_or(json_get(variant, "choices"), setting, ""),
                           json_text_or(json_get(variant, "env"), *variable, ""));
                 *given; given++) {
                if (is_same_path(sweep, *given, name))
                    return true;
            }
        }
    }
    return false;
}

static bool is_named_outright(const Sweep *sweep, const cJSON *group, const char *name)
{
    if (strchr(group->string, ':')) {
        g_autoptr(cJSON) description = read_description(sweep, group);
        return description_lists_file(description, name);
    }

    g_auto(GStrv) patterns = levels_named(json_at(sweep->header, "plan", "include", NULL));
    for (char **pattern = patterns; *pattern; pattern++) {
        if (pattern_names(sweep, *pattern, name))
            return true;
    }
    JSON_EACH (entry, json_get(sweep->header, "sources")) {
        if (text_after(entry->string, "program:") && is_program_input(sweep, entry, name))
            return true;
    }
    return false;
}

static bool looks_private(const Sweep *sweep, const cJSON *file, const char *kept)
{
    Swept *swept = sweep->swept;

    if (text_after(file->string, ".cm/"))
        return false;
    if (name_is_private(file->string))
        return true;
    if (g_hash_table_contains(swept->harmless, file->valuestring))
        return false;

    g_autoptr(GBytes) bytes = read_file(swept, kept, NULL);
    const char *content = bytes && g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, NULL) : NULL;
    if (!content || !content_is_private("", content, g_bytes_get_size(bytes))) {
        g_hash_table_add(swept->harmless, g_strdup(file->valuestring));
        return false;
    }
    return content_is_private(file->string, content, g_bytes_get_size(bytes));
}

static void note_left_out(const Sweep *sweep, const char *group, const char *name)
{
    g_autofree char *cid = g_strdelimit(g_strdup(sweep->entry), "/", ':');
    g_autofree char *path = fs_join(strchr(group, ':') ? group : "", name);
    g_autofree char *label = g_strconcat(cid, ": ", path, NULL);

    json_push_unique(sweep->swept->left_out, label);
}

static void sweep_group(Sweep *sweep, const cJSON *group)
{
    const char *kind = group->string;
    /* A dataset's files are all named by its description. */
    bool may_be_swept =
        text_equal(kind, "included") || (strchr(kind, ':') && !text_after(kind, "dataset:"));

    JSON_EACH (file, cJSON_IsObject(group) ? group : NULL) {
        char *kept = kept_name(sweep, file->valuestring);
        if (!kept)
            continue;

        bool withheld = json_has_text(json_at(sweep->bundle, "withheld", kind, NULL), file->string);
        if (!withheld && may_be_swept && looks_private(sweep, file, kept) &&
            !is_named_outright(sweep, group, file->string)) {
            sweep->bundle = json_object_in(sweep->header, "bundle");
            json_push_text(json_list_in(json_object_in(sweep->bundle, "withheld"), kind),
                           file->string);
            note_left_out(sweep, kind, file->string);
            sweep->changed = withheld = true;
        }
        if (withheld || !(text_equal(kind, "named") || text_equal(kind, "untracked")))
            g_hash_table_add(withheld ? sweep->swept->unwanted : sweep->swept->wanted,
                             g_steal_pointer(&kept));
        g_free(kept);
    }
}

static bool write_pieces(const Sweep *sweep, const cJSON *group, const char *dir, cJSON *paths,
                         GError **err)
{
    JSON_EACH (piece, group) {
        g_autofree char *kept =
            text_equal(piece->string, "withheld") ? NULL : kept_name(sweep, piece->valuestring);
        g_autoptr(GBytes) bytes = kept ? read_file(sweep->swept, kept, err) : NULL;
        g_autofree char *path = kept ? fs_join(dir, piece->valuestring) : NULL;
        if (kept && !(bytes && fs_write(path, g_bytes_get_data(bytes, NULL),
                                        g_bytes_get_size(bytes), FS_DERIVED, err)))
            return false;
        if (kept)
            json_push_text(paths, path);
    }
    return true;
}

static bool take_new_pack(Swept *swept, const char *path, cJSON *answer, GError **err)
{
    g_autoptr(GBytes) pack = rewrite_read_file(path, err);

    for (size_t at = 0; pack && at < g_bytes_get_size(pack); at += PIECE_BYTES) {
        GBytes *piece =
            g_bytes_new_from_bytes(pack, at, MIN(PIECE_BYTES, g_bytes_get_size(pack) - at));
        char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, piece);
        g_autofree char *name = g_strdup_printf("pack.%zu", at / PIECE_BYTES);
        json_set_text(json_object_in(answer, "pieces"), name, sum);
        g_hash_table_insert(swept->pieces, sum, piece);
    }
    return pack != NULL;
}

/* Git's answer, with `pieces` if the pack had anything private. Many recordings share one. */
static const cJSON *sift_pack(const Sweep *sweep, const cJSON *group, GError **err)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();

    for (const char *const *key = WORDS("levels", "untracked"); *key; key++)
        json_set_copy(request, *key, json_at(sweep->header, "plan", "revisions", *key, NULL));
    json_set_copy(request, "group", group);

    g_autofree char *question = hash_json(request), *cache = path_in_cache("work");
    if (json_get(sweep->swept->packs, question))
        return json_get(sweep->swept->packs, question);

    g_autoptr(Scratch) dir = scratch_new(cache, err);
    if (!dir || !write_pieces(sweep, group, dir, json_list_in(request, "pieces"), err))
        return NULL;
    json_set_format(request, "unpack_to", "%s/objects", dir);
    json_set_format(request, "to", "%s/sifted", dir);

    g_autoptr(cJSON) answer = helper_ask(GIT_HELPER, "sift", request, err);
    if (!answer || (json_yes(answer, "sifted") &&
                    !take_new_pack(sweep->swept, json_text(request, "to"), answer, err)))
        return NULL;
    return json_set_new(sweep->swept->packs, question, g_steal_pointer(&answer));
}

static void add_piece(const Sweep *sweep, const char *sum)
{
    Swept *swept = sweep->swept;
    char *name = fs_join(sweep->entry, SOURCES_DIR, sum);

    g_hash_table_add(swept->wanted, g_strdup(name));
    if (!g_hash_table_contains(swept->present, name) &&
        !g_hash_table_contains(swept->contents, name)) {
        g_ptr_array_add(swept->additions, g_strdup(name));
        g_hash_table_insert(swept->contents, g_steal_pointer(&name),
                            g_bytes_ref(g_hash_table_lookup(swept->pieces, sum)));
    }
    g_free(name);
}

static bool sweep_revisions(Sweep *sweep, GError **err)
{
    cJSON *group = json_at(sweep->bundle, "files", "revisions", NULL);
    cJSON *revisions = json_at(sweep->header, "plan", "revisions", NULL);
    g_autofree char *first = cJSON_IsObject(group) && cJSON_IsObject(revisions)
                                 ? kept_name(sweep, cJSON_GetStringValue(json_first(group)))
                                 : NULL;
    const cJSON *answer = first ? sift_pack(sweep, group, err) : NULL;

    if (first && !answer)
        return fail_in(err, "%s: cannot look for private files in its revisions: ", sweep->entry);
    if (!json_get(answer, "pieces"))
        return true;
    JSON_EACH (piece, group) {
        char *kept = kept_name(sweep, piece->valuestring);
        if (kept)
            g_hash_table_add(sweep->swept->unwanted, kept);
    }
    JSON_EACH (piece, json_set(json_get(sweep->bundle, "files"), "revisions",
                               json_copy(json_get(answer, "pieces"))))
        add_piece(sweep, piece->valuestring);
    JSON_EACH (path, json_get(answer, "withheld"))
        note_left_out(sweep, "", path->valuestring);
    JSON_EACH (key, json_get(answer, "keys")) {
        json_set_copy(json_object_in(revisions, "untracked"), key->string, key);
        note_left_out(sweep, "", key->string);
    }
    sweep->changed = true;
    return true;
}

static void set_content(Swept *swept, const char *name, const cJSON *document)
{
    GString *text = g_string_new(NULL);

    json_print_to(text, document, JSON_INDENT);
    g_hash_table_insert(swept->contents, g_strdup(name),
                        g_string_free_to_bytes(g_string_append_c(text, '\n')));
}

/* MODULE/NAME, for a file in it. */
static char *entry_of(const char *name)
{
    return g_strndup(name, strchr(strchr(name, '/') + 1, '/') - name);
}

bool swept_take_header(Swept *swept, const char *name, cJSON *header, GError **err)
{
    g_autofree char *entry = entry_of(name);
    Sweep sweep = {swept, entry, header, json_get(header, "bundle"), false};

    if (!cJSON_IsObject(header))
        return true;
    if (!sweep_revisions(&sweep, err))
        return false;
    for (int i = 0; i < 2; i++) {
        const cJSON *groups = i ? json_get(sweep.bundle, "files") : json_get(header, "sources");
        JSON_EACH (group, cJSON_IsObject(groups) ? groups : NULL)
            sweep_group(&sweep, group);
    }
    if (sweep.changed)
        set_content(swept, name, header);
    return true;
}

bool swept_drops(const Swept *swept, const char *name)
{
    return g_hash_table_contains(swept->unwanted, name) &&
           !g_hash_table_contains(swept->wanted, name);
}

/* A sum that was wrong before stays wrong. */
static bool renew_sums(Swept *swept, const char *entry, cJSON *sums, GError **err)
{
    for (cJSON *sum = json_first(sums), *next; sum; sum = next) {
        g_autofree char *name = fs_join(entry, sum->string);
        GBytes *after = swept_content(swept, name);
        g_autoptr(GBytes) before =
            after && file_role(name) == FILE_HEADER ? read_file(swept, name, err) : NULL;
        g_autofree char *old =
            before ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, before) : NULL;
        g_autofree char *new =
            before ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, after) : NULL;
        next = sum->next;
        if (after && !before && file_role(name) == FILE_HEADER)
            return false;
        if (swept_drops(swept, name))
            cJSON_Delete(cJSON_DetachItemViaPointer(sums, sum));
        else if (old && text_equal(old, sum->valuestring))
            cJSON_SetValuestring(sum, new);
    }
    return true;
}

static void touch_entries(Swept *swept, GHashTable *names, bool only_dropped)
{
    GHashTableIter each;
    const char *name;

    g_hash_table_iter_init(&each, names);
    while (g_hash_table_iter_next(&each, (void **)&name, NULL)) {
        if (!only_dropped || swept_drops(swept, name))
            g_hash_table_add(swept->touched, entry_of(name));
    }
}

bool swept_finish(Swept *swept, GError **err)
{
    touch_entries(swept, swept->unwanted, true);
    touch_entries(swept, swept->contents, false);
    for (const char *const *name = swept->files->names; g_hash_table_size(swept->touched) && *name;
         name++) {
        g_autofree char *entry = file_role(*name) == FILE_OUTCOME ? entry_of(*name) : NULL;
        g_autoptr(cJSON) outcome =
            entry && g_hash_table_contains(swept->touched, entry) ? read_json(swept, *name) : NULL;
        g_autoptr(cJSON) before = json_copy(outcome);
        if (!cJSON_IsObject(json_get(outcome, CHECKSUMS_KEY)))
            continue;
        if (!renew_sums(swept, entry, json_get(outcome, CHECKSUMS_KEY), err))
            return false;
        if (!json_equal(before, outcome))
            set_content(swept, *name, outcome);
    }
    return true;
}

GBytes *swept_content(const Swept *swept, const char *name)
{
    return g_hash_table_lookup(swept->contents, name);
}

const GPtrArray *swept_additions(const Swept *swept)
{
    return swept->additions;
}
