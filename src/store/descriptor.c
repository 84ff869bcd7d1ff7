#include "store/descriptor.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/notice.h"

const StructType descriptor_type = STRUCT_TYPE(
    Descriptor, {FIELD(Descriptor, uid), .key = "data_uid"},
    {FIELD(Descriptor, alias), .key = "data_alias"}, {FIELD(Descriptor, uoa), .key = "data_uoa"},
    {FIELD(Descriptor, title), .key = "data_name"}, {FIELD(Descriptor, dict)},
    {FIELD_EXTRA(Descriptor, extra)});

cJSON *read_optional_json(const char *path)
{
    g_autoptr(GError) damage = NULL;
    cJSON *content = json_read_object(path, &damage);

    if (damage && strstr(damage->message, "not UTF-8"))
        warn("%s", damage->message);
    return content;
}

Descriptor *descriptor_of(const char *dir)
{
    g_autofree char *path = fs_join(dir, DESCRIPTOR_FILE);
    g_autoptr(cJSON) stored = read_optional_json(path);

    return descriptor_read(stored);
}

bool descriptor_ensure(const char *dir, const char *name, const char *uid, GError **err)
{
    g_autofree char *path = fs_join(dir, DESCRIPTOR_FILE);

    if (fs_exists(path))
        return true;

    g_autoptr(Descriptor) fresh = descriptor_new();
    *fresh = (Descriptor){.uid = uid ? g_strdup(uid) : uid_random(),
                          .alias = g_strdup(name),
                          .uoa = g_strdup(name),
                          .title = g_strdup(name),
                          .dict = cJSON_CreateObject()};

    g_autoptr(cJSON) json = descriptor_json(fresh);
    return fs_make_lasting_dirs(dir, err) && json_write_file(path, json, JSON_SORTED, err);
}

bool descriptor_rename(const char *dir, const char *name, bool new_uid, GError **err)
{
    g_autofree char *path = fs_join(dir, DESCRIPTOR_FILE), *uid = new_uid ? uid_random() : NULL;

    if (!fs_exists(path))
        return true;

    g_autoptr(cJSON) before = json_read_object(path, err), after = json_copy(before),
                     changes = descriptor_json(
                         &(Descriptor){.uid = uid, .alias = (char *)name, .uoa = (char *)name});
    if (!before)
        return fail_in(err, "the archive's .ckr.json is damaged: ");
    json_merge(after, changes);
    JSON_EACH (needed, json_at(before, "dict", "repo_deps", NULL))
        notice("The archive asks for repo:%s, which was not fetched.",
               json_text_or(needed, "repo_uoa", "?"));
    return json_equal(before, after) || json_write_file(path, after, JSON_SORTED, err);
}
