#include "format/wire.h"

#include <inttypes.h>

static bool cut_off(Wire *wire)
{
    if (ferror(wire->file))
        return caffe_fail(wire->err, "read error near byte %" PRIu64, wire->position);
    return caffe_fail(wire->err, "the file is cut off at byte %" PRIu64, wire->size);
}

bool wire_damaged(Wire *wire)
{
    return caffe_fail(wire->err, "the file is damaged, or not a .caffemodel, near byte %" PRIu64,
                      wire->position);
}

bool wire_bytes(Wire *wire, void *bytes, size_t count)
{
    wire->position += count;
    return fread(bytes, 1, count, wire->file) == count || cut_off(wire);
}

bool wire_reals(Wire *wire, size_t width, float *values, size_t count)
{
    wire->position += (uint64_t)width * count;
    return file_read_reals(wire->file, width, values, count) || cut_off(wire);
}

bool wire_seek(Wire *wire, uint64_t position)
{
    char skipped[256];

    if (position > wire->size)
        return cut_off(wire);
    /* A short step stays in stdio's buffer, where a seek would be a system call. */
    if (position >= wire->position && position - wire->position <= sizeof skipped)
        return wire_bytes(wire, skipped, (size_t)(position - wire->position));
    wire->position = position;
    return fseeko(wire->file, (off_t)position, SEEK_SET) == 0 || cut_off(wire);
}

bool wire_varint(Wire *wire, uint64_t end, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 64 && wire->position < end; shift += 7) {
        int byte = getc(wire->file);
        if (byte == EOF)
            return cut_off(wire);
        wire->position++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return wire->position == wire->size ? cut_off(wire) : wire_damaged(wire);
}

static bool read_length(Wire *wire, uint64_t end, WireField *field, uint64_t *length)
{
    switch (field->type) {
    case WIRE_VARINT:
        return wire_varint(wire, end, &field->value);
    case WIRE_BYTES:
        return wire_varint(wire, end, length);
    case WIRE_FIXED32:
        *length = 4;
        return true;
    case WIRE_FIXED64:
        *length = 8;
        return true;
    }
    return wire_damaged(wire);
}

bool wire_next(Wire *wire, uint64_t end, WireField *field)
{
    uint64_t key, length = 0;

    if (wire->err->status || wire->position >= end || !wire_varint(wire, end, &key))
        return false;
    *field = (WireField){.number = key >> 3, .type = (WireType)(key & 7)};
    if (!read_length(wire, end, field, &length))
        return false;

    /* A top-level field may overrun the file: its start can still say which layer was cut. */
    bool top_level = end == UINT64_MAX;
    if (!field->number || length > (top_level ? INT32_MAX : end - wire->position))
        return wire_damaged(wire);
    field->start = wire->position;
    field->end = wire->position + length;
    return true;
}
