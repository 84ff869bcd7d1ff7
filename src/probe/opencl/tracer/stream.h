/*
 * A stream is a chain of blocks that one call at a time writes to, without locks. A thread keeps
 * one; a call made from a callback inside another call borrows a second. So each is in start order.
 */
#ifndef CKX_CLTRACE_STREAM_H
#define CKX_CLTRACE_STREAM_H

#include "probe/opencl/tracer/api.h"
#include "probe/opencl/tracer/file.h"

#include <endian.h>

#pragma GCC visibility push(hidden)

enum { VARINT_LIMIT = 10 };

typedef struct Stream {
    uint8_t *at, *end; /* the room that is left in the block */
    Block *block;
    uint64_t last_ns;
    bool closed; /* the file is full, or is the parent process's */
    struct Stream *next_idle, *next_made;
} Stream;

typedef struct {
    Stream *stream;        /* null while a call is using it */
    CallId preloaded_call; /* what a preloaded symbol is recording, which the layer must skip */
} Thread;

extern _Thread_local Thread thread_state;

/* In a library each mention of a thread's variable costs a call, so the address is kept. */
ALWAYS_INLINE Thread *this_thread(void)
{
    Thread *thread = &thread_state;

    __asm__("" : "+r"(thread));
    return thread;
}

/* For a thread that has no stream to hand. Null when nothing is being traced. */
Stream *stream_borrow(void);
void stream_give_back(Stream *stream);

/* Moves on to a new block, which has room for any reservation. False if there is none. */
bool stream_grow(Stream *stream);

ALWAYS_INLINE size_t stream_room(const Stream *stream)
{
    return (uintptr_t)stream->end - (uintptr_t)stream->at;
}

/* Makes room for a few bytes in one piece at `stream->at`, which the caller then moves on. */
ALWAYS_INLINE bool stream_reserve(Stream *stream, size_t size)
{
    return __builtin_expect(stream_room(stream) >= size, true) || stream_grow(stream);
}

/* Shows the reader what has been written. The stream must be open. */
ALWAYS_INLINE void stream_commit(Stream *stream)
{
    CltraceBlock *header = stream->block->header;
    uint32_t used = (uint32_t)(stream->at - (uint8_t *)(header + 1));

    __atomic_store_n(&header->used, htole32(used), __ATOMIC_RELEASE);
}

uint8_t *put_long_varint(uint8_t *at, uint64_t value);

/* Needs room for VARINT_LIMIT bytes, and may set those after the number to zero. */
ALWAYS_INLINE uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    if (value >= 0x80)
        return put_long_varint(at, value);
    *at = (uint8_t)value;
    return at + 1;
}

ALWAYS_INLINE uint64_t stream_elapsed_ns(Stream *stream)
{
    uint64_t before = stream->last_ns;

    stream->last_ns = clock_ns(CLOCK_MONOTONIC);
    return stream->last_ns - before;
}

/* Records that a call starts. Null when nothing is being traced. */
ALWAYS_INLINE Stream *stream_begin_call(Thread *thread, CallId id)
{
    Stream *stream = thread->stream;

    if (stream)
        thread->stream = NULL;
    else
        stream = stream_borrow();

    /* Room for the return too, so that growing the file is never counted in a call's time. */
    if (stream && stream_reserve(stream, 1 + 3 * VARINT_LIMIT)) {
        uint64_t gap = stream_elapsed_ns(stream);
        uint8_t *at = stream->at;
        *at = (uint8_t)id;
        stream->at = put_varint(at + 1, gap);
        stream_commit(stream);
    }
    return stream;
}

/* Records that it returned. Its fields follow. */
ALWAYS_INLINE void stream_return(Stream *stream, cl_int status)
{
    if (stream->closed)
        return;
    uint64_t duration = stream_elapsed_ns(stream);
    uint32_t zigzag = status < 0 ? ~((uint32_t)status << 1) : (uint32_t)status << 1;
    stream->at = put_varint(put_varint(stream->at, duration), zigzag);
}

ALWAYS_INLINE void stream_end_call(Thread *thread, Stream *stream)
{
    if (stream_reserve(stream, 1)) {
        *stream->at++ = CLTRACE_END;
        stream_commit(stream);
    }
    if (thread->stream)
        stream_give_back(stream);
    else
        thread->stream = stream;
}

#pragma GCC visibility pop

#endif
