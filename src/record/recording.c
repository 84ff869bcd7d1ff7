#include "record/recording.h"

#include "base/fs_draft.h"
#include "base/json_parse.h"
#include "base/paths.h"

char *recording_id_new(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%S.%f");
    return g_strdup_printf("%s-%06x", time, g_random_int() & 0xffffff);
}

bool recording_is_finished(const char *dir)
{
    g_autofree char *path = fs_join(dir, OUTCOME_FILE);
    return fs_exists(path);
}

bool recording_is_running(const char *dir)
{
    return fs_is_locked(dir);
}

bool record_check_format(int format, const char *path, GError **err)
{
    return format <= RECORD_FORMAT ||
           fail(err,
                "%s has record format %d, but this ckx (%s) knows formats up to %d; upgrade ckx",
                path, format, PACKAGE_VERSION, RECORD_FORMAT);
}

static void keep_if_map(cJSON **member)
{
    if (!cJSON_IsObject(*member))
        g_clear_pointer(member, cJSON_Delete);
}

/* Records come from anywhere, and all that reads these maps relies on their having keys. */
static void drop_malformed(RecordingHeader *header)
{
    keep_if_map(&header->variables);
    keep_if_map(&header->not_applied);
    keep_if_map(&header->sources);
    LIST_EACH (VariantDescription, one, header->variants) {
        cJSON **maps[] = {&one->env,    &one->named_variables, &one->files, &one->libraries,
                          &one->labels, &one->doubts,          &one->mix,   &one->units};
        for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
            keep_if_map(maps[i]);
    }
}

RecordingHeader *recording_load_header(const char *dir, GError **err)
{
    g_autofree char *path = fs_join(dir, HEADER_FILE);
    g_autoptr(cJSON) json = json_read_object(path, err);
    g_autoptr(RecordingHeader) header = json ? header_read(json) : NULL;

    if (!header || !record_check_format(header->format, path, err))
        return NULL;
    drop_malformed(header);
    if (header->id && list_length(header->variants))
        return g_steal_pointer(&header);
    error_set(err, CKX_FAILED, "%s has no \"id\" or no \"variants\"", path);
    return NULL;
}

RecordingOutcome *recording_load_outcome(const char *dir, GError **err)
{
    g_autofree char *path = fs_join(dir, OUTCOME_FILE);
    g_autoptr(cJSON) json = json_read_object(path, err);
    return json ? recording_outcome_read(json) : NULL;
}

char *recording_work_dir(const char *id)
{
    g_autofree char *work = path_in_cache("work");
    return fs_join(work, id);
}

void recording_forget_work(const char *dir)
{
    g_autofree char *id = g_path_get_basename(dir), *work = recording_work_dir(id);
    fs_discard(work, NULL);
}
