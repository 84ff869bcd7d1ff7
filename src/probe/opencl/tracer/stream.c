#include "probe/opencl/tracer/stream.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Blocks double in size, so that short traces stay small and long ones rarely enter the kernel. */
enum { FIRST_CAPACITY = 1 << 10, LAST_CAPACITY = FULL_BLOCK_SIZE - sizeof(CltraceBlock) };

static pthread_once_t configured = PTHREAD_ONCE_INIT;
static bool tracing;
static pthread_key_t thread_exit_key;
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static Stream *idle_streams, *all_streams;
_Thread_local Thread thread_state;

uint8_t *put_long_varint(uint8_t *at, uint64_t value)
{
    if (value >> 56) {
        for (; value >= 0x80; value >>= 7)
            *at++ = (uint8_t)(value | 0x80);
        *at = (uint8_t)value;
        return at + 1;
    }

    /* Pointers are many and long, so all eight groups of 7 bits are spread out at once. */
    value += (value & 0x00fffffff0000000) * 15;
    value += (value & 0x0fffc0000fffc000) * 3;
    value += value & 0x3f803f803f803f80;

    unsigned last = (63 - (unsigned)__builtin_clzll(value)) / 8;
    value = htole64(value | (0x8080808080808080 & ((UINT64_C(1) << 8 * last) - 1)));
    memcpy(at, &value, sizeof value);
    return at + last + 1;
}

static void close_stream(Stream *stream)
{
    block_release(stream->block);
    stream->block = NULL;
    stream->at = stream->end = NULL;
    stream->closed = true;
}

bool stream_grow(Stream *stream)
{
    if (stream->closed)
        return false;

    size_t capacity = FIRST_CAPACITY;
    if (stream->block) {
        stream_commit(stream);
        capacity = 2 * (size_t)le32toh(stream->block->header->capacity);
    }
    capacity = capacity > LAST_CAPACITY ? LAST_CAPACITY : capacity;

    Block *block = file_add_block(stream->block, capacity);
    if (!block) {
        close_stream(stream);
        return false;
    }
    block_release(stream->block);
    stream->block = block;
    stream->at = (uint8_t *)(block->header + 1);
    stream->end = stream->at + le32toh(block->header->capacity);
    return true;
}

void stream_give_back(Stream *stream)
{
    pthread_mutex_lock(&pool_lock);
    stream->next_idle = idle_streams;
    idle_streams = stream;
    pthread_mutex_unlock(&pool_lock);
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    if (thread_state.stream)
        stream_give_back(thread_state.stream);
    thread_state.stream = NULL;
}

static void leave_streams_to_parent(void)
{
    pthread_mutex_init(&pool_lock, NULL);
    for (Stream *stream = all_streams; stream; stream = stream->next_made) {
        /* Not released: another thread may have been in the middle of replacing it. */
        stream->end = stream->at;
        stream->closed = true;
    }
    idle_streams = thread_state.stream = NULL;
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

Stream *stream_borrow(void)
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
    if (stream_reserve(stream, 1 + VARINT_LIMIT)) {
        *stream->at = CLTRACE_THREAD;
        stream->at = put_varint(stream->at + 1, (uint64_t)syscall(SYS_gettid));
    }
    return stream;
}
