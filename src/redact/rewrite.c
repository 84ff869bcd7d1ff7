#include "redact/rewrite.h"

#include <string.h>

#include "base/file_kinds.h"
#include "base/fs.h"
#include "base/interrupt.h"
#include "base/json_parse.h"
#include "base/text.h"
#include "record/checksums.h"
#include "record/recording.h"
#include "record/run_files.h"
#include "redact/pieces.h"
#include "redact/private_files.h"
#include "redact/replacer.h"
#include "store/entry_folder.h"
#include "store/utf16.h"

/* A file comes after all those whose hashes it may hold. */
typedef enum { PASS_SOURCE, PASS_RECORD, PASS_OUTCOME, PASSES } Pass;

typedef struct {
    const FileSet *files;
    TextFilter *const *filters;
    PrivateFiles *private;
    GPtrArray *names; /* the set's, and after `given` of them the new ones */
    guint given;
    FileRole *roles;
    GHashTable *labels;    /* a kept file's path -> what its recording calls it */
    GHashTable *inputs;    /* their sums, whichever experiment has them */
    GPtrArray *uses;       /* each such name, and then its label */
    GHashTable *described; /* an experiment's folder -> whether all its headers could be read */
    Replacer *source_sums, *all_sums;
    RewriteAccount *account;
} Rewrite;

const StructType rewrite_account_type =
    STRUCT_TYPE(RewriteAccount, {FIELD(RewriteAccount, left_out)}, {FIELD(RewriteAccount, private)},
                {FIELD(RewriteAccount, with_secrets)}, {FIELD(RewriteAccount, unchanged)},
                {FIELD(RewriteAccount, records_changed)}, {FIELD(RewriteAccount, sources_changed)},
                {FIELD(RewriteAccount, compressed)}, {FIELD(RewriteAccount, run_files_unsearched)});

static Text text_of(GBytes *bytes, FileRole role)
{
    size_t length = g_bytes_get_size(bytes);
    return (Text){role, length ? g_bytes_get_data(bytes, NULL) : "", length};
}

/* gzip, zip, xz, zstd, and a git pack. */
static bool is_compressed(Text text)
{
    for (const char *const *magic =
             WORDS("\x1f\x8b", "PK\3\4", "\3757zXZ", "\x28\xb5\x2f\xfd", "PACK");
         *magic; magic++) {
        if (text.length > strlen(*magic) && !memcmp(text.data, *magic, strlen(*magic)) &&
            memchr(text.data, '\0', text.length))
            return true;
    }
    return false;
}

/* bzip2, lz4, 7z and compress too. The filters still try these, as a text may start so. */
static bool is_unsearchable(Text text)
{
    for (const char *const *magic = WORDS("BZh", "\x04\x22\x4d\x18", "7z\xbc\xaf", "\x1f\x9d");
         *magic; magic++) {
        if (text.length > strlen(*magic) && !memcmp(text.data, *magic, strlen(*magic)))
            return true;
    }
    return is_compressed(text) || content_is_utf16(text.data, text.length);
}

static void note_group(Rewrite *rewrite, const char *entry, const cJSON *group)
{
    bool of_entry = group->string && strchr(group->string, ':');

    JSON_EACH (file,
               cJSON_IsObject(group) && !text_equal(group->string, "outputs") ? group : NULL) {
        char *name = fs_join(of_entry ? group->string : "", file->string);
        char *label = file_label(entry, name);
        g_ptr_array_add(rewrite->uses, name);
        g_ptr_array_add(rewrite->uses, label);
        if (!file->valuestring)
            continue;
        g_hash_table_insert(rewrite->labels, fs_join(entry, SOURCES_DIR, file->valuestring), label);
        g_hash_table_add(rewrite->inputs, g_strdup(file->valuestring));
    }
}

static bool note_header(Rewrite *rewrite, const char *name, Text text, GError **err)
{
    g_autoptr(cJSON) header = json_parse(text.data, text.length, name, NULL);

    if (!private_files_take_header(rewrite->private, name, header, err))
        return false;

    char *entry = file_entry(name);
    g_autoptr(GPtrArray) groups = header_file_groups(header);
    LIST_EACH (const cJSON, group, groups)
        note_group(rewrite, entry, group);

    bool others_read = !g_hash_table_contains(rewrite->described, entry) ||
                       g_hash_table_lookup(rewrite->described, entry);
    g_hash_table_insert(rewrite->described, entry, GINT_TO_POINTER(header && others_read));
    return true;
}

static GBytes *read_file(const Rewrite *rewrite, const char *name, GError **err)
{
    GBytes *changed = private_files_content(rewrite->private, name);
    return changed ? g_bytes_ref(changed) : rewrite->files->read(name, rewrite->files->data, err);
}

static void add_new_files(Rewrite *rewrite)
{
    const GPtrArray *additions = private_files_additions(rewrite->private);

    rewrite->roles = g_renew(FileRole, rewrite->roles, rewrite->given + additions->len + 1);
    LIST_EACH (char, name, additions) {
        rewrite->roles[rewrite->names->len] = FILE_KEPT;
        g_ptr_array_add(rewrite->names, name);
    }
}

/* What is kept, and is no recording's source or input, is what a run printed. */
static void find_outputs(Rewrite *rewrite)
{
    for (size_t i = 0; rewrite->files->names[i]; i++) {
        const char *name = rewrite->files->names[i];
        g_autofree char *entry = rewrite->roles[i] == FILE_KEPT ? file_entry(name) : NULL;
        if (entry && g_hash_table_lookup(rewrite->described, entry) &&
            !g_hash_table_contains(rewrite->inputs, strrchr(name, '/') + 1))
            rewrite->roles[i] = FILE_OUTPUT;
    }
}

/* The path of a source or an input that is read in pieces, or NULL. */
static char *locate_large(const Rewrite *rewrite, size_t index)
{
    const char *name = rewrite->names->pdata[index];
    const char *label = g_hash_table_lookup(rewrite->labels, name);
    FileRole role = rewrite->roles[index];

    if ((role != FILE_KEPT && role != FILE_OF_USER) || index >= rewrite->given ||
        (label && g_str_has_suffix(label, "/" DESCRIPTION_FILE)))
        return NULL;
    return file_set_locate_large(rewrite->files, name);
}

static bool learn_from(Rewrite *rewrite, FileRole first, FileRole last, GError **err)
{
    const FileSet *files = rewrite->files;

    for (size_t i = 0; files->names[i]; i++) {
        FileRole role = rewrite->roles[i];
        if (role < first || role > last || private_files_drops(rewrite->private, files->names[i]))
            continue;

        g_autofree char *large = locate_large(rewrite, i);
        if (large && !pieces_learn((LargeFile){large, role}, rewrite->filters, err))
            return false;
        if (large)
            continue;

        g_autoptr(GBytes) bytes = files->read(files->names[i], files->data, err);
        if (!bytes || !interrupt_check(err))
            return false;
        filters_learn(rewrite->filters, text_of(bytes, role));
        if (role == FILE_HEADER &&
            !note_header(rewrite, files->names[i], text_of(bytes, role), err))
            return false;
    }
    return true;
}

static bool learn(Rewrite *rewrite, GError **err)
{
    bool wants_sources = false;

    for (TextFilter *const *filter = rewrite->filters; *filter; filter++)
        wants_sources |= (*filter)->changes_users_files;
    if (!learn_from(rewrite, FILE_HEADER, FILE_HEADER, err) ||
        !private_files_finish(rewrite->private, err))
        return false;
    add_new_files(rewrite);
    find_outputs(rewrite);
    return learn_from(rewrite, FILE_JOURNAL, FILE_RECORD, err) &&
           learn_from(rewrite, FILE_OUTPUT, FILE_OUTPUT, err) &&
           (!wants_sources || learn_from(rewrite, FILE_OF_USER, FILE_KEPT, err));
}

static GPtrArray **found_by(const Rewrite *rewrite, const TextFilter *filter)
{
    return filter->is_for_secrets ? &rewrite->account->with_secrets : &rewrite->account->unchanged;
}

static void list_found(Rewrite *rewrite, const TextFilter *filter, const char *name)
{
    const char *label = g_hash_table_lookup(rewrite->labels, name);
    g_autofree char *entry = file_entry(name);
    g_autofree char *plain = file_label(entry, name + strlen(entry) + !!*entry);

    list_add(found_by(rewrite, filter), g_strdup(label ? label : plain));
}

static void spare_names(Rewrite *rewrite, TextFilter *filter)
{
    for (guint i = 0; i < rewrite->uses->len; i += 2) {
        if (filter->spare_name(filter, rewrite->uses->pdata[i]))
            list_add(found_by(rewrite, filter), g_strdup(rewrite->uses->pdata[i + 1]));
    }
    for (size_t i = 0; rewrite->files->names[i]; i++) {
        const char *name = rewrite->files->names[i], *rest = text_after(name, "experiment/");
        /* Nothing refers to an experiment by its name. */
        const char *used = rest && strchr(rest, '/') ? strchr(rest, '/') + 1 : name;
        if (rewrite->roles[i] < FILE_KEPT && filter->spare_name(filter, used))
            list_found(rewrite, filter, name);
    }
}

/* An outcome has a checksum of itself. One that was wrong before stays wrong. */
static void reseal(Text before, GString *after)
{
    g_autoptr(cJSON) old = json_parse(before.data, before.length, "", NULL);
    g_autoptr(cJSON) new = json_parse(after->str, after->len, "", NULL);
    g_autofree char *old_sum = checksum_of_outcome(old), *new_sum = checksum_of_outcome(new);

    if (old_sum && new_sum)
        g_string_replace(after, old_sum, new_sum, 1);
}

static Pass pass_of(FileRole role)
{
    return role <= FILE_OUTPUT ? PASS_SOURCE : role == FILE_OUTCOME ? PASS_OUTCOME : PASS_RECORD;
}

static GString *filter_and_follow(const Rewrite *rewrite, Text text)
{
    const Replacer *sums = text.role == FILE_OUTCOME ? rewrite->all_sums : rewrite->source_sums;
    g_autoptr(GString) filtered = filters_apply(rewrite->filters, text);

    if (filtered)
        text = (Text){text.role, filtered->str, filtered->len};

    GString *followed = pass_of(text.role) == PASS_SOURCE || text.role == FILE_TRACE
                            ? NULL
                            : replacer_apply(sums, text);
    return followed ? followed : g_steal_pointer(&filtered);
}

static char *sum_of(const char *data, size_t length)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)data, length);
}

/* Returns the new sum, unless nothing can hold the old one. */
static char *renew_sum(Rewrite *rewrite, const char *name, Text before, const GString *after)
{
    if (before.role == FILE_OUTCOME ||
        (before.role == FILE_RECORD && !strstr(name, "/" RECORDINGS_DIR "/")))
        return NULL;

    g_autofree char *old_sum = sum_of(before.data, before.length);
    char *new_sum = sum_of(after->str, after->len);
    replacer_add(rewrite->all_sums, old_sum, new_sum, AS_DIGEST);
    if (pass_of(before.role) == PASS_SOURCE)
        replacer_add(rewrite->source_sums, old_sum, new_sum, AS_DIGEST);
    return new_sum;
}

static void account_for_source(Rewrite *rewrite, const char *name, Text start)
{
    const char *label = g_hash_table_lookup(rewrite->labels, name);

    if (label && name_is_private(strstr(label, ": ") + strlen(": ")))
        list_add(&rewrite->account->private, g_strdup(label));
    rewrite->account->compressed += is_compressed(start);
}

static void examine_source(Rewrite *rewrite, const char *name, Text text)
{
    account_for_source(rewrite, name, text);
    for (TextFilter *const *each = rewrite->filters; *each && !is_compressed(text); each++) {
        TextFilter *filter = *each;
        if (!filter->changes_users_files && filter->finds && filter->finds(filter, text))
            list_found(rewrite, filter, name);
    }
}

/* NULL unless it is a record's copy of a description, and a filter changes those. */
static GString *filter_description(const Rewrite *rewrite, const char *name, Text text)
{
    const char *label = text.role == FILE_KEPT ? g_hash_table_lookup(rewrite->labels, name) : NULL;

    for (TextFilter *const *filter = rewrite->filters;
         *filter && label && g_str_has_suffix(label, "/" DESCRIPTION_FILE); filter++) {
        if ((*filter)->apply_to_description)
            return (*filter)->apply_to_description(*filter, text);
    }
    return NULL;
}

static GString *filter_file(Rewrite *rewrite, const char *name, Text text)
{
    g_autoptr(GString) described = filter_description(rewrite, name, text);

    if (described)
        text = (Text){text.role, described->str, described->len};

    GString *changed = is_compressed(text) ? NULL : filter_and_follow(rewrite, text);
    if (role_is_users(text.role))
        examine_source(rewrite, name, text);
    if (text.role == FILE_TRACE && run_file_is_stored_at(name))
        rewrite->account->run_files_unsearched += is_unsearchable(text);
    if (changed && text.role == FILE_OUTCOME)
        reseal(text, changed);
    rewrite->account->sources_changed += changed && role_is_users(text.role);
    rewrite->account->records_changed += changed && !role_is_users(text.role);
    return changed ? changed : g_steal_pointer(&described);
}

static bool filter_large_file(Rewrite *rewrite, const char *name, LargeFile file,
                              PiecesChange *change, GError **err)
{
    g_autoptr(GBytes) start = pieces_start(file, err);
    bool changes = false;

    if (!start)
        return false;
    account_for_source(rewrite, name, text_of(start, file.role));
    if (is_compressed(text_of(start, file.role)))
        return true;
    for (TextFilter *const *each = rewrite->filters; *each; each++) {
        TextFilter *filter = *each;
        bool found = false;
        changes |= filter->changes_users_files;
        if (!filter->changes_users_files && filter->finds &&
            !pieces_find(file, filter, &found, err))
            return false;
        if (found)
            list_found(rewrite, filter, name);
    }
    return !changes || pieces_apply(file, rewrite->filters, rewrite->files, change, err);
}

static bool rewrite_large_file(Rewrite *rewrite, const char *name, LargeFile large, GError **err)
{
    PiecesChange change = {0};

    if (!filter_large_file(rewrite, name, large, &change, err))
        return false;

    g_autofree char *old_sum = change.old_sum, *new_sum = change.new_sum;
    if (new_sum) {
        replacer_add(rewrite->all_sums, old_sum, new_sum, AS_DIGEST);
        replacer_add(rewrite->source_sums, old_sum, new_sum, AS_DIGEST);
        rewrite->account->sources_changed++;
    }

    g_autoptr(GString) renamed = filter_and_follow(rewrite, (Text){FILE_NAME, name, strlen(name)});
    Rewritten file = {name, renamed ? renamed->str : name, NULL, new_sum, change.length};
    return !(new_sum || renamed) || rewrite->files->write(&file, rewrite->files->data, err);
}

static bool rewrite_file(Rewrite *rewrite, guint index, GError **err)
{
    const FileSet *files = rewrite->files;
    const char *name = rewrite->names->pdata[index];

    if (private_files_drops(rewrite->private, name))
        return files->write(&(Rewritten){.name = name}, files->data, err);

    g_autofree char *large = locate_large(rewrite, index);
    if (large)
        return rewrite_large_file(rewrite, name, (LargeFile){large, rewrite->roles[index]}, err);

    g_autoptr(GBytes) bytes = read_file(rewrite, name, err);
    if (!bytes)
        return false;

    Text text = text_of(bytes, rewrite->roles[index]);
    if ((text.role == FILE_DESCRIPTION || text.role == FILE_HEADER || text.role == FILE_OUTCOME ||
         text.role == FILE_RECORD) &&
        g_str_has_suffix(name, ".json") && utf16_holds_json(text.data, text.length))
        return fail(
            err,
            "%s is UTF-16, so it cannot be searched for secrets; run `ckx check --repair` first",
            name);

    g_autoptr(GString) changed = filter_file(rewrite, name, text);
    g_autofree char *sum = changed ? renew_sum(rewrite, name, text, changed) : NULL;
    g_autoptr(GString) renamed = filter_and_follow(rewrite, (Text){FILE_NAME, name, strlen(name)});
    g_autoptr(GBytes) content = changed ? g_string_free_to_bytes(g_steal_pointer(&changed)) : NULL;
    Rewritten file = {index < rewrite->given ? name : NULL, renamed ? renamed->str : name,
                      content ? content : private_files_content(rewrite->private, name), sum, 0};
    return (!(file.content || renamed) || files->write(&file, files->data, err)) &&
           interrupt_check(err);
}

static void rewrite_clear(Rewrite *rewrite)
{
    private_files_free(rewrite->private);
    g_ptr_array_unref(rewrite->names);
    g_free(rewrite->roles);
    g_hash_table_unref(rewrite->labels);
    g_hash_table_unref(rewrite->inputs);
    g_ptr_array_unref(rewrite->uses);
    g_hash_table_unref(rewrite->described);
    rewrite_account_free(rewrite->account);
    replacer_free(rewrite->source_sums);
    replacer_free(rewrite->all_sums);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rewrite, rewrite_clear)

static void sort_and_drop_repeats(GPtrArray *labels)
{
    guint kept = 0;

    if (!labels)
        return;
    g_ptr_array_sort(labels, text_pointer_compare);
    LIST_EACH (char, label, labels) {
        if (kept && text_equal(labels->pdata[kept - 1], label))
            g_free(label);
        else
            labels->pdata[kept++] = label;
    }
    g_ptr_array_set_size(labels, (gint)kept);
}

RewriteAccount *rewrite_file_set(const FileSet *files, TextFilter *const *filters, GError **err)
{
    RewriteAccount *account = rewrite_account_new();
    guint count = g_strv_length((char **)files->names);
    g_auto(Rewrite) rewrite = {
        .files = files,
        .filters = filters,
        .private = private_files_new(files, account->left_out = g_ptr_array_new()),
        .names = g_ptr_array_sized_new(count),
        .given = count,
        .roles = g_new0(FileRole, count + 1),
        .labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .uses = g_ptr_array_new_with_free_func(g_free),
        .described = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .source_sums = replacer_new(),
        .all_sums = replacer_new(),
        .account = account,
    };

    account->private = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        g_ptr_array_add(rewrite.names, (void *)files->names[i]);
        rewrite.roles[i] = file_role(files->names[i]);
    }
    if (!learn(&rewrite, err))
        return NULL;
    for (TextFilter *const *filter = filters; *filter; filter++) {
        *found_by(&rewrite, *filter) = g_ptr_array_new();
        if (!(*filter)->changes_users_files && (*filter)->spare_name)
            spare_names(&rewrite, *filter);
    }
    for (Pass pass = PASS_SOURCE; pass < PASSES; pass++) {
        for (guint i = 0; i < rewrite.names->len; i++) {
            if (pass_of(rewrite.roles[i]) == pass && !rewrite_file(&rewrite, i, err))
                return NULL;
        }
    }
    sort_and_drop_repeats(account->with_secrets);
    sort_and_drop_repeats(account->unchanged);
    return g_steal_pointer(&rewrite.account);
}
