#include "import/chrome/reader/parse.h"

#include <string.h>
#include <yajl/yajl_parse.h>
#include <zlib.h>

#include "base/interrupt.h"
#include "base/json.h"
#include "base/text.h"
#include "import/chrome/format.h"

#define PIECE_BYTES (256 << 10)
/* yajl holds a value whole. */
#define LONGEST_VALUE_MIB 16

/* What the latest key named, where it is no RawMember. */
enum { KEY_OTHER = RAW_MEMBERS, KEY_ARGS, KEY_EVENTS };

static const char *const keys[] = {
    [RAW_PHASE] = "ph",           [RAW_NAME] = "name",
    [RAW_CATEGORY] = "cat",       [RAW_START] = "ts",
    [RAW_DURATION] = "dur",       [RAW_PROCESS] = "pid",
    [RAW_THREAD] = "tid",         [RAW_OP_NAME] = "op_name",
    [RAW_HLO_OP] = "hlo_op",      [RAW_KERNEL_DETAILS] = "kernel_details",
    [RAW_AVERAGE] = "avg ms",     [KEY_ARGS] = "args",
    [KEY_EVENTS] = "traceEvents",
};

typedef struct {
    RawVisitor *visit;
    void *data;
    GError *error;
    yajl_handle yajl;
    RawEvent event;
    int depth, key;
    int list_depth; /* of the list of events while it is open; otherwise 0 */
    bool in_args, found_list;
    char last;                /* the last byte that is not white space */
    guint64 bytes, lines;     /* before this piece */
    guint64 bytes_in_silence; /* since yajl last found anything */
} Parser;

/* 0 in the list itself, 1 in an event and 2 in its args; negative outside the list. */
static int level_of(const Parser *parser)
{
    return parser->list_depth ? parser->depth - parser->list_depth : -1;
}

static int find_key(const unsigned char *text, size_t length, int first, int last)
{
    for (int key = first; length && key <= last; key++) {
        if (*keys[key] == (char)*text && strlen(keys[key]) == length &&
            !memcmp(keys[key], text, length))
            return key;
    }
    return KEY_OTHER;
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
    Parser *parser = data;
    int level = level_of(parser);

    parser->bytes_in_silence = 0;
    parser->key = level == 1                      ? find_key(text, length, 0, RAW_THREAD)
                  : level == 2 && parser->in_args ? find_key(text, length, RAW_OP_NAME, RAW_AVERAGE)
                  : parser->depth == 1            ? find_key(text, length, KEY_EVENTS, KEY_EVENTS)
                                                  : KEY_OTHER;
    if (level == 1 && parser->key == KEY_OTHER)
        parser->key = find_key(text, length, KEY_ARGS, KEY_ARGS);
    return true;
}

static int on_scalar(void *data, const char *text, size_t length)
{
    Parser *parser = data;
    int key = parser->key;

    parser->bytes_in_silence = 0;
    parser->key = KEY_OTHER;
    if (level_of(parser) == 0)
        return fail(&parser->error, "an event is not an object");
    if (key >= RAW_MEMBERS)
        return true;
    if (length > CHROME_LONGEST_NAME)
        return fail(&parser->error, "an event's \"%s\" is longer than %d bytes, which is the limit",
                    keys[key], CHROME_LONGEST_NAME);
    g_string_append_len(g_string_truncate(parser->event.members[key], 0), text, (gssize)length);
    return true;
}

static int on_string(void *data, const unsigned char *text, size_t length)
{
    return on_scalar(data, (const char *)text, length);
}

static int on_null(void *data)
{
    return on_scalar(data, "", 0);
}

static int on_boolean(void *data, G_GNUC_UNUSED int value)
{
    return on_null(data);
}

static bool descend(Parser *parser)
{
    parser->bytes_in_silence = 0;
    parser->key = KEY_OTHER;
    return ++parser->depth <= JSON_MAX_DEPTH ||
           fail(&parser->error, "it nests more than %d deep, which is the limit", JSON_MAX_DEPTH);
}

static int on_object(void *data)
{
    Parser *parser = data;

    for (int i = 0; level_of(parser) == 0 && i < RAW_MEMBERS; i++)
        g_string_truncate(parser->event.members[i], 0);
    if (level_of(parser) == 1)
        parser->in_args = parser->key == KEY_ARGS;
    return descend(parser);
}

static int on_list(void *data)
{
    Parser *parser = data;

    if (level_of(parser) == 0)
        return fail(&parser->error, "an event is not an object");
    if (level_of(parser) == 1)
        parser->in_args = false;
    if (!parser->depth || parser->key == KEY_EVENTS) {
        parser->list_depth = parser->depth + 1;
        parser->found_list = true;
    }
    return descend(parser);
}

static int on_end(void *data)
{
    Parser *parser = data;
    int level = level_of(parser);

    parser->bytes_in_silence = 0;
    parser->key = KEY_OTHER;
    parser->depth--;
    if (level == 0)
        parser->list_depth = 0;
    return level != 1 || parser->visit(&parser->event, parser->data, &parser->error);
}

static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                         .yajl_boolean = on_boolean,
                                         .yajl_number = on_scalar,
                                         .yajl_string = on_string,
                                         .yajl_start_map = on_object,
                                         .yajl_map_key = on_key,
                                         .yajl_end_map = on_end,
                                         .yajl_start_array = on_list,
                                         .yajl_end_array = on_end};

static void move_past(Parser *parser, const char *bytes, size_t length)
{
    const char *end = bytes + length;

    parser->bytes += length;
    for (const char *at = bytes; (at = memchr(at, '\n', end - at)); at++)
        parser->lines++;
    while (end > bytes && g_ascii_isspace(end[-1]))
        end--;
    if (end > bytes)
        parser->last = end[-1];
}

static bool fail_in_syntax(Parser *parser)
{
    unsigned char *message = yajl_get_error(parser->yajl, false, NULL, 0);
    char *cause = strstr((char *)message, ": ");

    cause = g_strstrip(cause ? cause + 2 : (char *)message);
    if (g_str_has_suffix(cause, "."))
        cause[strlen(cause) - 1] = '\0';
    error_set(&parser->error, CKX_FAILED, "it is not valid JSON: %s", cause);
    yajl_free_error(parser->yajl, message);
    return false;
}

static bool take_piece(Parser *parser, const char *bytes, size_t length)
{
    parser->bytes_in_silence += length;

    yajl_status status = yajl_parse(parser->yajl, (const unsigned char *)bytes, length);
    move_past(parser, bytes,
              status == yajl_status_ok ? length
                                       : MIN(length, yajl_get_bytes_consumed(parser->yajl)));
    if (status != yajl_status_ok)
        return !parser->error && fail_in_syntax(parser);
    if (parser->bytes_in_silence > LONGEST_VALUE_MIB << 20)
        return fail(&parser->error, "a value is longer than %d MiB, which is the limit",
                    LONGEST_VALUE_MIB);
    return interrupt_check(&parser->error);
}

static bool take_file(Parser *parser, gzFile file)
{
    g_autofree char *piece = g_malloc0(PIECE_BYTES);
    int status;

    for (int length; (length = gzread(file, piece, PIECE_BYTES)) > 0;) {
        int mark = !parser->bytes && text_after(piece, TEXT_BYTE_ORDER_MARK) ? 3 : 0;
        parser->bytes += mark;
        if (!take_piece(parser, piece + mark, length - mark))
            return false;
    }
    gzerror(file, &status);
    if (status == Z_ERRNO)
        return fail_errno(&parser->error, "cannot read it");
    return status == Z_OK || fail(&parser->error, "it is compressed, and is damaged or cut short");
}

/* A program that writes a bare list need not close it, but must have finished its last event. */
static bool finish(Parser *parser, bool *unclosed)
{
    bool between_events = parser->list_depth == 1 && parser->depth == 1 && parser->last &&
                          strchr("[},", parser->last);

    if (between_events &&
        (parser->last == ',' ? take_piece(parser, "{}]", 3) : take_piece(parser, "]", 1)))
        *unclosed = true;
    if (parser->error)
        return false;
    if (!parser->last)
        return fail(&parser->error, "it is empty");
    if (parser->depth)
        return fail(&parser->error, "it is cut short%s",
                    level_of(parser) > 0 ? ", in the middle of an event" : "");
    if (!parser->found_list)
        return fail(&parser->error, "it is no Chrome trace, since it has no list \"traceEvents\"");
    return strchr("]}", parser->last) || fail(&parser->error, "there is text after its end");
}

bool parse_trace(const char *path, RawVisitor *visit, void *data, bool *unclosed, GError **err)
{
    gzFile file = gzopen(path, "rbe");

    if (!file)
        return fail_errno(err, "cannot read it");

    Parser parser = {visit, data, .key = KEY_OTHER};
    parser.yajl = yajl_alloc(&callbacks, NULL, &parser);
    /* Few strings are kept, and those are made valid then. */
    yajl_config(parser.yajl, yajl_dont_validate_strings, 1);
    for (int i = 0; i < RAW_MEMBERS; i++)
        parser.event.members[i] = g_string_new(NULL);

    bool read = take_file(&parser, file) && finish(&parser, unclosed);
    if (!read)
        g_propagate_prefixed_error(err, parser.error,
                                   "line %" G_GUINT64_FORMAT ", byte %" G_GUINT64_FORMAT ": ",
                                   parser.lines + 1, parser.bytes);
    for (int i = 0; i < RAW_MEMBERS; i++)
        g_string_free(parser.event.members[i], true);
    yajl_free(parser.yajl);
    gzclose(file);
    return read;
}
