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

void filters_learn_json(TextFilter *const *filters, FileRole role, const cJSON *document)
{
    g_autofree char *text = json_print(document, JSON_COMPACT);
    filters_learn(filters, (Text){role, text, strlen(text)});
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

cJSON *filters_apply_json(TextFilter *const *filters, const cJSON *document, GError **err)
{
    g_autofree char *text = json_print(document, JSON_COMPACT);
    g_autoptr(GString) changed = filters_apply(filters, (Text){FILE_RECORD, text, strlen(text)});

    return changed ? json_parse(changed->str, changed->len, "the filtered results", err)
                   : json_copy(document);
}
