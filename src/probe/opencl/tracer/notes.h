/* Writes the fields of the call that has just returned. A null array or text is left out. */
#ifndef CKX_CLTRACE_NOTES_H
#define CKX_CLTRACE_NOTES_H

#include "probe/opencl/tracer/stream.h"

#pragma GCC visibility push(hidden)

ALWAYS_INLINE void note_number(Stream *stream, FieldId field, uint64_t value)
{
    if (stream_reserve(stream, 1 + VARINT_LIMIT)) {
        uint8_t *at = stream->at;
        *at = (uint8_t)field;
        stream->at = put_varint(at + 1, value);
    }
}

void note_bytes(Stream *stream, FieldId field, const void *bytes, size_t size);
void note_text(Stream *stream, FieldId field, const char *text);
void note_sizes(Stream *stream, FieldId field, const size_t *sizes, cl_uint count);
void note_handles(Stream *stream, FieldId field, const void *handles, cl_uint count);
void note_source(Stream *stream, cl_uint count, const char **strings, const size_t *lengths);
void note_kernel_name(Stream *stream, cl_kernel kernel, cl_int status);

/* Leaves a place for device times that come later. It lies in the stream's current block. */
CltraceTimes *note_times_to_come(Stream *stream);

uint64_t region_volume(const size_t region[3]);
uint64_t image_pixel_bytes(cl_mem image);
uint64_t memory_object_bytes(cl_mem object);

#pragma GCC visibility pop

#endif
