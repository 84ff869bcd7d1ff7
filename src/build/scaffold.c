#include "build/scaffold.h"

#include "base/fs_tree.h"
#include "base/text.h"

#define SAMPLE "default:program:sample"

bool scaffold_program(const Store *store, const char *const *files, const char *dir, cJSON *meta,
                      GError **err)
{
    g_autoptr(Entry) sample = store_find_in(store, "program", SAMPLE, err);

    if (!sample || !entry_meta(sample, err))
        return false;
    json_merge(meta, sample->meta);
    json_remove(meta, "tags");

    g_autofree char *sample_source = fs_join(sample->path, "main.c");
    const char *const *only_sample = WORDS(sample_source);
    cJSON *sources = json_set(meta, "source_files", cJSON_CreateArray());
    for (files = *files ? files : only_sample; *files; files++) {
        g_autofree char *name = g_path_get_basename(*files), *copy = fs_join(dir, name);
        if (fs_exists(copy))
            return fail_usage(err, "--source: two files are named %s", name);
        if (!fs_copy_file(*files, copy, err))
            return false;
        if (g_str_has_suffix(name, ".c"))
            json_push_text(sources, name);
    }
    return json_first(sources) || fail_usage(err, "--source: none of the files is a .c file");
}
