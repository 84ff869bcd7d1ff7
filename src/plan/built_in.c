#include "plan/built_in.h"

const char *setting_of_variable(const cJSON *settings, const char *name)
{
    g_autofree char *key = g_strconcat("env.", name, NULL);
    return json_text(settings, key);
}
