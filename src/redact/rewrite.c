#include "redact/rewrite.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file_kinds.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "record/checksums.h"
#include "record/experiment.h"
#include "redact/replacer.h"
#include "redact/swept.h"

#define LARGEST_READ (256 << 10)

/* A file comes after all those whose hashes it may hold. */
typedef enum { STAGE_SOURCE, STAGE_RECORD, STAGE_OUTCOME, STAGES } Stage;

typedef struct {
    const FileSet *files;
    TextFilter *const *filters;
    Swept *swept;
    GPtrArray *names; /* the set's, and after `given` of them the new ones */
    guint given;
    FileRole *roles;
    GHashTable *labels;    /* a kept file's path -> what its recording calls it */
    GHashTable *inputs;    /* their sums, whichever experiment has them */
    GPtrArray *uses;       /* each such name, and then its label */
    GHashTable *described; /* an experiment's folder -> whether all its headers could be read */
    cJSON *found;          /* {a filter's found_key: [label]}, in which labels may repeat */
    Replacer *source_sums, *all_sums;
    cJSON *private;
    int changed[2], compressed; /* of ckx's files, and the user's */
} Rewrite;

GBytes *rewrite_read_file(const char *path, GError **err)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0) {
        if (status.st_size > LARGEST_READ) {
            g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, err);
            if (!file)
                g_prefix_error(err, "cannot read %s: ", path);
            return file ? g_mapped_file_get_bytes(file) : NULL;
        }

        g_autofree char *data = g_malloc(status.st_size + 1);
        ssize_t got, length = 0;
        while ((got = read(fd, data + length, status.st_size - length)) > 0 &&
               (length += got) < status.st_size)
            continue;
        if (got >= 0)
            return g_bytes_new_take(g_steal_pointer(&data), length);
    }
    error_set_errno(err, "cannot read %s", path);
    return NULL;
}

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

/* MODULE/NAME, for a path inside an entry; else "". */
static char *entry_of(const char *name)
{
    const char *entry = strchr(name, '/'), *end = entry ? strchr(entry + 1, '/') : NULL;
    return g_strndup(name, end ? end - name : 0);
}

static char *label_in(const char *entry, const char *file)
{
    g_autofree char *cid = g_strdelimit(g_strdup(entry), "/", ':');
    return g_strconcat(cid, *cid ? ": " : "", file, NULL);
}

static void note_group(Rewrite *rewrite, const char *entry, const cJSON *group)
{
    bool of_entry = group->string && strchr(group->string, ':');

    JSON_EACH (file,
               cJSON_IsObject(group) && !text_equal(group->string, "outputs") ? group : NULL) {
        char *name = fs_join(of_entry ? group->string : "", file->string);
        char *label = label_in(entry, name);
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

    if (!swept_take_header(rewrite->swept, name, header, err))
        return false;

    char *entry = entry_of(name);
    JSON_EACH (group, json_get(header, "sources"))
        note_group(rewrite, entry, group);
    JSON_EACH (group, json_at(header, "bundle", "files", NULL))
        note_group(rewrite, entry, group);

    bool others_read = !g_hash_table_contains(rewrite->described, entry) ||
                       g_hash_table_lookup(rewrite->described, entry);
    g_hash_table_insert(rewrite->described, entry, GINT_TO_POINTER(header && others_read));
    return true;
}

static GBytes *read_file(const Rewrite *rewrite, const char *name, GError **err)
{
    GBytes *swept = swept_content(rewrite->swept, name);
    return swept ? g_bytes_ref(swept) : rewrite->files->read(name, rewrite->files->data, err);
}

static void add_new_files(Rewrite *rewrite)
{
    const GPtrArray *additions = swept_additions(rewrite->swept);

    rewrite->roles = g_renew(FileRole, rewrite->roles, rewrite->given + additions->len + 1);
    for (guint i = 0; i < additions->len; i++) {
        rewrite->roles[rewrite->names->len] = FILE_KEPT;
        g_ptr_array_add(rewrite->names, additions->pdata[i]);
    }
}

/* What is kept, and is no recording's source or input, is what a run printed. */
static void find_outputs(Rewrite *rewrite)
{
    for (size_t i = 0; rewrite->files->names[i]; i++) {
        const char *name = rewrite->files->names[i];
        g_autofree char *entry = rewrite->roles[i] == FILE_KEPT ? entry_of(name) : NULL;
        if (entry && g_hash_table_lookup(rewrite->described, entry) &&
            !g_hash_table_contains(rewrite->inputs, strrchr(name, '/') + 1))
            rewrite->roles[i] = FILE_OUTPUT;
    }
}

static bool learn_from(Rewrite *rewrite, FileRole first, FileRole last, GError **err)
{
    const FileSet *files = rewrite->files;

    for (size_t i = 0; files->names[i]; i++) {
        FileRole role = rewrite->roles[i];
        if (role < first || role > last || swept_drops(rewrite->swept, files->names[i]))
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
    if (!learn_from(rewrite, FILE_HEADER, FILE_HEADER, err) || !swept_finish(rewrite->swept, err))
        return false;
    add_new_files(rewrite);
    find_outputs(rewrite);
    return learn_from(rewrite, FILE_JOURNAL, FILE_RECORD, err) &&
           learn_from(rewrite, FILE_OUTPUT, FILE_OUTPUT, err) &&
           (!wants_sources || learn_from(rewrite, FILE_OF_USER, FILE_KEPT, err));
}

static void list_found(Rewrite *rewrite, const TextFilter *filter, const char *name)
{
    const char *label = g_hash_table_lookup(rewrite->labels, name);
    g_autofree char *entry = entry_of(name);
    g_autofree char *plain = label_in(entry, name + strlen(entry) + !!*entry);

    json_push_text(json_get(rewrite->found, filter->found_key), label ? label : plain);
}

static void spare_names(Rewrite *rewrite, TextFilter *filter)
{
    for (guint i = 0; i < rewrite->uses->len; i += 2) {
        if (filter->spare_name(filter, rewrite->uses->pdata[i]))
            json_push_text(json_get(rewrite->found, filter->found_key),
                           rewrite->uses->pdata[i + 1]);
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

    json_remove(old, CHECKSUMS_KEY);
    json_remove(new, CHECKSUMS_KEY);

    g_autofree char *old_sum = old ? hash_json(old) : NULL, *new_sum = new ? hash_json(new) : NULL;
    if (old_sum && new_sum)
        g_string_replace(after, old_sum, new_sum, 1);
}

static Stage stage_of(FileRole role)
{
    return role <= FILE_OUTPUT ? STAGE_SOURCE : role == FILE_OUTCOME ? STAGE_OUTCOME : STAGE_RECORD;
}

static GString *filter_and_follow(const Rewrite *rewrite, Text text)
{
    const Replacer *sums = text.role == FILE_OUTCOME ? rewrite->all_sums : rewrite->source_sums;
    g_autoptr(GString) filtered = filters_apply(rewrite->filters, text);

    if (filtered)
        text = (Text){text.role, filtered->str, filtered->len};

    GString *followed = stage_of(text.role) == STAGE_SOURCE || text.role == FILE_TRACE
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
    if (stage_of(before.role) == STAGE_SOURCE)
        replacer_add(rewrite->source_sums, old_sum, new_sum, AS_DIGEST);
    return new_sum;
}

static void examine_source(Rewrite *rewrite, const char *name, Text text)
{
    const char *label = g_hash_table_lookup(rewrite->labels, name);

    if (label && name_is_private(strstr(label, ": ") + strlen(": ")))
        json_push_text(rewrite->private, label);
    rewrite->compressed += is_compressed(text);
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
    if (changed && text.role == FILE_OUTCOME)
        reseal(text, changed);
    rewrite->changed[role_is_users(text.role)] += changed != NULL;
    return changed ? changed : g_steal_pointer(&described);
}

static bool rewrite_file(Rewrite *rewrite, guint index, GError **err)
{
    const FileSet *files = rewrite->files;
    const char *name = rewrite->names->pdata[index];

    if (swept_drops(rewrite->swept, name))
        return files->write(&(Rewritten){.name = name}, files->data, err);

    g_autoptr(GBytes) bytes = read_file(rewrite, name, err);
    if (!bytes)
        return false;

    Text text = text_of(bytes, rewrite->roles[index]);
    g_autoptr(GString) changed = filter_file(rewrite, name, text);
    g_autofree char *sum = changed ? renew_sum(rewrite, name, text, changed) : NULL;
    g_autoptr(GString) renamed = filter_and_follow(rewrite, (Text){FILE_NAME, name, strlen(name)});
    g_autoptr(GBytes) content = changed ? g_string_free_to_bytes(g_steal_pointer(&changed)) : NULL;
    Rewritten file = {index < rewrite->given ? name : NULL, renamed ? renamed->str : name,
                      content ? content : swept_content(rewrite->swept, name), sum};
    return (!(file.content || renamed) || files->write(&file, files->data, err)) &&
           interrupt_check(err);
}

static void rewrite_clear(Rewrite *rewrite)
{
    swept_free(rewrite->swept);
    g_ptr_array_unref(rewrite->names);
    g_free(rewrite->roles);
    g_hash_table_unref(rewrite->labels);
    g_hash_table_unref(rewrite->inputs);
    g_ptr_array_unref(rewrite->uses);
    g_hash_table_unref(rewrite->described);
    cJSON_Delete(rewrite->found);
    replacer_free(rewrite->source_sums);
    replacer_free(rewrite->all_sums);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rewrite, rewrite_clear)

static void give_account(const Rewrite *rewrite, cJSON *account)
{
    JSON_EACH (found, rewrite->found) {
        g_auto(GStrv) labels = json_words(found);
        cJSON *list = json_set(account, found->string, cJSON_CreateArray());
        qsort(labels, g_strv_length(labels), sizeof *labels, text_pointer_compare);
        for (char **label = labels; *label; label++) {
            if (label == labels || !text_equal(label[-1], *label))
                json_push_text(list, *label);
        }
    }
    json_set_number(account, "records_changed", rewrite->changed[false]);
    json_set_number(account, "sources_changed", rewrite->changed[true]);
    json_set_number(account, "compressed", rewrite->compressed);
}

bool rewrite_files(const FileSet *files, TextFilter *const *filters, cJSON *account, GError **err)
{
    guint count = g_strv_length((char **)files->names);
    g_auto(Rewrite) rewrite = {
        .files = files,
        .filters = filters,
        .swept = swept_new(files, json_list_in(account, "left_out")),
        .names = g_ptr_array_sized_new(count),
        .given = count,
        .roles = g_new0(FileRole, count + 1),
        .labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .uses = g_ptr_array_new_with_free_func(g_free),
        .described = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .found = cJSON_CreateObject(),
        .source_sums = replacer_new(),
        .all_sums = replacer_new(),
        .private = json_list_in(account, "private"),
    };

    for (guint i = 0; i < count; i++) {
        g_ptr_array_add(rewrite.names, (void *)files->names[i]);
        rewrite.roles[i] = file_role(files->names[i]);
    }
    if (!learn(&rewrite, err))
        return false;
    for (TextFilter *const *filter = filters; *filter; filter++) {
        json_list_in(rewrite.found, (*filter)->found_key);
        if (!(*filter)->changes_users_files && (*filter)->spare_name)
            spare_names(&rewrite, *filter);
    }
    for (Stage stage = STAGE_SOURCE; stage < STAGES; stage++) {
        for (guint i = 0; i < rewrite.names->len; i++) {
            if (stage_of(rewrite.roles[i]) == stage && !rewrite_file(&rewrite, i, err))
                return false;
        }
    }
    give_account(&rewrite, account);
    return true;
}
