#include "redact/private_files.h"

#include <math.h>
#include <string.h>

#include "base/file_kinds.h"
#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/paths.h"
#include "base/text.h"
#include "plan/levels.h"
#include "record/recording.h"
#include "redact/roles.h"
#include "store/entry.h"
#include "store/entry_folder.h"
#include "store/git_protocol.h"
#include "store/git_tree.h"

#define PIECE_BYTES ((size_t)4 << 20)

struct PrivateFiles {
    const FileSet *files;
    GPtrArray *left_out;
    GHashTable *present;           /* the kept files */
    GHashTable *wanted, *unwanted; /* of those, by any header */
    GHashTable *contents;          /* name -> GBytes */
    GHashTable *touched;           /* entries' folders */
    GHashTable *harmless;          /* SHA-256 of contents that were read, and hold no key */
    GPtrArray *additions;
    GHashTable *packs;  /* the hash of what was asked of git -> Sifted */
    GHashTable *pieces; /* SHA-256 -> GBytes */
};

/* A recorded pack of revisions, without its private files. */
typedef struct {
    RevisionAnswer *answer;
    cJSON *pieces; /* {name: SHA-256}; NULL if it had none */
} Sifted;

/* One recording. */
typedef struct {
    PrivateFiles *all;
    const char *entry;
    cJSON *header, *bundle;
    bool changed;
} Examined;

static void sifted_free(void *data)
{
    Sifted *sifted = data;

    revision_answer_free(sifted->answer);
    cJSON_Delete(sifted->pieces);
    g_free(sifted);
}

static GHashTable *table_of(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

PrivateFiles *private_files_new(const FileSet *files, GPtrArray *left_out)
{
    PrivateFiles *all = g_new(PrivateFiles, 1);

    *all = (PrivateFiles){.files = files,
                          .left_out = left_out,
                          .present = g_hash_table_new(g_str_hash, g_str_equal),
                          .wanted = table_of(NULL),
                          .unwanted = table_of(NULL),
                          .contents = table_of((GDestroyNotify)g_bytes_unref),
                          .touched = table_of(NULL),
                          .harmless = table_of(NULL),
                          .additions = g_ptr_array_new_with_free_func(g_free),
                          .packs = table_of(sifted_free),
                          .pieces = table_of((GDestroyNotify)g_bytes_unref)};
    for (const char *const *name = files->names; *name; name++) {
        if (strstr(*name, "/" SOURCES_DIR "/"))
            g_hash_table_add(all->present, (void *)*name);
    }
    return all;
}

void private_files_free(PrivateFiles *all)
{
    for (GHashTable **table =
             (GHashTable *[]){all->present, all->wanted, all->unwanted, all->contents, all->touched,
                              all->harmless, all->packs, all->pieces, NULL};
         *table; table++)
        g_hash_table_unref(*table);
    g_ptr_array_unref(all->additions);
    g_free(all);
}

/* NULL if the entry does not have it. */
static char *kept_name(const Examined *one, const char *sum)
{
    g_autofree char *name = sum ? fs_join(one->entry, SOURCES_DIR, sum) : NULL;
    return name && g_hash_table_contains(one->all->present, name) ? g_steal_pointer(&name) : NULL;
}

static GBytes *read_file(const PrivateFiles *all, const char *name, GError **err)
{
    return all->files->read(name, all->files->data, err);
}

static cJSON *read_json(const PrivateFiles *all, const char *name)
{
    g_autoptr(GBytes) bytes = name ? read_file(all, name, NULL) : NULL;

    return bytes && g_bytes_get_size(bytes)
               ? json_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), name, NULL)
               : NULL;
}

static cJSON *read_description(const Examined *one, const cJSON *group)
{
    g_autofree char *name = kept_name(one, json_text(group, DESCRIPTION_FILE));
    return read_json(one->all, name);
}

static bool is_same_path(const Examined *one, const char *given, const char *name)
{
    g_autofree char *here =
        g_canonicalize_filename(json_text_or(one->bundle, "directory", "/"), "/");
    g_autofree char *path = g_canonicalize_filename(given, here),
                    *other = g_canonicalize_filename(name, here);

    return text_equal(path, other) ||
           (text_after(given, "~/") && g_str_has_suffix(other, given + 1));
}

/* Without a wildcard, though perhaps among others in braces. */
static bool pattern_names(const Examined *one, const char *pattern, const char *name)
{
    const char *open = strrchr(pattern, '{'), *close = open ? strchr(open, '}') : NULL;
    g_autofree char *list = close && open == strchr(pattern, '{')
                                ? g_strndup(open + 1, close - open - 1)
                                : g_strdup("");
    g_auto(GStrv) items = g_strsplit(list, ",", -1);

    for (char **item = items; *item; item++) {
        g_autofree char *path =
            g_strdup_printf("%.*s%s%s", (int)(open - pattern), pattern, *item, close + 1);
        if (is_same_path(one, path, name))
            return true;
    }
    return is_same_path(one, pattern, name);
}

static bool is_program_input(const Examined *one, const cJSON *program, const char *name)
{
    g_autoptr(cJSON) description = read_description(one, program);
    g_auto(GStrv) variables = json_words(json_get(description, "path_vars"));

    for (char **variable = variables; *variable; variable++) {
        JSON_EACH (variant, json_get(one->header, "variants")) {
            g_autofree char *setting = g_strconcat("env.", *variable, NULL);
            for (const char *const *given =
                     WORDS(json_text_or(json_get(variant, "choices"), setting, ""),
                           json_text_or(json_get(variant, "env"), *variable, ""));
                 *given; given++) {
                if (is_same_path(one, *given, name))
                    return true;
            }
        }
    }
    return false;
}

static bool is_named_outright(const Examined *one, const cJSON *group, const char *name)
{
    if (strchr(group->string, ':')) {
        g_autoptr(cJSON) description = read_description(one, group);
        return description_lists_file(description, name);
    }

    g_auto(GStrv) patterns = levels_named(json_at(one->header, "plan", "include", NULL));
    for (char **pattern = patterns; *pattern; pattern++) {
        if (pattern_names(one, *pattern, name))
            return true;
    }
    JSON_EACH (entry, json_get(one->header, "sources")) {
        if (text_after(entry->string, "program:") && is_program_input(one, entry, name))
            return true;
    }
    return false;
}

static bool looks_private(const Examined *one, const cJSON *file, const char *kept)
{
    PrivateFiles *all = one->all;

    if (text_after(file->string, ".cm/"))
        return false;
    if (name_is_private(file->string))
        return true;
    if (g_hash_table_contains(all->harmless, file->valuestring))
        return false;

    g_autofree char *large = file_set_locate_large(all->files, kept);
    if (large)
        return file_is_private(file->string, large);

    g_autoptr(GBytes) bytes = read_file(all, kept, NULL);
    const char *content = bytes && g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, NULL) : NULL;
    if (!content || !content_is_private("", content, g_bytes_get_size(bytes))) {
        g_hash_table_add(all->harmless, g_strdup(file->valuestring));
        return false;
    }
    return content_is_private(file->string, content, g_bytes_get_size(bytes));
}

static void note_left_out(const Examined *one, const char *group, const char *name)
{
    g_autofree char *path = fs_join(strchr(group, ':') ? group : "", name);
    g_autofree char *label = file_label(one->entry, path);

    texts_add_unique(&one->all->left_out, label);
}

static void examine_group(Examined *one, const cJSON *group)
{
    const char *kind = group->string;
    /* A dataset's files are all named by its description. */
    bool may_come_unasked =
        text_equal(kind, "included") || (strchr(kind, ':') && !text_after(kind, "dataset:"));

    JSON_EACH (file, cJSON_IsObject(group) ? group : NULL) {
        g_autofree char *kept = kept_name(one, file->valuestring);
        if (!kept)
            continue;

        bool withheld = json_has_text(json_at(one->bundle, "withheld", kind, NULL), file->string);
        if (!withheld && may_come_unasked && looks_private(one, file, kept) &&
            !is_named_outright(one, group, file->string)) {
            one->bundle = json_object_in(one->header, "bundle");
            json_push_text(json_list_in(json_object_in(one->bundle, "withheld"), kind),
                           file->string);
            note_left_out(one, kind, file->string);
            one->changed = withheld = true;
        }
        if (withheld || !(text_equal(kind, "named") || text_equal(kind, "untracked")))
            g_hash_table_add(withheld ? one->all->unwanted : one->all->wanted,
                             g_steal_pointer(&kept));
    }
}

static bool write_pieces(const Examined *one, const cJSON *group, const char *dir, GPtrArray *paths,
                         GError **err)
{
    JSON_EACH (piece, group) {
        g_autofree char *kept =
            text_equal(piece->string, "withheld") ? NULL : kept_name(one, piece->valuestring);
        if (!kept)
            continue;

        g_autoptr(GBytes) bytes = read_file(one->all, kept, err);
        char *path = fs_join(dir, piece->valuestring);
        g_ptr_array_add(paths, path);
        if (!bytes || !fs_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                FS_DERIVED, err))
            return false;
    }
    return true;
}

static bool take_new_pack(PrivateFiles *all, const char *path, Sifted *sifted, GError **err)
{
    g_autoptr(GBytes) pack = rewrite_read_file(path, err);

    for (size_t at = 0; pack && at < g_bytes_get_size(pack); at += PIECE_BYTES) {
        GBytes *piece =
            g_bytes_new_from_bytes(pack, at, MIN(PIECE_BYTES, g_bytes_get_size(pack) - at));
        char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, piece);
        g_autofree char *name = g_strdup_printf("pack.%zu", at / PIECE_BYTES);
        json_set_text(json_object_at(&sifted->pieces), name, sum);
        g_hash_table_insert(all->pieces, sum, piece);
    }
    return pack != NULL;
}

/* Many recordings share one pack. */
static const Sifted *sift_pack(const Examined *one, const cJSON *group, const cJSON *recorded,
                               GError **err)
{
    g_autofree char *of_group = hash_json(group), *of_levels = hash_json(recorded),
                    *question = g_strconcat(of_group, of_levels, NULL);
    Sifted *sifted = g_hash_table_lookup(one->all->packs, question);

    if (sifted)
        return sifted;

    g_autofree char *cache = path_in_cache("work");
    g_autoptr(Scratch) dir = scratch_new(cache, err);
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func(g_free);
    if (!dir || !write_pieces(one, group, dir, pieces, err))
        return NULL;

    g_autoptr(Revisions) revisions = revisions_read(recorded);
    g_autofree char *objects = fs_join(dir, "objects"), *pack = fs_join(dir, "sifted");
    RevisionRequest request = {.levels = revisions->levels,
                               .untracked = revisions->untracked,
                               .pieces = pieces,
                               .unpack_to = objects,
                               .to = pack,
                               .limit = NAN};
    sifted = g_new0(Sifted, 1);
    g_hash_table_insert(one->all->packs, g_steal_pointer(&question), sifted);
    sifted->answer = git_ask_revisions("sift", &request, err);
    return sifted->answer && (!sifted->answer->sifted || take_new_pack(one->all, pack, sifted, err))
               ? sifted
               : NULL;
}

static void add_piece(const Examined *one, const char *sum)
{
    PrivateFiles *all = one->all;
    g_autofree char *name = fs_join(one->entry, SOURCES_DIR, sum);

    g_hash_table_add(all->wanted, g_strdup(name));
    if (!g_hash_table_contains(all->present, name) && !g_hash_table_contains(all->contents, name)) {
        g_ptr_array_add(all->additions, g_strdup(name));
        g_hash_table_insert(all->contents, g_steal_pointer(&name),
                            g_bytes_ref(g_hash_table_lookup(all->pieces, sum)));
    }
}

static bool examine_revisions(Examined *one, GError **err)
{
    cJSON *group = json_at(one->bundle, "files", "revisions", NULL);
    cJSON *revisions = json_at(one->header, "plan", "revisions", NULL);
    g_autofree char *first = cJSON_IsObject(group) && cJSON_IsObject(revisions)
                                 ? kept_name(one, cJSON_GetStringValue(json_first(group)))
                                 : NULL;
    const Sifted *sifted = first ? sift_pack(one, group, revisions, err) : NULL;

    if (first && !sifted)
        return fail_in(err, "%s: cannot look for private files in its revisions: ", one->entry);
    if (!sifted || !sifted->pieces)
        return true;
    JSON_EACH (piece, group) {
        char *kept = kept_name(one, piece->valuestring);
        if (kept)
            g_hash_table_add(one->all->unwanted, kept);
    }
    JSON_EACH (piece,
               json_set(json_get(one->bundle, "files"), "revisions", json_copy(sifted->pieces)))
        add_piece(one, piece->valuestring);
    LIST_EACH (const char, path, sifted->answer->withheld)
        note_left_out(one, "", path);
    JSON_EACH (key, sifted->answer->keys) {
        json_set_copy(json_object_in(revisions, "untracked"), key->string, key);
        note_left_out(one, "", key->string);
    }
    one->changed = true;
    return true;
}

static void set_content(PrivateFiles *all, const char *name, const cJSON *document)
{
    GString *text = g_string_new(NULL);

    json_print_to(text, document, JSON_INDENT);
    g_hash_table_insert(all->contents, g_strdup(name),
                        g_string_free_to_bytes(g_string_append_c(text, '\n')));
}

GPtrArray *header_file_groups(const cJSON *header)
{
    const cJSON *parts[] = {json_get(header, "sources"), json_at(header, "bundle", "files", NULL)};
    GPtrArray *groups = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        JSON_EACH (group, cJSON_IsObject(parts[i]) ? parts[i] : NULL)
            g_ptr_array_add(groups, group);
    }
    return groups;
}

bool private_files_take_header(PrivateFiles *all, const char *name, cJSON *header, GError **err)
{
    g_autofree char *entry = file_entry(name);
    Examined one = {all, entry, header, json_get(header, "bundle"), false};

    if (!cJSON_IsObject(header))
        return true;
    if (!examine_revisions(&one, err))
        return false;

    g_autoptr(GPtrArray) groups = header_file_groups(header);
    LIST_EACH (const cJSON, group, groups)
        examine_group(&one, group);
    if (one.changed)
        set_content(all, name, header);
    return true;
}

bool private_files_drops(const PrivateFiles *all, const char *name)
{
    return g_hash_table_contains(all->unwanted, name) && !g_hash_table_contains(all->wanted, name);
}

/* A sum that was wrong before stays wrong. */
static bool renew_sums(PrivateFiles *all, const char *entry, cJSON *sums, GError **err)
{
    for (cJSON *sum = json_first(sums), *next; sum; sum = next) {
        g_autofree char *name = fs_join(entry, sum->string);
        GBytes *after = private_files_content(all, name);
        g_autoptr(GBytes) before =
            after && file_role(name) == FILE_HEADER ? read_file(all, name, err) : NULL;
        g_autofree char *old =
            before ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, before) : NULL;
        g_autofree char *new =
            before ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, after) : NULL;
        next = sum->next;
        if (after && !before && file_role(name) == FILE_HEADER)
            return false;
        if (private_files_drops(all, name))
            cJSON_Delete(cJSON_DetachItemViaPointer(sums, sum));
        else if (old && text_equal(old, sum->valuestring))
            cJSON_SetValuestring(sum, new);
    }
    return true;
}

static void touch_entries(PrivateFiles *all, GHashTable *names, bool only_dropped)
{
    GHashTableIter each;
    const char *name;

    g_hash_table_iter_init(&each, names);
    while (g_hash_table_iter_next(&each, (void **)&name, NULL)) {
        if (!only_dropped || private_files_drops(all, name))
            g_hash_table_add(all->touched, file_entry(name));
    }
}

bool private_files_finish(PrivateFiles *all, GError **err)
{
    touch_entries(all, all->unwanted, true);
    touch_entries(all, all->contents, false);
    for (const char *const *name = all->files->names; g_hash_table_size(all->touched) && *name;
         name++) {
        g_autofree char *entry = file_role(*name) == FILE_OUTCOME ? file_entry(*name) : NULL;
        g_autoptr(cJSON) outcome =
            entry && g_hash_table_contains(all->touched, entry) ? read_json(all, *name) : NULL;
        g_autoptr(cJSON) before = json_copy(outcome);
        if (!cJSON_IsObject(json_get(outcome, "sha256")))
            continue;
        if (!renew_sums(all, entry, json_get(outcome, "sha256"), err))
            return false;
        if (!json_equal(before, outcome))
            set_content(all, *name, outcome);
    }
    return true;
}

GBytes *private_files_content(const PrivateFiles *all, const char *name)
{
    return g_hash_table_lookup(all->contents, name);
}

const GPtrArray *private_files_additions(const PrivateFiles *all)
{
    return all->additions;
}
