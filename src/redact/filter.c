#include "redact/filter.h"

#include <string.h>

#include "base/json_print.h"

static bool applies(const TextFilter *filter, Text text)
{
    return filter->changes_users_files || !role_is_users(text.role);
}

void filters_learn(TextFilter *const *filters, Text text)
{
    for (; *filters; filters++) {
        if ((*filters)->learn && applies(*filters, text))
            (*filters)->learn(*filters, text);
    }
}

/* As {"KEY": VALUE}, since what a value means may depend on its key. */
static void learn_under(TextFilter *const *filters, FileRole role, const char *key,
                        const cJSON *value)
{
    g_autoptr(cJSON) holder = cJSON_CreateObject();

    cJSON_AddItemReferenceToObject(holder, key, (cJSON *)value);

    g_autofree char *text = json_print(holder, JSON_COMPACT);
    filters_learn(filters, (Text){role, text, strlen(text)});
}

/* Item by item, since the whole may take hundreds of megabytes. */
void filters_learn_json(TextFilter *const *filters, FileRole role, const cJSON *document)
{
    JSON_EACH (member, document) {
        if (!cJSON_IsArray(member))
            learn_under(filters, role, member->string, member);
        JSON_EACH (item, cJSON_IsArray(member) ? member : NULL)
            learn_under(filters, role, member->string, item);
    }
}

GString *filters_apply(TextFilter *const *filters, Text text)
{
    GString *latest = NULL;

    for (; *filters; filters++) {
        GString *changed = applies(*filters, text) ? (*filters)->apply(*filters, text) : NULL;
        if (!changed)
            continue;
        if (latest)
            g_string_free(latest, true);
        latest = changed;
        text = (Text){text.role, changed->str, changed->len};
    }
    return latest;
}
