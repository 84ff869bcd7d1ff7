#include "redact/filter.h"

#include <string.h>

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
static char *print_under(const char *key, const cJSON *value)
{
    g_autoptr(cJSON) holder = cJSON_CreateObject();

    cJSON_AddItemReferenceToObject(holder, key, (cJSON *)value);
    return json_print(holder, JSON_COMPACT);
}

static void learn_under(TextFilter *const *filters, FileRole role, const char *key,
                        const cJSON *value)
{
    g_autofree char *text = print_under(key, value);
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

/* Adds the value to a list, or under its key to an object. */
static bool add_filtered(TextFilter *const *filters, const char *key, const cJSON *value, cJSON *to,
                         GError **err)
{
    g_autofree char *text = print_under(key, value);
    g_autoptr(GString) changed = filters_apply(filters, (Text){FILE_RECORD, text, strlen(text)});
    g_autoptr(cJSON) holder =
        changed ? json_parse(changed->str, changed->len, "the filtered results", err) : NULL;

    if (!changed)
        return cJSON_IsArray(to) ? cJSON_AddItemReferenceToArray(to, (cJSON *)value)
                                 : cJSON_AddItemReferenceToObject(to, key, (cJSON *)value);

    cJSON *item = holder ? cJSON_DetachItemViaPointer(holder, json_first(holder)) : NULL;
    return item && (cJSON_IsArray(to) ? cJSON_AddItemToArray(to, item)
                                      : cJSON_AddItemToObject(to, key, item));
}

cJSON *filters_apply_json(TextFilter *const *filters, const cJSON *document, GError **err)
{
    g_autoptr(cJSON) filtered = cJSON_CreateObject();

    JSON_EACH (member, document) {
        cJSON *list = cJSON_IsArray(member) ? json_list_in(filtered, member->string) : NULL;
        if (!list && !add_filtered(filters, member->string, member, filtered, err))
            return NULL;
        JSON_EACH (item, list ? member : NULL) {
            if (!add_filtered(filters, member->string, item, list, err))
                return NULL;
        }
    }
    return g_steal_pointer(&filtered);
}
