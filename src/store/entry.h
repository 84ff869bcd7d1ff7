/* What an entry's own files say: its description, its tags, and CK's record of its making. */
#pragma once

#include "base/fields.h"
#include "store/find.h"

/* The description, with that of any _base_entry beneath it. It belongs to the entry. */
const cJSON *entry_meta(Entry *entry, GError **err);
/* The entry that its own description names as _base_entry; *base is NULL if it names none. */
bool entry_find_base(const Entry *entry, Entry **base, GError **err);
/* .cm/info.json or .cm/desc.json; empty if it cannot be read. */
cJSON *entry_read_extra(const Entry *entry, const char *file);

/* CK's record of who wrote something, and when. */
typedef struct {
    char *engine, *iso_datetime;
    GStrv version;
    cJSON *extra;
} EntryControl;

/* .cm/info.json */
typedef struct {
    EntryControl *control;
    char *backup_data_uid, *backup_module_uid, *backup_module_uoa;
    char *data_name;
    cJSON *extra;
} EntryInfo;
DECLARE_STRUCT(EntryInfo, entry_info)

/* CK's repo_uoa, repo_uid, module_uoa, module_uid, data_uoa, data_uid and path. */
void entry_identify(Entry *entry, cJSON *into);
/*
 * Whether the description has all the tags; false with an error if it cannot be read. If it `loads`
 * the description of an entry that has them, the file is read just once.
 */
bool entry_has_tags(Entry *entry, const char *const *tags, bool loads, GError **err);
bool meta_has_tags(const cJSON *meta, const char *const *tags);
void meta_add_tags(cJSON *meta, const char *const *added);

/* Whether an experiment's own description has a plan, or a base that may have one. */
bool meta_may_have_plan(const cJSON *meta);

/* Whether one of its keys such as source_files has this name. */
bool description_lists_file(const cJSON *node, const char *relative);
/* Whether a file in an entry's folder is a key or the like, which its description does not list. */
bool entry_file_is_private(const char *entry_dir, const char *relative);

/* Nothing from an imported repo is run without consent: asked for, or given beforehand. */
bool entry_check_trust(const Entry *entry, bool consent, GError **err);
