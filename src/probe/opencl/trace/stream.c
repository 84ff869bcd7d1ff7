#include "probe/opencl/trace/stream.h"

#include <string.h>

enum { BUFFER_SIZE = 1 << 15 };

/*
 * The readers below return false both at the end of the stream, which a crash may put anywhere,
 * and on damage, which sets `error`.
 */
struct TraceStream {
    const TraceFile *file;
    uint64_t next_block;
    uint64_t offset, left; /* the part of the current block that is not yet in the buffer */
    uint8_t *buffer;
    size_t at, filled;
    GError *error;
    uint64_t clock_ns;
    uint32_t thread;
    const char *call_name;
};

TraceStream *trace_stream_new(const TraceFile *file, uint64_t first_block, uint64_t clock_offset)
{
    TraceStream *stream = g_new0(TraceStream, 1);

    stream->file = file;
    stream->next_block = first_block;
    stream->clock_ns = clock_offset;
    return stream;
}

void trace_stream_free(TraceStream *stream)
{
    g_clear_error(&stream->error);
    g_free(stream->buffer);
    g_free(stream);
}

static bool damaged(TraceStream *stream, const char *cause)
{
    uint64_t offset = stream->offset - (stream->filled - stream->at);

    return trace_file_damaged(stream->file, offset, cause, &stream->error);
}

static bool refill(TraceStream *stream)
{
    while (stream->left == 0) {
        CltraceBlock block;
        if (!stream->next_block ||
            !trace_file_block(stream->file, stream->next_block, &block, &stream->error))
            return false;
        stream->offset = stream->next_block + sizeof block;
        stream->left = block.used;
        stream->next_block = block.next;
    }
    size_t size = MIN(stream->left, BUFFER_SIZE);
    stream->buffer = g_realloc(stream->buffer, size);
    stream->at = stream->filled = 0;
    if (!trace_file_read(stream->file, stream->offset, stream->buffer, size, &stream->error))
        return false;
    stream->filled = size;
    stream->offset += size;
    stream->left -= size;
    return true;
}

static bool read_byte(TraceStream *stream, uint8_t *byte)
{
    if (stream->at == stream->filled && !refill(stream))
        return false;
    *byte = stream->buffer[stream->at++];
    return true;
}

static bool read_varint(TraceStream *stream, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte;
        if (!read_byte(stream, &byte))
            return false;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return damaged(stream, "a number is too long");
}

/* Arrays grow as their items arrive, so a false length cannot claim memory. */
static bool read_length(TraceStream *stream, uint64_t *length)
{
    return read_varint(stream, length) &&
           (*length <= (1 << 27) || damaged(stream, "a field has more than 2^27 items"));
}

static bool read_text(TraceStream *stream, bool as_hex, char **text)
{
    static const char digits[] = "0123456789abcdef";
    g_autoptr(GString) raw = g_string_new(NULL);
    uint64_t length;

    if (!read_length(stream, &length))
        return false;
    for (uint8_t byte; length > 0; length--) {
        if (!read_byte(stream, &byte))
            return false;
        if (as_hex)
            g_string_append_c(raw, digits[byte >> 4]);
        g_string_append_c(raw, as_hex ? digits[byte & 15] : (char)byte);
    }
    /* Some programs count a source's terminator in its length. */
    while (raw->len > 0 && raw->str[raw->len - 1] == '\0')
        g_string_truncate(raw, raw->len - 1);
    *text = g_utf8_make_valid(raw->str, (gssize)raw->len);
    return true;
}

static bool read_numbers(TraceStream *stream, TraceField *field)
{
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(uint64_t));
    uint64_t count, number;

    if (!read_length(stream, &count))
        return false;
    while (numbers->len < count) {
        if (!read_varint(stream, &number))
            return false;
        g_array_append_val(numbers, number);
    }
    field->count = count;
    field->numbers = (void *)g_array_free(g_steal_pointer(&numbers), false);
    return true;
}

static bool read_texts(TraceStream *stream, TraceField *field)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    uint64_t count;

    if (!read_length(stream, &count))
        return false;
    while (texts->len < count) {
        char *text;
        if (!read_text(stream, false, &text))
            return false;
        g_ptr_array_add(texts, text);
    }
    g_ptr_array_add(texts, NULL);
    field->count = count;
    field->texts = (char **)g_ptr_array_free(g_steal_pointer(&texts), false);
    return true;
}

static bool read_device_times(TraceStream *stream, TraceCall *call)
{
    uint64_t times[4] = {0};
    uint8_t byte;

    for (unsigned i = 0; i < sizeof times; i++) {
        if (!read_byte(stream, &byte))
            return false;
        times[i / 8] |= (uint64_t)byte << (i % 8 * 8);
    }
    if (!read_byte(stream, &byte))
        return false;
    call->has_device_times = byte != 0;
    call->device = (TraceDeviceTimes){times[0], times[1], times[2], times[3]};
    return true;
}

static bool read_value(TraceStream *stream, TraceField *field)
{
    switch (field->type) {
    case TRACE_NUMBER:
    case TRACE_POINTER:
        return read_varint(stream, &field->number);
    case TRACE_TEXT:
    case TRACE_BYTES:
        return read_text(stream, field->type == TRACE_BYTES, &field->text);
    case TRACE_NUMBERS:
    case TRACE_POINTERS:
        return read_numbers(stream, field);
    case TRACE_TEXTS:
        return read_texts(stream, field);
    }
    return false;
}

static bool read_field(TraceStream *stream, uint64_t number, TraceSink *sink)
{
    static const char letters[] = {
        [TRACE_NUMBER] = CLTRACE_NUMBER,   [TRACE_POINTER] = CLTRACE_POINTER,
        [TRACE_TEXT] = CLTRACE_TEXT,       [TRACE_BYTES] = CLTRACE_BYTES,
        [TRACE_NUMBERS] = CLTRACE_NUMBERS, [TRACE_POINTERS] = CLTRACE_POINTERS,
        [TRACE_TEXTS] = CLTRACE_TEXTS,
    };
    if (number > stream->file->field_names->len)
        return damaged(stream, "a field is not named in the header");

    const char *entry = stream->file->field_names->pdata[number - 1];
    if (entry[0] == CLTRACE_TIMES)
        return read_device_times(stream, &sink->call);

    const char *letter = memchr(letters, entry[0], sizeof letters);
    if (!letter)
        return damaged(stream, "a field has an unknown type");
    TraceField *field = trace_sink_add_field(sink, entry + 1, (TraceFieldType)(letter - letters));
    if (!field)
        return damaged(stream, "a call has more than 64 fields");
    if (read_value(stream, field))
        return true;
    sink->call.field_count--; /* cut off, and so still empty */
    return false;
}

static bool advance_clock(TraceStream *stream)
{
    uint64_t step, before = stream->clock_ns;

    if (!read_varint(stream, &step))
        return false;
    stream->clock_ns += step;
    /* Before the first call the clock holds only the offset, which may have wrapped. */
    if (stream->clock_ns > INT64_MAX || (stream->call_name && stream->clock_ns < before))
        return damaged(stream, "a time is out of range");
    return true;
}

static bool read_start(TraceStream *stream)
{
    uint64_t number, thread;

    for (;;) {
        if (!read_varint(stream, &number))
            return false;
        if (number != CLTRACE_THREAD)
            break;
        if (!read_varint(stream, &thread))
            return false;
        stream->thread = (uint32_t)thread;
    }
    if (number > stream->file->call_names->len)
        return damaged(stream, "a call is not named in the header");
    if (!advance_clock(stream))
        return false;
    stream->call_name = stream->file->call_names->pdata[number - 1];
    return true;
}

static void read_return(TraceStream *stream, TraceSink *sink)
{
    uint64_t zigzag, field;

    if (!advance_clock(stream) || !read_varint(stream, &zigzag))
        return;
    int32_t half = (int32_t)((uint32_t)zigzag >> 1);
    sink->call.result = zigzag & 1 ? -half - 1 : half;
    sink->call.end_ns = (int64_t)stream->clock_ns;
    sink->call.finished = true;
    while (read_varint(stream, &field) && field != CLTRACE_END)
        if (!read_field(stream, field, sink))
            return;
}

static bool is_sound(TraceStream *stream, GError **err)
{
    if (!stream->error)
        return true;
    g_propagate_error(err, g_steal_pointer(&stream->error));
    return false;
}

bool trace_stream_next(TraceStream *stream, int64_t *start_ns, GError **err)
{
    *start_ns = read_start(stream) ? (int64_t)stream->clock_ns : -1;
    return is_sound(stream, err);
}

bool trace_stream_read_call(TraceStream *stream, TraceSink *sink, GError **err)
{
    sink->call = (TraceCall){
        .name = stream->call_name,
        .program = stream->file->program,
        .process = stream->file->header.process,
        .thread = stream->thread,
        .start_ns = (int64_t)stream->clock_ns,
        .end_ns = (int64_t)stream->clock_ns,
    };
    read_return(stream, sink);
    return is_sound(stream, err);
}
