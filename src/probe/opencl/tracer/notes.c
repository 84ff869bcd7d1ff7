#include "probe/opencl/tracer/notes.h"

#include <stdlib.h>
#include <string.h>

static void append_number(Stream *stream, uint64_t value)
{
    if (stream_reserve(stream, VARINT_LIMIT))
        stream->at = put_varint(stream->at, value);
}

static void append_bytes(Stream *stream, const uint8_t *bytes, size_t size)
{
    while (size > 0 && stream_reserve(stream, 1)) {
        size_t piece = size < stream_room(stream) ? size : stream_room(stream);
        memcpy(stream->at, bytes, piece);
        stream->at += piece;
        bytes += piece;
        size -= piece;
    }
}

void note_bytes(Stream *stream, FieldId field, const void *bytes, size_t size)
{
    if (!bytes)
        return;
    note_number(stream, field, size);

    /* Most kernel arguments have one of these sizes, and a copy of a fixed size needs no call. */
    if (size == 4 && stream_room(stream) >= 4)
        stream->at = (uint8_t *)memcpy(stream->at, bytes, 4) + 4;
    else if (size == 8 && stream_room(stream) >= 8)
        stream->at = (uint8_t *)memcpy(stream->at, bytes, 8) + 8;
    else
        append_bytes(stream, bytes, size);
}

void note_text(Stream *stream, FieldId field, const char *text)
{
    if (text)
        note_bytes(stream, field, text, strlen(text));
}

void note_sizes(Stream *stream, FieldId field, const size_t *sizes, cl_uint count)
{
    if (!sizes)
        return;
    note_number(stream, field, count);
    for (cl_uint i = 0; i < count; i++)
        append_number(stream, sizes[i]);
}

void note_handles(Stream *stream, FieldId field, const void *handles, cl_uint count)
{
    if (!handles)
        return;
    note_number(stream, field, count);
    for (cl_uint i = 0; i < count; i++) {
        uintptr_t handle;
        memcpy(&handle, (const char *)handles + i * sizeof handle, sizeof handle);
        append_number(stream, handle);
    }
}

void note_source(Stream *stream, cl_uint count, const char **strings, const size_t *lengths)
{
    note_number(stream, FIELD_source, count);
    for (cl_uint i = 0; i < count; i++) {
        size_t length = lengths && lengths[i] ? lengths[i] : strlen(strings[i]);
        append_number(stream, length);
        append_bytes(stream, (const uint8_t *)strings[i], length);
    }
}

static void note_long_kernel_name(Stream *stream, cl_kernel kernel)
{
    size_t size = 0;
    if (UNTRACED(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) != CL_SUCCESS)
        return;

    char *name = calloc(size + 1, 1);
    if (name && !UNTRACED(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL))
        note_text(stream, FIELD_name, name);
    free(name);
}

/* Asked at each launch: a table of names would go stale when the driver reuses a handle. */
void note_kernel_name(Stream *stream, cl_kernel kernel, cl_int status)
{
    char name[256];

    if (!kernel || status == CL_INVALID_KERNEL || status == CL_INVALID_COMMAND_QUEUE)
        return;
    if (UNTRACED(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL))
        note_long_kernel_name(stream, kernel);
    else
        note_bytes(stream, FIELD_name, name, strnlen(name, sizeof name));
}

CltraceTimes *note_times_to_come(Stream *stream)
{
    if (!stream_reserve(stream, 1 + sizeof(CltraceTimes)))
        return NULL;

    uint8_t *at = stream->at;
    *at++ = FIELD_profiling;
    stream->at = at + sizeof(CltraceTimes); /* the unused part of a block is all zeros */
    return (CltraceTimes *)at;
}

uint64_t region_volume(const size_t region[3])
{
    return (uint64_t)region[0] * region[1] * region[2];
}

uint64_t image_pixel_bytes(cl_mem image)
{
    size_t size = 0;

    UNTRACED(clGetImageInfo)(image, CL_IMAGE_ELEMENT_SIZE, sizeof size, &size, NULL);
    return size;
}

uint64_t memory_object_bytes(cl_mem object)
{
    size_t size = 0;

    UNTRACED(clGetMemObjectInfo)(object, CL_MEM_SIZE, sizeof size, &size, NULL);
    return size;
}
