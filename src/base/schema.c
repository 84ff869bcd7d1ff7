#include "base/schema.h"

#include <math.h>
#include <string.h>

#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"

static bool all_scalars(const cJSON *node, bool variable_names)
{
    JSON_EACH (item, node) {
        if (cJSON_IsArray(item) || cJSON_IsObject(item) || cJSON_IsNull(item))
            return false;
        if (variable_names && !is_variable_name(item->string))
            return false;
    }
    return true;
}

static bool is_flag(const cJSON *node)
{
    const char *text = cJSON_IsString(node) ? node->valuestring : "?";
    return cJSON_IsBool(node) || !*text || !g_ascii_strcasecmp(text, "yes") ||
           !g_ascii_strcasecmp(text, "no");
}

bool shape_check(const cJSON *node, Shape shape, const char *place, GError **err)
{
    const struct {
        Shape shape;
        bool holds;
        const char *name;
    } kinds[] = {
        {IS_TEXT, cJSON_IsString(node), "a string"},
        {IS_NUMBER, isfinite(json_value(node)), "a number"},
        {IS_FLAG, is_flag(node), "\"yes\" or \"no\""},
        {IS_LIST, cJSON_IsArray(node), "a list, [...]"},
        {IS_OBJECT, cJSON_IsObject(node), "an object, {...}"},
        {IS_WORDS, cJSON_IsString(node) || (cJSON_IsArray(node) && all_scalars(node, false)),
         "a list of strings"},
        {IS_VARIABLES, cJSON_IsObject(node) && all_scalars(node, true),
         "an object of variables, {\"NAME\": \"value\"}"},
    };
    g_autoptr(GString) expected = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!(shape & kinds[i].shape))
            continue;
        if (kinds[i].holds)
            return true;
        g_string_append_printf(expected, "%s%s", expected->len ? " or " : "", kinds[i].name);
    }
    return fail(err, "%s must be %s", place, expected->str);
}

/* Equal but for letter case, separators, spaces or a final s. */
static bool nearly_equal(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "_- ");
        b += strspn(b, "_- ");
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return (!*a || text_equal(a, "s")) && (!*b || text_equal(b, "s"));
    }
}

static bool check_unknown(const cJSON *member, const SchemaRow *rows, bool closed,
                          const char *place, GError **err)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    for (const SchemaRow *row = rows; row->key; row++) {
        if (!closed && nearly_equal(member->string, row->key))
            warn("%s: \"%s\" is ignored (did you mean \"%s\"?)", place, member->string, row->key);
        g_strv_builder_add(builder, row->key);
    }

    g_auto(GStrv) keys = g_strv_builder_end(builder);
    g_autofree char *suggestion =
        closed ? text_suggestion(member->string, "", AS_WORDS(keys)) : NULL;
    return !closed || fail(err, "%s: unknown key \"%s\"%s", place, member->string, suggestion);
}

bool schema_check(const cJSON *object, const SchemaRow *rows, bool closed, const char *place,
                  GError **err)
{
    if (!shape_check(object, IS_OBJECT, place, err))
        return false;
    JSON_EACH (member, object) {
        const SchemaRow *row = rows;
        while (row->key && !text_equal(row->key, member->string))
            row++;

        g_autofree char *inner = g_strdup_printf("%s: \"%s\"", place, member->string);
        if (row->key ? !shape_check(member, row->shape, inner, err)
                     : !check_unknown(member, rows, closed, place, err))
            return false;
    }
    return true;
}
