#include "base/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

cJSON *json_first(const cJSON *parent)
{
    return parent ? parent->child : NULL;
}

int json_length(const cJSON *parent)
{
    return cJSON_GetArraySize(parent);
}

int json_depth(const cJSON *node)
{
    int inner = 0;

    JSON_EACH (member, node) {
        int depth = json_depth(member);
        inner = MAX(inner, depth);
    }
    return inner + (cJSON_IsArray(node) || cJSON_IsObject(node));
}

/* Reading a journal is mostly this, and most keys differ in their first letter. */
cJSON *json_get(const cJSON *object, const char *key)
{
    JSON_EACH (member, key && cJSON_IsObject(object) ? object : NULL) {
        if (member->string && *member->string == *key && !strcmp(member->string, key))
            return member;
    }
    return NULL;
}

cJSON *json_get_last(const cJSON *object, const char *key)
{
    cJSON *found = NULL;

    JSON_EACH (member, cJSON_IsObject(object) ? object : NULL) {
        if (strcmp(member->string, key) == 0)
            found = member;
    }
    return found;
}

cJSON *json_at(const cJSON *object, ...)
{
    cJSON *node = (cJSON *)object;
    va_list keys;

    va_start(keys, object);
    for (const char *key; (key = va_arg(keys, const char *));)
        node = json_get(node, key);
    va_end(keys);
    return node;
}

const char *json_text(const cJSON *object, const char *key)
{
    return json_text_or(object, key, NULL);
}

const char *json_text_or(const cJSON *object, const char *key, const char *fallback)
{
    const cJSON *node = json_get(object, key);
    return node && cJSON_IsString(node) ? node->valuestring : fallback;
}

double json_value(const cJSON *node)
{
    if (!node)
        return NAN;
    if (cJSON_IsRaw(node))
        return g_ascii_strtod(node->valuestring, NULL);
    return cJSON_IsNumber(node) ? node->valuedouble : NAN;
}

double json_number(const cJSON *object, const char *key)
{
    return json_value(json_get(object, key));
}

int json_int(const cJSON *object, const char *key, int fallback)
{
    double value = json_number(object, key);
    return value >= G_MININT && value <= G_MAXINT ? (int)value : fallback;
}

int json_compare_sort_keys(const void *left, const void *right)
{
    int a = json_int(*(cJSON *const *)left, "sort", 0),
        b = json_int(*(cJSON *const *)right, "sort", 0);
    return (a > b) - (a < b);
}

bool json_yes(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(json_get(object, key)) ||
           g_ascii_strcasecmp(json_text_or(object, key, ""), "yes") == 0;
}

char *json_scalar_text(const cJSON *node)
{
    if (!node)
        return NULL;
    if (cJSON_IsString(node))
        return g_strdup(node->valuestring);
    if (cJSON_IsBool(node))
        return g_strdup(cJSON_IsTrue(node) ? "yes" : "no");
    if (!cJSON_IsNumber(node) && !cJSON_IsRaw(node))
        return NULL;

    GString *text = g_string_new(node->valuestring);
    if (!node->valuestring)
        json_print_number(text, node->valuedouble);
    return g_string_free(text, false);
}

bool json_has_text(const cJSON *list, const char *text)
{
    JSON_EACH (item, list) {
        if (cJSON_IsString(item) && text_equal(item->valuestring, text))
            return true;
    }
    return false;
}

GStrv json_words(const cJSON *node)
{
    if (node && cJSON_IsString(node))
        return text_split(node->valuestring, ",");

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    JSON_EACH (item, node) {
        g_autofree char *word = json_scalar_text(item);
        if (word)
            g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

char *json_join(const cJSON *node, const char *separator)
{
    g_auto(GStrv) words = json_words(node);
    return g_strjoinv(separator, words);
}

cJSON *json_set_new(cJSON *object, const char *key, cJSON *value)
{
    cJSON_AddItemToObject(object, key, value);
    return value;
}

cJSON *json_set(cJSON *object, const char *key, cJSON *value)
{
    if (!json_get(object, key))
        return json_set_new(object, key, value);
    /* The key may belong to the member that is about to be freed. */
    g_autofree char *name = g_strdup(key);
    cJSON_ReplaceItemInObjectCaseSensitive(object, name, value);
    return value;
}

void json_set_text(cJSON *object, const char *key, const char *text)
{
    if (text)
        json_set(object, key, cJSON_CreateString(text));
}

void json_set_format(cJSON *object, const char *key, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_set_text(object, key, text);
}

void json_set_number(cJSON *object, const char *key, double value)
{
    json_set(object, key, isfinite(value) ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

void json_set_bool(cJSON *object, const char *key, bool value)
{
    json_set(object, key, cJSON_CreateBool(value));
}

void json_set_copy(cJSON *object, const char *key, const cJSON *value)
{
    if (value)
        json_set(object, key, json_copy(value));
}

void json_remove(cJSON *object, const char *key)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
}

cJSON *json_object_in(cJSON *object, const char *key)
{
    cJSON *member = json_get(object, key);
    return cJSON_IsObject(member) ? member : json_set(object, key, cJSON_CreateObject());
}

cJSON *json_list_in(cJSON *object, const char *key)
{
    cJSON *member = json_get(object, key);
    return cJSON_IsArray(member) ? member : json_set(object, key, cJSON_CreateArray());
}

cJSON *json_push(cJSON *list, cJSON *value)
{
    cJSON_AddItemToArray(list, value);
    return value;
}

cJSON *json_push_object(cJSON *list)
{
    return json_push(list, cJSON_CreateObject());
}

void json_push_text(cJSON *list, const char *text)
{
    json_push(list, cJSON_CreateString(text));
}

void json_push_format(cJSON *list, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_push_text(list, text);
}

void json_push_unique(cJSON *list, const char *text)
{
    if (!json_has_text(list, text))
        json_push_text(list, text);
}

cJSON *json_from_words(const char *const *words)
{
    cJSON *list = cJSON_CreateArray();

    for (; words && *words; words++)
        json_push_text(list, *words);
    return list;
}

cJSON *json_copy(const cJSON *node)
{
    return cJSON_Duplicate(node, true);
}

void json_merge(cJSON *into, const cJSON *from)
{
    if (!cJSON_IsObject(from))
        return;
    JSON_EACH (member, from) {
        cJSON *present = json_get(into, member->string);
        if (cJSON_IsObject(present) && cJSON_IsObject(member))
            json_merge(present, member);
        else
            json_set_copy(into, member->string, member);
    }
}

static void print_integer(GString *out, gint64 value)
{
    char digits[24], *p = digits + sizeof digits;
    guint64 rest = value < 0 ? -(guint64)value : (guint64)value;

    do
        *--p = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--p = '-';
    g_string_append_len(out, p, digits + sizeof digits - p);
}

/* Most numbers here are times in whole nanoseconds, and printf would dominate a short run. */
static bool print_nanoseconds(GString *out, double value)
{
    double scaled = nearbyint(value * 1e9);

    if (value < 1e-4 || value >= 1e6 || scaled / 1e9 != value)
        return false;

    gint64 whole = (gint64)scaled / 1000000000, fraction = (gint64)scaled % 1000000000;
    print_integer(out, whole);
    g_string_append_c(out, '.');
    for (gint64 place = 100000000; fraction; place /= 10) {
        g_string_append_c(out, (char)('0' + fraction / place));
        fraction %= place;
    }
    return true;
}

void json_print_number(GString *out, double value)
{
    char text[32];

    if (!isfinite(value)) {
        g_string_append(out, "null");
    } else if (value == floor(value) && fabs(value) <= 0x1p53) {
        print_integer(out, (gint64)value);
    } else if (!print_nanoseconds(out, value)) {
        for (int digits = 15; digits <= 17; digits++) {
            snprintf(text, sizeof text, "%.*g", digits, value);
            if (strtod(text, NULL) == value)
                break;
        }
        g_string_append(out, text);
    }
}
