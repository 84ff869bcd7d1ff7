#include "base/json_parse.h"

#include <math.h>
#include <string.h>

#include "base/fs.h"
#include "base/notice.h"
#include "base/text.h"

/* Starts a string that stands for a number whose spelling must be kept. Valid UTF-8 never holds
 * this byte. */
#define SPELLING_MARK '\xff'
#define EXACT_DIGITS 15
#define FEW_MEMBERS 24
#define NOT_UTF8                                                                                   \
    "the text is not UTF-8; save it as UTF-8 (`ckx check --repair` converts an entry's "           \
    "UTF-16 files)"

typedef struct {
    const char *text, *end, *origin;
    const char *copied; /* the input before this point is in `patched` */
    GString *patched;   /* NULL until something needs rewriting */
    bool had_non_finite;
    int depth, commas_and_brackets;
    char last; /* the first byte of the latest token */
} Scan;

static bool fail_at(const char *origin, const char *text, const char *at, const char *cause,
                    GError **err)
{
    const char *line_start = text;
    int line = 1, column = 1;

    for (const char *p = text; p < at; p++) {
        if (*p == '\n') {
            line++;
            line_start = p + 1;
        }
    }
    for (const char *p = line_start; p < at; p++)
        column += (*p & 0xc0) != 0x80;
    return fail(err, "%s:%d:%d: invalid JSON: %s", origin, line, column, cause);
}

static void patch(Scan *scan, const char *at, size_t length, const char *replacement)
{
    if (!scan->patched)
        scan->patched = g_string_sized_new(scan->end - scan->text + 16);
    g_string_append_len(scan->patched, scan->copied, at - scan->copied);
    g_string_append(scan->patched, replacement);
    scan->copied = at + length;
}

static int unicode_escape(const char *p, const char *end)
{
    int value = 0;

    if (end - p < 6 || p[0] != '\\' || p[1] != 'u')
        return -1;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(p[i]))
            return -1;
        value = value * 16 + g_ascii_xdigit_value(p[i]);
    }
    return value;
}

/* NUL and lone surrogates become byte sequences that the printer turns back into escapes. */
static const char *scan_unicode_escape(Scan *scan, const char *p, int code)
{
    int next = unicode_escape(p + 6, scan->end);

    if (code >= 0xd800 && code < 0xdc00 && next >= 0xdc00 && next < 0xe000)
        return p + 12;
    if (code == 0) {
        patch(scan, p, 6, TEXT_NUL);
    } else if (code >= 0xd800 && code < 0xe000) {
        char bytes[] = {'\xed', (char)(0x80 | ((code >> 6) & 0x3f)), (char)(0x80 | (code & 0x3f)),
                        0};
        patch(scan, p, 6, bytes);
    }
    return p + 6;
}

static const char *scan_string(Scan *scan, const char *start, const char **cause)
{
    const char *p = start + 1;

    while (p < scan->end) {
        unsigned char c = *p;
        if (c == '"')
            return p + 1;
        if (c >= 0x80) {
            if (g_utf8_get_char_validated(p, scan->end - p) >= (gunichar)-2) {
                *cause = NOT_UTF8;
                return p;
            }
            p = g_utf8_next_char(p);
        } else if (c == '\n' || c == 0) {
            break;
        } else if (c != '\\') {
            p++;
        } else if (p + 1 < scan->end && p[1] && strchr("\"\\/bfnrt", p[1])) {
            p += 2;
        } else {
            int code = unicode_escape(p, scan->end);
            if (code < 0) {
                *cause = "bad escape (write a backslash as \\\\)";
                return p;
            }
            p = scan_unicode_escape(scan, p, code);
        }
    }
    *cause = "this string has no closing quote";
    return start;
}

/* As a level or a variable, 3.10 is not 3.1. */
static bool has_telling_zero(const char *digits, size_t length)
{
    const char *point =
        length > 3 && digits[length - 1] == '0' ? memchr(digits, '.', length - 2) : NULL;

    if (!point || point == digits || (*digits == '0' && point != digits + 1))
        return false;
    for (const char *p = digits; p < digits + length; p++) {
        if (p != point && !g_ascii_isdigit(*p))
            return false;
    }
    return true;
}

static const char *scan_word(Scan *scan, const char *start)
{
    static const char *const non_finite[] = {"NaN", "Infinity", "nan", "inf"};
    const char *digits = start + (*start == '-'), *p = digits;
    bool integer = true;

    for (; p < scan->end && (g_ascii_isalnum(*p) || *p == '.' || *p == '+' || *p == '-'); p++)
        integer = integer && g_ascii_isdigit(*p);

    size_t length = p - digits;
    if (integer ? length > EXACT_DIGITS : has_telling_zero(digits, length)) {
        g_autofree char *marked =
            g_strdup_printf("\"%c%.*s\"", SPELLING_MARK, (int)(p - start), start);
        patch(scan, start, p - start, marked);
    }
    for (size_t i = 0; length && g_ascii_isalpha(*digits) && i < G_N_ELEMENTS(non_finite); i++) {
        if (strlen(non_finite[i]) == length && memcmp(digits, non_finite[i], length) == 0) {
            patch(scan, start, p - start, "null");
            scan->had_non_finite = true;
        }
    }
    return p;
}

static bool scan_text(Scan *scan, GError **err)
{
    const char *cause = NULL, *p = scan->text;

    while (p < scan->end && !cause) {
        char first = *p;
        bool closes = first == '}' || first == ']';
        if (g_ascii_isspace(first)) {
            p++;
            continue;
        }
        if ((first == ',' || closes) && ++scan->commas_and_brackets > JSON_MAX_VALUES)
            cause = "more than the limit of " G_STRINGIFY(JSON_MAX_VALUES) " values";
        else if (first == '"')
            p = scan_string(scan, p, &cause);
        else if (first == '-' || g_ascii_isalnum(first))
            p = scan_word(scan, p);
        else if ((first == '{' || first == '[') && ++scan->depth > JSON_MAX_DEPTH)
            cause = "nested more than " G_STRINGIFY(JSON_MAX_DEPTH) " deep";
        else if (closes && scan->last == ',')
            cause = "a comma before the closing bracket";
        else if (first == '/' || first == '#')
            cause = "JSON has no comments";
        else if (first == '\'' || first == '\xe2')
            cause = "strings need straight double quotes";
        else if (first == 0 ||
                 (first & 0x80 && g_utf8_get_char_validated(p, scan->end - p) >= (gunichar)-2))
            cause = NOT_UTF8;
        else if (first & 0x80)
            cause = "unexpected character outside a string";
        else
            p++;
        scan->depth -= closes;
        scan->last = first;
    }
    return !cause || fail_at(scan->origin, scan->text, p, cause, err);
}

static const char *syntax_cause(const Scan *scan, const char **stop, const char *end)
{
    const char *rest = *stop < end ? *stop + 1 : end;

    while (rest < end && g_ascii_isspace(*rest))
        rest++;
    if (!scan->last)
        return "it is empty";
    if (rest < end || scan->depth <= 0)
        return "unexpected text (is a comma, colon or quote missing?)";
    *stop = end;
    return "it ends too early (is a closing bracket missing?)";
}

static cJSON *earlier_twin(cJSON *object, cJSON *member, GHashTable *seen)
{
    if (seen) {
        cJSON *twin = g_hash_table_lookup(seen, member->string);
        g_hash_table_replace(seen, member->string, member);
        return twin;
    }
    for (cJSON *other = object->child; other != member; other = other->next) {
        if (other->string[0] == member->string[0] && strcmp(other->string, member->string) == 0)
            return other;
    }
    return NULL;
}

static void finish(cJSON *node, const char *origin)
{
    if (cJSON_IsString(node) && node->valuestring[0] == SPELLING_MARK) {
        memmove(node->valuestring, node->valuestring + 1, strlen(node->valuestring));
        node->type = strchr(node->valuestring, '.') ? cJSON_Number : cJSON_Raw;
        node->valuedouble = g_ascii_strtod(node->valuestring, NULL);
    }
    if (!node->child)
        return;

    bool object = cJSON_IsObject(node);
    g_autoptr(GHashTable) seen = NULL;
    if (object && json_length(node) > FEW_MEMBERS)
        seen = g_hash_table_new(g_str_hash, g_str_equal);
    JSON_EACH (member, node) {
        if (object && member->string[0] == SPELLING_MARK)
            memmove(member->string, member->string + 1, strlen(member->string));
        cJSON *twin = object ? earlier_twin(node, member, seen) : NULL;
        /* fio 2 pads its percentiles with one key and one number, many times over. */
        if (twin && json_value(twin) != json_value(member))
            warn("%s: \"%s\" is given twice; using the last", origin, member->string);
        if (twin)
            cJSON_Delete(cJSON_DetachItemViaPointer(node, twin));
        finish(member, origin);
    }
}

cJSON *json_parse(const char *text, size_t length, const char *origin, GError **err)
{
    size_t mark = strlen(TEXT_BYTE_ORDER_MARK);

    if (length >= mark && memcmp(text, TEXT_BYTE_ORDER_MARK, mark) == 0) {
        text += mark;
        length -= mark;
    }

    Scan scan = {.text = text, .end = text + length, .copied = text, .origin = origin};
    bool clean = scan_text(&scan, err);
    g_autoptr(GString) patched = scan.patched;
    if (!clean)
        return NULL;
    if (patched) {
        patch(&scan, scan.end, 0, "");
        text = patched->str;
        length = patched->len;
    }

    const char *stop = text, *end = text + length;
    g_autoptr(cJSON) root = cJSON_ParseWithLengthOpts(text, length, &stop, false);
    if (!root) {
        const char *cause = syntax_cause(&scan, &stop, end);
        (void)fail_at(origin, text, stop, cause, err);
        return NULL;
    }
    while (stop < end && g_ascii_isspace(*stop))
        stop++;
    if (stop < end) {
        (void)fail_at(origin, text, stop, "more text after the end of the document", err);
        return NULL;
    }
    if (scan.had_non_finite)
        warn("%s: NaN and Infinity are read as null", origin);
    finish(root, origin);
    return g_steal_pointer(&root);
}

cJSON *json_parse_prepared(const char *text, size_t length)
{
    return cJSON_ParseWithLength(text, length);
}

cJSON *json_read_file(const char *path, GError **err)
{
    size_t length;
    g_autofree char *text = fs_read(path, JSON_MAX_BYTES, &length, err);
    return text ? json_parse(text, length, path, err) : NULL;
}

cJSON *json_read_object(const char *path, GError **err)
{
    g_autoptr(cJSON) root = json_read_file(path, err);

    if (root && !cJSON_IsObject(root)) {
        error_set(err, CKX_FAILED, "%s:1: expected a JSON object, {...}", path);
        return NULL;
    }
    return g_steal_pointer(&root);
}
