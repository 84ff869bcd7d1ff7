#include "build/sources.h"

#include "base/fields.h"
#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/text.h"
#include "secret/secrets.h"

static bool is_not_source(const char *relative)
{
    g_autofree char *name = g_path_get_basename(relative);

    if (text_after(relative, ".cm/"))
        return !text_equal(relative, ".cm/meta.json");
    return text_equal(relative, "tmp") || g_str_has_suffix(name, "~") ||
           g_str_has_suffix(name, ".swp") || g_strv_contains(WORDS(".git", "__pycache__"), name);
}

GString *source_as_recorded(const char *name, const char *path)
{
    return text_equal(name, DESCRIPTION_FILE) ? secrets_conceal_description(path) : NULL;
}

char *source_hash(const char *name, const char *path, GError **err)
{
    g_autoptr(GString) concealed = source_as_recorded(name, path);

    return concealed ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, concealed->str,
                                                     (gssize)concealed->len)
                     : hash_file(path, err);
}

cJSON *sources_digest(const Entry *entry, GError **err)
{
    g_autoptr(GPtrArray) files = fs_list_files(entry->path, is_not_source, err);
    g_autoptr(cJSON) digest = cJSON_CreateObject();

    LIST_EACH (char, file, files) {
        g_autofree char *path = fs_join(entry->path, file);
        g_autofree char *sum = source_hash(file, path, err);
        if (!sum)
            return NULL;
        json_set_new(digest, file, cJSON_CreateString(sum));
    }
    return files ? g_steal_pointer(&digest) : NULL;
}

bool sources_copy(const char *from, const cJSON *digest, const char *to, GError **err)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();

    JSON_EACH (file, digest)
        g_ptr_array_add(files, file->string);
    if (!fs_copy_files(from, files, to, err))
        return false;
    JSON_EACH (file, digest) {
        g_autofree char *copy = fs_join(to, file->string);
        g_autoptr(GString) concealed = source_as_recorded(file->string, copy);
        if (concealed && !fs_write(copy, concealed->str, concealed->len, FS_DERIVED, err))
            return false;

        g_autofree char *sum = hash_file(copy, NULL);
        if (!text_equal(sum, file->valuestring))
            return fail(err, "%s/%s changed while it was being read; try again", from,
                        file->string);
    }
    return true;
}
