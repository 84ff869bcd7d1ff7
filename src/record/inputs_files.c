#include "record/inputs_files.h"

#include "base/fields.h"
#include "base/fs_tree.h"
#include "base/json_parse.h"
#include "base/words.h"

bool is_inputs_file(const char *name)
{
    return text_after(name, "inputs-") && g_str_has_suffix(name, ".json");
}

GPtrArray *inputs_files(const char *recording_dir)
{
    g_autoptr(GPtrArray) names = fs_list(recording_dir);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    LIST_EACH (const char, name, names) {
        if (is_inputs_file(name))
            g_ptr_array_add(paths, fs_join(recording_dir, name));
    }
    return paths;
}

char *inputs_file_next(const char *recording_dir)
{
    g_autoptr(GPtrArray) present = inputs_files(recording_dir);

    for (guint number = present->len + 1;; number++) {
        g_autofree char *name = g_strdup_printf("inputs-%u.json", number),
                        *path = fs_join(recording_dir, name);
        if (!fs_is_present(path))
            return g_steal_pointer(&name);
    }
}

/* Lists grow, and nothing is replaced. */
static void add_missing(cJSON *into, const cJSON *from)
{
    if (cJSON_IsArray(into) && cJSON_IsArray(from)) {
        JSON_EACH (item, from)
            json_push(into, json_copy(item));
    }
    if (!cJSON_IsObject(into) || !cJSON_IsObject(from))
        return;

    g_autoptr(GHashTable) members = g_hash_table_new(g_str_hash, g_str_equal);
    JSON_EACH (member, into)
        g_hash_table_insert(members, member->string, member);
    JSON_EACH (member, from) {
        if (g_hash_table_contains(members, member->string))
            add_missing(g_hash_table_lookup(members, member->string), member);
        else
            json_set_new(into, member->string, json_copy(member));
    }
}

bool inputs_files_merge(const char *recording_dir, cJSON *bundle, GError **err)
{
    g_autoptr(GPtrArray) paths = inputs_files(recording_dir);

    LIST_EACH (const char, path, paths) {
        g_autoptr(cJSON) file = json_read_object(path, err);
        if (!file)
            return false;
        add_missing(bundle, json_get(file, "bundle"));
    }
    return true;
}
