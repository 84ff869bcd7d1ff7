#include "secret/secrets.h"

#include <string.h>

#include "base/fs_draft.h"
#include "base/shell.h"
#include "base/text.h"

#define LARGEST_LOG ((size_t)64 << 20)

static void *start(G_GNUC_UNUSED void *unused)
{
    Concealer *concealer = concealer_new(true);

    concealer_inherit_all(concealer);
    return concealer;
}

Concealer *secrets(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, start, NULL);
}

bool conceal_struct(const StructType *type, void *object)
{
    return conceal_members(secrets(), type, object);
}

static bool has_text(const cJSON *node, const char *text)
{
    JSON_EACH (member, node) {
        if (has_text(member, text))
            return true;
    }
    return text_equal(cJSON_GetStringValue(node), text);
}

/* A whole URL, say, of which the record lacks only the password. */
static bool completes(const cJSON *record, const char *name, const char *value)
{
    g_autoptr(Concealer) trial = concealer_new(false);
    g_autoptr(GString) concealed =
        conceal(trial, value, strlen(value), (Manner){.treatment = AS_SETTING, .variable = name});

    return concealed && has_text(record, concealed->str);
}

void secrets_take_supplied(cJSON *variables, const char *prefix, const cJSON *record)
{
    g_autoptr(cJSON) names = cJSON_CreateObject();

    placeholders_list_json(record, names);
    for (cJSON *variable = json_first(names) ? json_first(variables) : NULL, *next; variable;
         variable = next) {
        const char *name = text_after(variable->string, prefix);
        g_autofree char *value = json_scalar_text(variable);
        next = variable->next;
        if (text_is_empty(value) || !name || !is_variable_name(name) ||
            strstr(value, PLACEHOLDER_START) ||
            !(json_get(names, name) || completes(record, name, value)))
            continue;

        g_autoptr(Concealer) parts = concealer_new(false);
        concealer_inherit(parts, name, value);
        for (guint i = 0; known_at(concealer_known(parts), i); i++) {
            const Secret *part = known_at(concealer_known(parts), i);
            known_add(concealer_known(secrets()), *part);
            placeholder_set(part->name, part->value);
        }
        placeholder_set(name, value);
        g_setenv(name, value, true);
        cJSON_Delete(cJSON_DetachItemViaPointer(variables, variable));
    }
}

void secrets_expect(const char *name)
{
    KnownSecrets *known = concealer_known(secrets());
    char *value = (char *)placeholder_value(name);

    if (value)
        known_add(known, (Secret){(char *)name, value, (char *)name, false});
}

bool secrets_require(const cJSON *names, GError **err)
{
    JSON_EACH (name, names)
        secrets_expect(name->string);
    return placeholders_check(names, err);
}

cJSON *secrets_to_send(const cJSON *names)
{
    cJSON *values = cJSON_CreateObject();

    secrets();
    JSON_EACH (name, names)
        json_set_text(values, name->string, placeholder_value(name->string));
    return values;
}

void secrets_receive(const cJSON *values)
{
    secrets();
    JSON_EACH (value, cJSON_IsObject(values) ? values : NULL) {
        if (cJSON_IsString(value))
            placeholder_set(value->string, value->valuestring);
    }
    secrets_require(cJSON_IsObject(values) ? values : NULL, NULL);
}

GString *secrets_conceal_description(const char *path)
{
    size_t length;
    g_autofree char *text = fs_read(path, JSON_MAX_BYTES, &length, NULL);

    return text ? conceal_description_text(secrets(), text, length) : NULL;
}

GString *secrets_conceal_output(const char *path, size_t limit)
{
    size_t length;
    g_autofree char *text = fs_size(path) > 0 ? fs_read(path, limit, &length, NULL) : NULL;

    return text ? conceal_output(secrets(), text, length) : NULL;
}

void secrets_clean_log(const char *path)
{
    size_t length;
    g_autofree char *text =
        fs_is_file(path) && fs_size(path) > 0 ? fs_read(path, LARGEST_LOG, &length, NULL) : NULL;

    if (text && conceal_in_place(secrets(), text, length))
        fs_write(path, text, length, FS_DERIVED, NULL);
}
