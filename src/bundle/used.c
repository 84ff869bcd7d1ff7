#include "bundle/used.h"

#include "base/file_kinds.h"
#include "base/json_print.h"
#include "bundle/stored.h"
#include "record/inputs_files.h"
#include "record/origin.h"
#include "record/recording.h"
#include "redact/file_set.h"
#include "secret/secrets.h"
#include "store/batch.h"

#define MAX_USED_BYTES ((off_t)32 << 20)

/* Nobody asked for this file, so one that may hold a secret stays out. */
static bool holds_secret(const char *path)
{
    g_autoptr(GBytes) bytes = rewrite_read_file(path, NULL);
    size_t length = bytes ? g_bytes_get_size(bytes) : 0;

    return length && concealer_finds(secrets(), g_bytes_get_data(bytes, NULL), length);
}

void used_add(Bundle *more, const UsedFile *file, bool already_named, gint64 *room)
{
    off_t size = fs_size(file->path);
    bool fits = file->shareable && *file->sum && size <= MAX_USED_BYTES && size <= *room;
    bool private = file_is_private(file->name, file->path) || (fits && holds_secret(file->path));

    if (fits && !private) {
        *room -= size;
        bundle_add_file(more, BUNDLE_USED, file->name, file->path, file->sum);
        return;
    }
    if (private)
        bundle_withhold(more, BUNDLE_NAMED, file->name);
    else if (already_named)
        return;
    else if (file->needed)
        list_add(&more->needed, g_strdup(file->name));
    bundle_add_file(more, BUNDLE_NAMED, file->name, file->path, file->sum);
}

bool used_store(const Bundle *more, const Entry *experiment, const char *recording_id, GError **err)
{
    g_autofree char *module_dir = g_path_get_dirname(experiment->path);
    g_autofree char *dir = fs_join(experiment->path, RECORDINGS_DIR, recording_id);
    g_autoptr(Scratch) draft = scratch_new(module_dir, err);

    if (!draft)
        return false;

    g_autofree char *name = inputs_file_next(dir), *staged = fs_join(draft, name),
                    *path = fs_join(dir, name), *entry = fs_join(draft, "entry");
    g_autoptr(cJSON) document = cJSON_CreateObject();
    Entry stage = *experiment;
    stage.path = entry;
    json_set(document, "bundle", struct_json(&bundle_type, more));
    if (!fs_make_dirs(entry, err) || !bundle_keep(more, &stage, err) ||
        !json_write_file(staged, document, JSON_INDENT, err) || !origin_accept_file(staged, err))
        return false;

    g_auto(Fd) lock = fs_lock(experiment->path, err);
    g_autoptr(Batch) batch = batch_new();
    g_autofree char *journal = fs_join(dir, JOURNAL_FILE);
    /* The batch ends by vouching for all that was written before it. */
    if (lock < 0 || !fs_sync(journal, err))
        return false;
    batch_use(batch, draft);
    batch_add_missing(batch, entry, experiment->path);
    batch_add_mark(batch, staged, path);
    return batch_run(batch, err);
}
