#include "probe/opencl/trace/texts.h"

#include <string.h>

#include "probe/opencl/tracer/format.h"

typedef struct {
    const char *bytes;
    size_t length;
    TextEditor *edit;
    void *data;
    GString *types; /* a letter for each field */
    GString *out;
    size_t unread; /* bytes are in one stream at most, unless the file is damaged */
} Editing;

/* A stream's bytes in one piece, since a text may go on in the next block. */
typedef struct {
    GString *bytes;
    size_t at;
    bool changed;
} Stream;

bool is_trace_file(const char *bytes, size_t length)
{
    return length >= sizeof(CltraceHeader) && !memcmp(bytes, CLTRACE_MAGIC, strlen(CLTRACE_MAGIC));
}

static bool read_varint(Stream *stream, guint64 *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && stream->at < stream->bytes->len; shift += 7) {
        guchar byte = stream->bytes->str[stream->at++];
        *value |= (guint64)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static bool pass_field(const Editing *editing, Stream *stream, char type)
{
    guint64 count = 1, value;

    if (type == CLTRACE_TIMES) {
        stream->at += sizeof(CltraceTimes);
        return true;
    }
    if (g_ascii_isupper(type) && !read_varint(stream, &count))
        return false;
    for (; count; count--) {
        if (!read_varint(stream, &value))
            return false;
        if (type != CLTRACE_TEXT && type != CLTRACE_TEXTS && type != CLTRACE_BYTES)
            continue;

        size_t length = MIN(value, stream->bytes->len - stream->at);
        stream->changed |= editing->edit(stream->bytes->str + stream->at, length, editing->data);
        stream->at += length;
    }
    return true;
}

static void pass_calls(const Editing *editing, Stream *stream)
{
    for (guint64 call, field; read_varint(stream, &call);) {
        /* The thread; or the gap, the duration and the result. */
        for (int numbers = call == CLTRACE_THREAD ? 1 : 3; numbers; numbers--)
            read_varint(stream, &field);
        while (call != CLTRACE_THREAD && read_varint(stream, &field) && field != CLTRACE_END) {
            if (field > editing->types->len ||
                !pass_field(editing, stream, editing->types->str[field - 1]))
                return;
        }
    }
}

static bool read_block(const Editing *editing, guint64 offset, CltraceBlock *block)
{
    if (!offset || offset > editing->length - sizeof *block)
        return false;
    memcpy(block, editing->bytes + offset, sizeof *block);
    *block = (CltraceBlock){GUINT64_FROM_LE(block->stream), GUINT64_FROM_LE(block->next),
                            GUINT32_FROM_LE(block->capacity), GUINT32_FROM_LE(block->used)};
    block->used = MIN(block->used, editing->length - offset - sizeof *block);
    block->next = block->next > offset ? block->next : 0;
    return true;
}

static void write_back(Editing *editing, guint64 offset, const char *bytes, size_t length)
{
    editing->out =
        editing->out ? editing->out : g_string_new_len(editing->bytes, (gssize)editing->length);
    memcpy(editing->out->str + offset, bytes, length);
}

static void edit_stream(Editing *editing, guint64 first)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    Stream stream = {bytes, 0, false};
    CltraceBlock block;

    for (guint64 at = first;
         read_block(editing, at, &block) && sizeof block + block.used <= editing->unread;
         at = block.next) {
        g_string_append_len(bytes, editing->bytes + at + sizeof block, block.used);
        editing->unread -= sizeof block + block.used;
    }
    pass_calls(editing, &stream);
    for (guint64 at = first, done = 0;
         stream.changed && done < bytes->len && read_block(editing, at, &block);
         at = block.next, done += block.used)
        write_back(editing, at + sizeof block, bytes->str + done, block.used);
}

static void read_names(Editing *editing, const CltraceHeader *header)
{
    guint calls = GUINT16_FROM_LE(header->call_count),
          fields = GUINT16_FROM_LE(header->field_count);
    size_t at = sizeof *header;

    for (guint i = 0; i < 1 + calls + fields && at < editing->length; i++) {
        size_t length = strnlen(editing->bytes + at, editing->length - at);
        g_autofree char *program = i ? NULL : g_strndup(editing->bytes + at, length);
        if (program && editing->edit(program, length, editing->data))
            write_back(editing, at, program, length);
        if (i > calls)
            g_string_append_c(editing->types, editing->bytes[at]);
        at += length + 1;
    }
}

GString *trace_edit_texts(const char *bytes, size_t length, TextEditor *edit, void *data)
{
    g_autoptr(GString) types = g_string_new(NULL);
    Editing editing = {bytes, length, edit, data, types, NULL, length};
    CltraceHeader header;
    CltraceBlock block;

    if (!is_trace_file(bytes, length))
        return NULL;
    memcpy(&header, bytes, sizeof header);
    read_names(&editing, &header);
    for (guint64 at = GUINT32_FROM_LE(header.first_block); read_block(&editing, at, &block);
         at += sizeof block + (guint64)block.capacity) {
        if (block.stream == at)
            edit_stream(&editing, at);
    }
    return editing.out;
}
