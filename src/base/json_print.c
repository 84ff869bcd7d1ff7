#include "base/json_print.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/fs_draft.h"

/* Returns the next character. Bytes that are not UTF-8 are replaced, so the output is valid. */
static const char *print_non_ascii(GString *out, const char *p)
{
    const unsigned char *bytes = (const unsigned char *)p;

    if (bytes[0] == 0xc0 && bytes[1] == 0x80) {
        g_string_append(out, "\\u0000");
        return p + 2;
    }
    if (bytes[0] == 0xed && (bytes[1] & 0xe0) == 0xa0 && (bytes[2] & 0xc0) == 0x80) {
        g_string_append_printf(out, "\\u%04x", 0xd000 | (bytes[1] & 0x3f) << 6 | (bytes[2] & 0x3f));
        return p + 3;
    }
    /* The second block of control characters, which terminals obey too. */
    if (bytes[0] == 0xc2 && (bytes[1] & 0xe0) == 0x80) {
        g_string_append_printf(out, "\\u%04x", bytes[1]);
        return p + 2;
    }
    if (g_utf8_get_char_validated(p, -1) >= (gunichar)-2) {
        g_string_append(out, "\\ufffd");
        return p + 1;
    }
    g_string_append_len(out, p, g_utf8_next_char(p) - p);
    return g_utf8_next_char(p);
}

void json_print_text(GString *out, const char *text)
{
    if (!text) {
        g_string_append(out, "null");
        return;
    }
    g_string_append_c(out, '"');
    for (const char *p = text; *p;) {
        unsigned char c = *p;
        if (c >= 0x80) {
            p = print_non_ascii(out, p);
            continue;
        }
        if (c == '"' || c == '\\')
            g_string_append_c(out, '\\');
        if (c == '\n' || c == '\t')
            g_string_append(out, c == '\n' ? "\\n" : "\\t");
        else if (c < 0x20 || c == 0x7f)
            g_string_append_printf(out, "\\u%04x", c);
        else
            g_string_append_c(out, *p);
        p++;
    }
    g_string_append_c(out, '"');
}

static void print_break(GString *out, JsonStyle style, int depth)
{
    if (!(style & JSON_INDENT))
        return;
    g_string_append_c(out, '\n');
    for (int i = 0; i < 2 * depth; i++)
        g_string_append_c(out, ' ');
}

static int by_key(const void *a, const void *b)
{
    return strcmp((*(cJSON *const *)a)->string, (*(cJSON *const *)b)->string);
}

static void print_node(GString *out, const cJSON *node, JsonStyle style, int depth);

static void print_member(GString *out, const cJSON *member, bool named, JsonStyle style, int depth)
{
    print_break(out, style, depth);
    if (named) {
        json_print_text(out, member->string);
        g_string_append(out, style & JSON_INDENT ? ": " : ":");
    }
    print_node(out, member, style, depth);
    g_string_append_c(out, ',');
}

static void print_container(GString *out, const cJSON *node, JsonStyle style, int depth)
{
    bool object = cJSON_IsObject(node);

    g_string_append_c(out, object ? '{' : '[');
    if (object && style & JSON_SORTED) {
        g_autoptr(GPtrArray) members = g_ptr_array_new();
        JSON_EACH (member, node)
            g_ptr_array_add(members, member);
        g_ptr_array_sort(members, by_key);
        for (guint i = 0; i < members->len; i++)
            print_member(out, members->pdata[i], true, style, depth + 1);
    } else {
        JSON_EACH (member, node)
            print_member(out, member, object, style, depth + 1);
    }
    if (node->child) {
        g_string_truncate(out, out->len - 1);
        print_break(out, style, depth);
    }
    g_string_append_c(out, object ? '}' : ']');
}

static void print_node(GString *out, const cJSON *node, JsonStyle style, int depth)
{
    if (!node || cJSON_IsNull(node))
        g_string_append(out, "null");
    else if (cJSON_IsNumber(node) && !node->valuestring)
        json_print_number(out, node->valuedouble);
    else if (cJSON_IsString(node))
        json_print_text(out, node->valuestring);
    else if (cJSON_IsRaw(node) || cJSON_IsNumber(node))
        g_string_append(out, node->valuestring);
    else if (cJSON_IsBool(node))
        g_string_append(out, cJSON_IsTrue(node) ? "true" : "false");
    else
        print_container(out, node, style, depth);
}

void json_print_to(GString *out, const cJSON *node, JsonStyle style)
{
    print_node(out, node, style, 0);
}

void json_print_nested(GString *out, const cJSON *node, int depth)
{
    print_node(out, node, JSON_INDENT, depth);
}

char *json_print(const cJSON *node, JsonStyle style)
{
    GString *out = g_string_new(NULL);
    json_print_to(out, node, style);
    return g_string_free(out, false);
}

bool json_write_file(const char *path, const cJSON *node, JsonStyle style, GError **err)
{
    g_autoptr(GString) out = g_string_new(NULL);

    json_print_to(out, node, style | JSON_INDENT);
    g_string_append_c(out, '\n');
    return fs_write(path, out->str, out->len, FS_DURABLE, err);
}

bool json_equal(const cJSON *a, const cJSON *b)
{
    g_autofree char *left = json_print(a, JSON_SORTED), *right = json_print(b, JSON_SORTED);
    return strcmp(left, right) == 0;
}
