#include "probe/opencl/tracer/stream.h"

#include <endian.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Blocks double in size, so that short traces stay small and long ones rarely enter the kernel. */
enum { FIRST_CAPACITY = 1 << 10, LAST_CAPACITY = 1 << 18 };

static pthread_once_t configured = PTHREAD_ONCE_INIT;
static bool tracing;
static pthread_key_t thread_exit_key;
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static Stream *idle_streams, *all_streams;
static _Thread_local Stream *thread_stream; /* null while a call is using it */

static void commit(Stream *stream)
{
    if (stream->closed)
        return;
    CltraceBlock *header = stream->block->header;
    uint32_t used = (uint32_t)(stream->at - (uint8_t *)(header + 1));
    __atomic_store_n(&header->used, htole32(used), __ATOMIC_RELEASE);
}

static void close_stream(Stream *stream)
{
    block_release(stream->block);
    stream->block = NULL;
    stream->room = 0;
    stream->closed = true;
}

bool stream_grow(Stream *stream, size_t size)
{
    if (stream->closed)
        return false;

    size_t capacity = FIRST_CAPACITY;
    if (stream->block) {
        commit(stream);
        capacity = 2 * (size_t)le32toh(stream->block->header->capacity);
    }
    capacity = capacity > LAST_CAPACITY ? LAST_CAPACITY : capacity;
    capacity = capacity < size ? size : capacity;

    Block *block = file_add_block(stream->block, capacity);
    if (!block) {
        close_stream(stream);
        return false;
    }
    block_release(stream->block);
    stream->block = block;
    stream->at = (uint8_t *)(block->header + 1);
    stream->room = capacity;
    return true;
}

static void give_back(Stream *stream)
{
    pthread_mutex_lock(&pool_lock);
    stream->next_idle = idle_streams;
    idle_streams = stream;
    pthread_mutex_unlock(&pool_lock);
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    if (thread_stream)
        give_back(thread_stream);
    thread_stream = NULL;
}

static void leave_streams_to_parent(void)
{
    pthread_mutex_init(&pool_lock, NULL);
    for (Stream *stream = all_streams; stream; stream = stream->next_made) {
        /* Not released: another thread may have been in the middle of replacing it. */
        stream->room = 0;
        stream->closed = true;
    }
    idle_streams = thread_stream = NULL;
}

static void configure(void)
{
    int saved_errno = errno;

    tracing = file_configure() && pthread_key_create(&thread_exit_key, on_thread_exit) == 0;
    if (tracing) {
        pthread_atfork(NULL, NULL, leave_streams_to_parent);
        api_pin_library(&tracing);
    }
    errno = saved_errno;
}

/* As early as can be, before the program edits its environment. */
__attribute__((constructor)) static void configure_once(void)
{
    pthread_once(&configured, configure);
}

static Stream *take_or_make(void)
{
    pthread_mutex_lock(&pool_lock);
    Stream *stream = idle_streams;
    if (stream) {
        idle_streams = stream->next_idle;
    } else {
        stream = calloc(1, sizeof *stream);
        if (stream) {
            stream->next_made = all_streams;
            all_streams = stream;
        }
    }
    pthread_mutex_unlock(&pool_lock);
    return stream;
}

static Stream *borrow(void)
{
    configure_once();
    if (!tracing)
        return NULL;

    Stream *stream = take_or_make();
    if (!stream) {
        file_mark_lost();
        return NULL;
    }
    pthread_setspecific(thread_exit_key, stream);
    uint8_t *at = stream_reserve(stream, 1 + VARINT_LIMIT);
    if (at) {
        *at++ = CLTRACE_THREAD;
        stream_advance(stream, put_varint(at, (uint64_t)syscall(SYS_gettid)));
    }
    return stream;
}

static uint64_t elapsed_ns(Stream *stream)
{
    uint64_t before = stream->last_ns;

    stream->last_ns = clock_ns(CLOCK_MONOTONIC);
    return stream->last_ns - before;
}

Stream *stream_begin_call(CallId id)
{
    Stream *stream = thread_stream;

    if (stream)
        thread_stream = NULL;
    else
        stream = borrow();

    /* Room for the return too, so that growing the file is never counted in a call's time. */
    uint8_t *at = stream ? stream_reserve(stream, 1 + 3 * VARINT_LIMIT) : NULL;
    if (at) {
        *at++ = (uint8_t)id;
        stream_advance(stream, put_varint(at, elapsed_ns(stream)));
        commit(stream);
    }
    return stream;
}

void stream_return(Stream *stream, cl_int status)
{
    if (stream->closed)
        return;
    uint32_t zigzag = status < 0 ? ~((uint32_t)status << 1) : (uint32_t)status << 1;
    stream_advance(stream, put_varint(put_varint(stream->at, elapsed_ns(stream)), zigzag));
}

void stream_end_call(Stream *stream)
{
    uint8_t *at = stream_reserve(stream, 1);

    if (at) {
        *at++ = CLTRACE_END;
        stream_advance(stream, at);
        commit(stream);
    }
    if (thread_stream)
        give_back(stream);
    else
        thread_stream = stream;
}
