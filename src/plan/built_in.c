#include "plan/built_in.h"

static const StructType settings_type = STRUCT_TYPE(
    BuiltInSettings, {FIELD_BORROWED(BuiltInSettings, cmd)},
    {FIELD_BORROWED(BuiltInSettings, args)}, {FIELD_BORROWED(BuiltInSettings, build)},
    {FIELD_BORROWED(BuiltInSettings, prepare)}, {FIELD_BORROWED(BuiltInSettings, rev)},
    {FIELD_BORROWED(BuiltInSettings, cmd_key)}, {FIELD_BORROWED(BuiltInSettings, flags)},
    {FIELD_BORROWED(BuiltInSettings, lflags)}, {FIELD_BORROWED(BuiltInSettings, device)},
    {FIELD_BORROWED(BuiltInSettings, dataset_uoa)},
    {FIELD_BORROWED(BuiltInSettings, dataset_file)});

BuiltInSettings built_in_settings(const cJSON *settings)
{
    BuiltInSettings found = {0};

    struct_read_into(&settings_type, settings, &found);
    return found;
}

const char *setting_of_variable(const cJSON *settings, const char *name)
{
    g_autofree char *key = g_strconcat("env.", name, NULL);
    return json_text(settings, key);
}
