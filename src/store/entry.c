#include "store/entry.h"

#include "base/file_kinds.h"
#include "base/fs.h"
#include "base/json_parse.h"
#include "base/json_skim.h"
#include "base/notice.h"
#include "base/text.h"
#include "store/descriptor.h"

#define MAX_INHERITANCE 16

static const StructType control_type =
    STRUCT_TYPE(EntryControl, {FIELD(EntryControl, engine)}, {FIELD(EntryControl, iso_datetime)},
                {FIELD(EntryControl, version)}, {FIELD_EXTRA(EntryControl, extra)});

const StructType entry_info_type =
    STRUCT_TYPE(EntryInfo, {FIELD_STRUCT(EntryInfo, control, control_type)},
                {FIELD(EntryInfo, backup_data_uid)}, {FIELD(EntryInfo, backup_module_uid)},
                {FIELD(EntryInfo, backup_module_uoa)}, {FIELD(EntryInfo, data_name)},
                {FIELD_EXTRA(EntryInfo, extra)});

/* The entry's own description, and the entry beneath it, if any. */
static cJSON *read_own(const Entry *entry, Entry **base, GError **err)
{
    g_autofree char *path = entry_meta_path(entry);
    g_autoptr(cJSON) meta = json_read_object(path, err);
    const char *name = json_text(meta, "_base_entry");

    *base = text_is_empty(name) ? NULL : store_find_in(entry->store, entry->module, name, err);
    if (*base || text_is_empty(name))
        return g_steal_pointer(&meta);
    g_prefix_error(err, "%s: _base_entry: ", path);
    return NULL;
}

bool entry_find_base(const Entry *entry, Entry **base, GError **err)
{
    g_autoptr(cJSON) meta = read_own(entry, base, err);
    return meta != NULL;
}

static cJSON *read_with_base(const Entry *entry, int depth, GError **err)
{
    g_autoptr(Entry) base = NULL;
    g_autoptr(cJSON) meta = read_own(entry, &base, err);

    if (!base)
        return g_steal_pointer(&meta);
    if (depth == MAX_INHERITANCE) {
        g_autofree char *path = entry_meta_path(entry);
        error_set(err, CKX_FAILED, "%s: _base_entry leads in a circle", path);
        return NULL;
    }

    cJSON *merged = read_with_base(base, depth + 1, err);
    if (merged)
        json_merge(merged, meta);
    return merged;
}

const cJSON *entry_meta(Entry *entry, GError **err)
{
    if (!entry->meta)
        entry->meta = read_with_base(entry, 0, err);
    return entry->meta;
}

cJSON *entry_read_extra(const Entry *entry, const char *file)
{
    g_autofree char *path = fs_join(entry->path, ".cm", file);
    cJSON *extra = read_optional_json(path);
    return extra ? extra : cJSON_CreateObject();
}

void entry_identify(Entry *entry, cJSON *into)
{
    g_autofree char *module_uid = NULL;

    store_module(entry->store, entry->module, NULL, &module_uid, NULL);
    json_set_text(into, "repo_uoa", entry->repo->name);
    json_set_text(into, "repo_uid", entry->repo->uid);
    json_set_text(into, "module_uoa", entry->module);
    json_set_text(into, "module_uid", module_uid ? module_uid : "");
    json_set_text(into, "data_uoa", entry->name);
    json_set_text(into, "data_uid", entry_uid(entry));
    json_set_text(into, "path", entry->path);
}

bool meta_has_tags(const cJSON *meta, const char *const *tags)
{
    const cJSON *present = json_get(meta, "tags");
    g_auto(GStrv) spelled = cJSON_IsString(present) ? json_words(present) : NULL;

    for (; tags && *tags; tags++) {
        if (spelled ? !g_strv_contains(AS_WORDS(spelled), *tags) : !json_has_text(present, *tags))
            return false;
    }
    return true;
}

void meta_add_tags(cJSON *meta, const char *const *added)
{
    if (!added || !*added)
        return;

    g_auto(GStrv) present = json_words(json_get(meta, "tags"));
    cJSON *tags = json_set(meta, "tags", json_from_words(AS_WORDS(present)));

    for (; *added; added++)
        json_push_unique(tags, *added);
}

/* False if only entry_meta can tell. */
static bool skim_tags(Entry *entry, const char *const *tags, bool loads, bool *has_them)
{
    g_autofree char *path = g_strconcat(entry->path, "/" DESCRIPTION_FILE, NULL);
    size_t length;
    g_autofree char *text = fs_read(path, JSON_MAX_BYTES, &length, NULL);
    g_autoptr(cJSON) part =
        text ? json_skim(text, length, WORDS("tags", "_base_entry"), path) : NULL;

    if (!part || json_get(part, "_base_entry"))
        return false;
    *has_them = meta_has_tags(part, tags);
    return !*has_them || !loads || (entry->meta = json_parse(text, length, path, NULL));
}

bool entry_has_tags(Entry *entry, const char *const *tags, bool loads, GError **err)
{
    bool has_them;

    if (*tags && !entry->meta && skim_tags(entry, tags, loads, &has_them))
        return has_them;
    return entry_meta(entry, err) && meta_has_tags(entry->meta, tags);
}

bool meta_may_have_plan(const cJSON *meta)
{
    return json_get(meta, "plan") || json_get(meta, "_base_entry");
}

/* In source_files, dataset_files, run_input_files and the like. */
bool description_lists_file(const cJSON *node, const char *relative)
{
    JSON_EACH (member, node) {
        g_auto(GStrv) names = member->string && g_str_has_suffix(member->string, "_files")
                                  ? json_words(member)
                                  : NULL;
        if (names ? g_strv_contains(AS_WORDS(names), relative)
                  : description_lists_file(member, relative))
            return true;
    }
    return false;
}

bool entry_file_is_private(const char *entry_dir, const char *relative)
{
    if (text_after(relative, ".cm/"))
        return false;

    g_autofree char *path = fs_join(entry_dir, relative);
    if (!file_is_private(relative, path))
        return false;

    g_autofree char *meta_path = entry_meta_path(&(Entry){.path = (char *)entry_dir});
    g_autoptr(cJSON) meta = json_read_object(meta_path, NULL);
    return !description_lists_file(meta, relative);
}

bool entry_check_trust(const Entry *entry, bool consent, GError **err)
{
    if (consent || repo_is_trusted(entry->repo))
        return true;

    g_autofree char *cid = entry_cid(entry);
    g_autofree char *warning = g_strdup_printf(
        "%s comes from an imported repo, and this would run its code (see %s)", cid, entry->path);
    g_autofree char *question =
        g_strdup_printf("%s.\nTrust repo:%s from now on?", warning, entry->repo->name);
    if (can_ask() && ask_yes(question))
        return repo_trust(entry->repo, err);
    return fail(err, "%s; add --trust to go ahead", warning);
}
