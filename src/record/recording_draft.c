#include "record/recording_draft.h"

#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/text.h"
#include "record/journal.h"
#include "record/origin.h"
#include "store/batch.h"
#include "store/lookup.h"
#include "store/place.h"

RecordingDraft *recording_draft_open(const Store *store, const Destination *destination,
                                     const RecordingHeader *header, GError **err)
{
    g_autoptr(Cid) cid = cid_new(destination->repo, "experiment", NULL);
    g_autoptr(RecordingDraft) recording = g_new(RecordingDraft, 1);

    *recording = (RecordingDraft){
        .lock = -1, .destination = destination, .draft = draft_new(store, cid, err)};
    if (!recording->draft)
        return NULL;
    recording->experiment = g_new0(Entry, 1);
    recording->experiment->repo = recording->draft->entry->repo;
    recording->experiment->path = g_strdup(recording->draft->dir);
    if (!header)
        return g_steal_pointer(&recording);
    recording->dir = fs_join(recording->draft->dir, RECORDINGS_DIR, header->id);

    g_autofree char *path = fs_join(recording->dir, HEADER_FILE);
    g_autoptr(cJSON) json = header_json(header);
    g_autoptr(Journal) journal =
        fs_make_dirs(recording->dir, err) ? journal_open(recording->dir, err) : NULL;
    if (journal && json_write_file(path, json, JSON_INDENT, err))
        recording->lock = fs_lock(recording->dir, err);
    return recording->lock >= 0 ? g_steal_pointer(&recording) : NULL;
}

void recording_draft_free(RecordingDraft *recording)
{
    entry_free(recording->experiment);
    g_free(recording->dir);
    fd_close(recording->lock);
    g_clear_pointer(&recording->draft, draft_free);
    g_free(recording);
}

static Entry *fresh_place(const Entry *near, const char *topic, GError **err)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S"),
                    *stem = alias_from_text(topic);

    for (int attempt = 1;; attempt++) {
        g_autofree char *suffix = attempt > 1 ? g_strdup_printf("-%d", attempt) : NULL;
        g_autofree char *name = g_strconcat(stem, "-", time, suffix, NULL);
        g_autoptr(Cid) cid = cid_new(near->repo->name, near->module, name);
        g_autoptr(Entry) place = place_choose(near->store, cid, err);
        if (!place || !fs_exists(place->path))
            return g_steal_pointer(&place);
    }
}

/* The description goes last, as the only file that replaces another. */
static bool join(const Draft *draft, Entry *experiment, const char *const *tags, GError **err)
{
    g_auto(Fd) lock = fs_lock(experiment->path, err);
    g_autofree char *path = entry_meta_path(experiment), *staged = fs_join(draft->dir, "meta");
    g_autoptr(cJSON) meta = lock >= 0 ? json_read_object(path, err) : NULL;
    g_autoptr(Batch) batch = batch_new();

    if (!meta)
        return false;
    batch_use(batch, draft->dir);
    batch_add_missing(batch, draft->dir, experiment->path);
    if (!meta_has_tags(meta, tags)) {
        meta_add_tags(meta, tags);
        batch_add(batch, staged, path);
        if (!json_write_file(staged, meta, JSON_INDENT, err))
            return false;
    }
    return batch_run(batch, err);
}

static Entry *publish(Draft *draft, const Destination *destination, GError **err)
{
    const Store *store = draft->entry->store;
    g_autoptr(Cid) cid = cid_new(draft->entry->repo->name, "experiment", destination->name);
    g_autoptr(RepoLocks) locks = repo_lock(draft->entry->repo, err);
    g_autoptr(GPtrArray) present = locks && cid->entry ? store_list(store, cid, NULL) : NULL;

    if (!locks)
        return NULL;
    if (present && present->len)
        return join(draft, present->pdata[0], destination->tags, err)
                   ? g_ptr_array_steal_index(present, 0)
                   : NULL;

    g_autoptr(cJSON) meta = experiment_new_meta(store, destination);
    g_autoptr(Entry) place = cid->entry ? place_choose(store, cid, err)
                                        : fresh_place(draft->entry, destination->topic, err);
    return place && draft_publish_at(draft, place, meta, NULL, err) ? g_steal_pointer(&place)
                                                                    : NULL;
}

bool recording_draft_publish(RecordingDraft *recording, GError **err)
{
    g_autofree char *id = recording->dir ? g_path_get_basename(recording->dir) : NULL;
    /* The mark comes first, or a kill could leave our own recording looking imported. */
    Entry *experiment = !id || origin_accept_recording(recording->dir, err)
                            ? publish(recording->draft, recording->destination, err)
                            : NULL;

    if (!experiment)
        return false;
    g_clear_pointer(&recording->draft, draft_free);
    entry_free(recording->experiment);
    g_free(recording->dir);
    recording->experiment = experiment;
    recording->dir = id ? fs_join(experiment->path, RECORDINGS_DIR, id) : NULL;
    return true;
}
