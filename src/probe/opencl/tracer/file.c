#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64

#include "probe/opencl/tracer/file.h"

#include "probe/opencl/tracer/api.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { HEADER_LIMIT = 4096, NAME_LIMIT = 64, ALIGNMENT = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char directory[PATH_MAX];
static char path[PATH_MAX + 64];
static CltraceHeader *header; /* mapped; null until the first block */
static bool full;

static size_t aligned(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* A forked child starts a file of its own, if it ever makes a call. */
static void forget_parent(void)
{
    pthread_mutex_init(&lock, NULL);
    header = NULL;
    full = false;
}

bool file_configure(void)
{
    const char *given = secure_getenv(CLTRACE_DIR_VARIABLE);

    if (!given || !*given)
        return false;
    /* Made absolute now, since the program may change directory. */
    if (!realpath(given, directory))
        (void)snprintf(directory, sizeof directory, "%s", given);
    pthread_atfork(NULL, NULL, forget_parent);
    return true;
}

static bool write_at(int fd, const void *data, size_t size, uint64_t offset)
{
    /* Writing past the limit would kill the program with SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, (const char *)data + done, size - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

/* Space is really written, because a store into a hole on a full disk would raise SIGBUS. */
static bool write_zeros(int fd, size_t size, uint64_t offset)
{
    static char zeros[FULL_BLOCK_SIZE];

    for (size_t done = 0; done < size; done += sizeof zeros) {
        size_t left = size - done;
        if (!write_at(fd, zeros, left < sizeof zeros ? left : sizeof zeros, offset + done))
            return false;
    }
    return true;
}

static size_t append_name(char *buffer, size_t at, const char *name)
{
    size_t length = strnlen(name, NAME_LIMIT);

    memcpy(buffer + at, name, length);
    return at + length + 1;
}

static size_t compose_header(char buffer[HEADER_LIMIT])
{
    static const struct {
        char type;
        const char *name;
    } fields[] = {
#define FIELD(type, name) {CLTRACE_##type, #name},
#include "probe/opencl/tracer/fields.def"
#undef FIELD
    };
#define FIELD(type, name) "?" #name "0"
#define CALL(kind, type, name, parameters, arguments, notes) #name "0"
    _Static_assert(sizeof(CltraceHeader) + NAME_LIMIT + ALIGNMENT +
                           sizeof(
#include "probe/opencl/tracer/calls.def"
#include "probe/opencl/tracer/fields.def"
                               ) <=
                       HEADER_LIMIT,
                   "the names fit in the header");
#undef CALL
#undef FIELD

    size_t size = append_name(buffer, sizeof(CltraceHeader), program_invocation_short_name);
    for (int id = 1; id < ID_LIMIT; id++)
        size = append_name(buffer, size, call_names[id]);
    for (int id = 1; id < FIELD_LIMIT; id++) {
        buffer[size] = fields[id - 1].type;
        size = append_name(buffer, size + 1, fields[id - 1].name);
    }
    size = aligned(size);

    CltraceHeader fixed = {
        .version = htole32(CLTRACE_VERSION),
        .size = htole64(size),
        .realtime_ns = htole64(clock_ns(CLOCK_REALTIME)),
        .monotonic_ns = htole64(clock_ns(CLOCK_MONOTONIC)),
        .first_block = htole32(size),
        .process = htole32(getpid()),
        .pointer_bytes = htole32(sizeof(void *)),
        .call_count = htole16(ID_LIMIT - 1),
        .field_count = htole16(FIELD_LIMIT - 1),
    };
    memcpy(fixed.magic, CLTRACE_MAGIC, sizeof fixed.magic);
    memcpy(buffer, &fixed, sizeof fixed);
    return size;
}

/* exec keeps the process's number, so a serial number follows it. */
static int create_unique(void)
{
    for (unsigned serial = 0;; serial++) {
        (void)snprintf(path, sizeof path, "%s/%d-%u" CLTRACE_SUFFIX, directory, getpid(), serial);
        int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
}

static bool write_header(int fd)
{
    char buffer[HEADER_LIMIT] = {0};
    size_t size = compose_header(buffer);
    void *mapping = MAP_FAILED;

    if (write_at(fd, buffer, size, 0))
        mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapping != MAP_FAILED) {
        header = mapping;
        return true;
    }
    /* An empty file is how the reader learns that this process's calls are lost. */
    int cause = errno;
    if (ftruncate(fd, 0) == 0)
        errno = cause;
    return false;
}

static Block *map_block(int fd, uint64_t offset, size_t size)
{
    size_t lead = offset % (uint64_t)sysconf(_SC_PAGESIZE);
    Block *block = malloc(sizeof *block);
    if (!block)
        return NULL;

    char *mapping =
        mmap(NULL, lead + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)(offset - lead));
    if (mapping == MAP_FAILED) {
        free(block);
        return NULL;
    }
#ifdef MADV_POPULATE_WRITE
    /* One system call is cheaper than a fault for each page. Old kernels refuse, at no harm. */
    (void)madvise(mapping, lead + size, MADV_POPULATE_WRITE);
#endif
    *block = (Block){(CltraceBlock *)(mapping + lead), mapping, lead + size, 1};
    return block;
}

/*
 * A full-sized block ends at the nearest multiple of its size, so the next one starts there. The
 * kernel can then cache and map each as one large page, which is far cheaper than many small ones.
 */
static size_t block_size(uint64_t offset, size_t capacity)
{
    size_t size = sizeof(CltraceBlock) + capacity;

    if (size < FULL_BLOCK_SIZE)
        return size;
    return size + FULL_BLOCK_SIZE / 2 - (offset + size + FULL_BLOCK_SIZE / 2) % FULL_BLOCK_SIZE;
}

static Block *append_block(int fd, const Block *previous, size_t capacity)
{
    uint64_t offset = le64toh(header->size);
    size_t size = block_size(offset, capacity);
    Block *block = write_zeros(fd, size, offset) ? map_block(fd, offset, size) : NULL;
    if (!block)
        return NULL;

    /* In this order, the file is valid wherever the process is killed. */
    block->header->stream = previous ? previous->header->stream : htole64(offset);
    block->header->capacity = htole32(size - sizeof(CltraceBlock));
    __atomic_store_n(&header->size, htole64(offset + size), __ATOMIC_RELEASE);
    if (previous)
        __atomic_store_n(&previous->header->next, htole64(offset), __ATOMIC_RELEASE);
    return block;
}

static void give_up(void)
{
    if (header)
        header->flags = htole32(CLTRACE_FLAG_LOST);
    else if (!full)
        (void)dprintf(STDERR_FILENO, "ckx: cannot write the OpenCL trace %s: %m\n", path);
    full = true;
}

/* No descriptor stays open: the program could close it and reuse its number. */
static Block *open_and_append(const Block *previous, size_t capacity)
{
    int fd = header ? open(path, O_RDWR | O_CLOEXEC) : create_unique();
    Block *block = NULL;

    if (fd >= 0 && (header || write_header(fd)))
        block = append_block(fd, previous, capacity);
    if (!block)
        give_up();
    if (fd >= 0)
        close(fd);
    return block;
}

Block *file_add_block(const Block *previous, size_t capacity)
{
    int saved_errno = errno;
    int cancel_state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
    Block *block = full ? NULL : open_and_append(previous, aligned(capacity));
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return block;
}

void file_mark_lost(void)
{
    pthread_mutex_lock(&lock);
    give_up();
    pthread_mutex_unlock(&lock);
}

Block *block_retain(Block *block)
{
    __atomic_add_fetch(&block->references, 1, __ATOMIC_RELAXED);
    return block;
}

void block_release(Block *block)
{
    if (block && __atomic_sub_fetch(&block->references, 1, __ATOMIC_ACQ_REL) == 0) {
        munmap(block->mapping, block->mapping_size);
        free(block);
    }
}
