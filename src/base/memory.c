/*
 * Libraries take a failed allocation badly: GLib aborts, cJSON reports bad syntax, getline the end
 * of the file, and opendir an empty folder. So the program's own malloc stands before the real one,
 * for them all, and never fails; and so with the other calls that take memory.
 */
#include "base/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"

/* A sanitizer has a malloc of its own, and reports for itself. */
#if defined(__SANITIZE_ADDRESS__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif

static struct {
    const char *to_stdout, *to_stderr;
    int status;
} ending = {NULL, "ckx: " MEMORY_MESSAGE "\n", CKX_FAILED};

void memory_on_exhaustion(const char *to_stdout, const char *to_stderr, int status)
{
    ending.to_stdout = to_stdout;
    ending.to_stderr = to_stderr;
    ending.status = status;
}

bool memory_is_limited(void)
{
    struct rlimit addresses, data;

    return (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY) ||
           (getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur != RLIM_INFINITY);
}

#ifndef SANITIZED

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
} real;

/* False while the search is on, since dlsym may itself allocate. No thread has started by then. */
static bool find_real(void)
{
    static volatile bool searching;

    if (searching)
        return false;
    searching = true;
    real.malloc = dlsym(RTLD_NEXT, "malloc");
    real.calloc = dlsym(RTLD_NEXT, "calloc");
    real.realloc = dlsym(RTLD_NEXT, "realloc");
    real.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    searching = false;
    return true;
}

G_GNUC_NORETURN static void give_up(void)
{
    if (ending.to_stdout)
        (void)!write(STDOUT_FILENO, ending.to_stdout, strlen(ending.to_stdout));
    if (ending.to_stderr)
        (void)!write(STDERR_FILENO, ending.to_stderr, strlen(ending.to_stderr));
    _exit(ending.status);
}

static void *checked(void *block, bool wanted)
{
    if (!block && wanted)
        give_up();
    return block;
}

void *malloc(size_t size)
{
    return real.malloc || find_real() ? checked(real.malloc(size), size) : NULL;
}

void *calloc(size_t count, size_t size)
{
    return real.calloc || find_real() ? checked(real.calloc(count, size), count && size) : NULL;
}

void *realloc(void *block, size_t size)
{
    return real.realloc || find_real() ? checked(real.realloc(block, size), size) : NULL;
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (!real.posix_memalign && !find_real())
        return ENOMEM;

    int cause = real.posix_memalign(block, alignment, size);
    if (cause == ENOMEM)
        give_up();
    return cause;
}

/* GLib's pools would wait for ever for a thread that found no room for its stack. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument)
{
    __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
    int cause = create(thread, attributes, start, argument);

    if (cause == EAGAIN && memory_is_limited())
        give_up();
    return cause;
}

#ifdef __GLIBC__
/* GLib and libgit2 map files by this name. One that cannot be mapped must not pass for empty. */
void *mmap64(void *address, size_t length, int protection, int flags, int fd, off64_t offset)
{
    __typeof__(mmap64) *map = dlsym(RTLD_NEXT, "mmap64");
    void *mapped = map(address, length, protection, flags, fd, offset);

    if (mapped == MAP_FAILED && errno == ENOMEM && fd >= 0)
        give_up();
    return mapped;
}
#endif

#endif
