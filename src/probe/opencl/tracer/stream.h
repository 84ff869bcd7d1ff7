/*
 * A stream is a chain of blocks that one call at a time writes to, without locks. A thread keeps
 * one; a call made from a callback inside another call borrows a second. So each is in start order.
 */
#ifndef CKX_CLTRACE_STREAM_H
#define CKX_CLTRACE_STREAM_H

#include "probe/opencl/tracer/api.h"
#include "probe/opencl/tracer/file.h"

#pragma GCC visibility push(hidden)

enum { VARINT_LIMIT = 10 };

typedef struct Stream {
    uint8_t *at;
    size_t room;
    Block *block;
    uint64_t last_ns;
    bool closed; /* the file is full, or is the parent process's */
    struct Stream *next_idle, *next_made;
} Stream;

/* Records that a call starts. Null when nothing is being traced. */
Stream *stream_begin_call(CallId id);

/* Records that it returned. Its fields follow. */
void stream_return(Stream *stream, cl_int status);

void stream_end_call(Stream *stream);

bool stream_grow(Stream *stream, size_t size);

/* Room for up to `size` bytes in one piece, or null. stream_advance says how many were used. */
static inline uint8_t *stream_reserve(Stream *stream, size_t size)
{
    return stream->room >= size || stream_grow(stream, size) ? stream->at : NULL;
}

static inline void stream_advance(Stream *stream, uint8_t *to)
{
    stream->room -= (size_t)(to - stream->at);
    stream->at = to;
}

static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

#pragma GCC visibility pop

#endif
