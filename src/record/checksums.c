#include "record/checksums.h"

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/text.h"
#include "record/inputs_files.h"
#include "record/recording.h"
#include "record/traces.h"

static bool is_outcome(const char *name)
{
    return text_equal(name, OUTCOME_FILE);
}

/* A folder that is not there has no files. */
static bool add_folder(cJSON *sums, const char *entry_dir, const char *folder, GError **err)
{
    g_autofree char *dir = folder ? fs_join(entry_dir, folder) : NULL;

    if (!dir || !fs_is_dir(dir))
        return true;

    g_autoptr(GPtrArray) files = fs_list_files(dir, is_outcome, err);
    LIST_EACH (const char, file, files) {
        g_autofree char *relative = fs_join(folder, file);
        g_autofree char *path = fs_join(entry_dir, relative), *sum = hash_file(path, err);
        if (!sum)
            return false;
        json_set_new(sums, relative, cJSON_CreateString(sum));
    }
    return files != NULL;
}

/* A source's name is its sum, so this records only that it was kept. */
static void add_sources(cJSON *sums, const char *entry_dir, const cJSON *node, GHashTable *seen)
{
    JSON_EACH (child, node)
        add_sources(sums, entry_dir, child, seen);
    if (!cJSON_IsString(node) || !is_sha256(node->valuestring) ||
        !g_hash_table_add(seen, node->valuestring))
        return;

    g_autofree char *relative = fs_join(SOURCES_DIR, node->valuestring),
                    *path = fs_join(entry_dir, relative);
    if (fs_exists(path))
        json_set_new(sums, relative, json_copy(node));
}

char *checksum_of_outcome(const cJSON *outcome)
{
    g_autoptr(cJSON) rest = json_copy(outcome);

    json_remove(rest, CHECKSUMS_KEY);
    return rest ? hash_json(rest) : NULL;
}

cJSON *checksums_take(const char *recording_dir, const cJSON *outcome, GError **err)
{
    g_autofree char *entry_dir = g_canonicalize_filename("../..", recording_dir);
    g_autofree char *id = g_path_get_basename(recording_dir), *own = fs_join(RECORDINGS_DIR, id);
    g_autofree char *path = fs_join(recording_dir, HEADER_FILE),
                    *sum = checksum_of_outcome(outcome);
    g_autoptr(cJSON) header = json_read_object(path, err), sums = cJSON_CreateObject();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    if (!header || !add_folder(sums, entry_dir, own, err))
        return NULL;
    JSON_EACH (variant, json_get(header, "variants")) {
        g_autofree char *traces = traces_folder_name(json_text(variant, "point"));
        if (!add_folder(sums, entry_dir, traces, err))
            return NULL;
    }
    if (!inputs_files_merge(recording_dir, json_get(header, "bundle"), err))
        return NULL;
    add_sources(sums, entry_dir, header, seen);
    json_set_text(sums, CHECKSUM_OF_OUTCOME, sum);
    return g_steal_pointer(&sums);
}

bool recording_write_outcome(const char *dir, const RecordingOutcome *outcome, GError **err)
{
    g_autofree char *path = fs_join(dir, OUTCOME_FILE);
    g_autoptr(cJSON) json = recording_outcome_json(outcome);
    cJSON *sums = checksums_take(dir, json, err);

    return sums && json_set(json, CHECKSUMS_KEY, sums) &&
           json_write_file(path, json, JSON_INDENT, err);
}
