#include "base/placeholders.h"

#include <string.h>

#include "base/shell.h"
#include "base/text.h"

static GHashTable *values;

char *placeholder_new(const char *name)
{
    return g_strconcat(PLACEHOLDER_START, name, "%", NULL);
}

static bool starts_with(const char *text, size_t length, const char *start)
{
    return length >= strlen(start) && !memcmp(text, start, strlen(start));
}

size_t placeholder_length(const char *text, size_t length)
{
    size_t first = strlen(PLACEHOLDER_START), end = first;

    if (!starts_with(text, length, PLACEHOLDER_START))
        return starts_with(text, length, PLACEHOLDER_NAMELESS) ? strlen(PLACEHOLDER_NAMELESS) : 0;
    while (end < length && (g_ascii_isalnum(text[end]) || text[end] == '_'))
        end++;
    return end > first && end < length && text[end] == '%' ? end + 1 : 0;
}

/* The name in the next placeholder, which is from *start to *end; NULL if there is none. */
static char *next_name(const char *text, const char **start, const char **end)
{
    for (*start = text; (*start = strstr(*start, PLACEHOLDER_START)); ++*start) {
        const char *name = *start + strlen(PLACEHOLDER_START);
        size_t length = strspn(name, SHELL_NAME_LETTERS);
        if (length && name[length] == '%') {
            *end = name + length + 1;
            return g_strndup(name, length);
        }
    }
    return NULL;
}

void placeholders_list(const char *text, cJSON *names)
{
    const char *start;

    for (char *name; text && (name = next_name(text, &start, &text)); g_free(name))
        json_set_bool(names, name, true);
}

void placeholders_list_json(const cJSON *node, cJSON *names)
{
    placeholders_list(cJSON_GetStringValue(node), names);
    JSON_EACH (member, node)
        placeholders_list_json(member, names);
}

void placeholder_set(const char *name, const char *value)
{
    if (!values)
        values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(values, g_strdup(name), g_strdup(value));
}

const char *placeholder_value(const char *name)
{
    const char *value = values ? g_hash_table_lookup(values, name) : NULL;

    /* A CI job that is denied a secret gets it empty. */
    return value ? value : text_is_empty(g_getenv(name)) ? NULL : g_getenv(name);
}

bool placeholders_check(const cJSON *names, GError **err)
{
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();

    JSON_EACH (name, names) {
        if (!placeholder_value(name->string))
            g_ptr_array_add(lacking, name->string);
    }

    g_autofree char *list = texts_briefly(lacking);
    bool one = lacking->len == 1;
    return !*list || fail_usage(err,
                                "this needs the secret%s %s, which ckx does not store; set %s in "
                                "the environment, or give --env.%s=VALUE",
                                one ? "" : "s", list, one ? "that variable" : "those variables",
                                one ? list : "NAME");
}

char *placeholders_fill(const char *text, bool is_shell)
{
    GString *out = g_string_new(NULL);
    const char *start, *end;

    for (char *name; (name = next_name(text, &start, &end)); g_free(name), text = end) {
        const char *value = placeholder_value(name);
        g_string_append_len(out, text, (value ? start : end) - text);
        if (value && is_shell)
            shell_append_text(out, value);
        else if (value)
            g_string_append(out, value);
    }
    return g_string_free(g_string_append(out, text), false);
}
