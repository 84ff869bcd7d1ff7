/*
 * Preloaded, it stands in for perf_event_open. $PMU_TYPE, such as $PMU_4, holds what that PMU's
 * counters read: the count, the time enabled and the time running. $PMU_0 is for a request that
 * names no PMU. Any other is refused, as the kernel does.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static long open_counter(const struct perf_event_attr *request)
{
    char name[32];
    uint64_t reading[3];
    int ends[2];

    snprintf(name, sizeof name, "PMU_%u", (unsigned)(request->config >> 32));

    char *text = getenv(name);
    if (!text || request->type != PERF_TYPE_HARDWARE || pipe2(ends, O_CLOEXEC) != 0) {
        errno = ENOENT;
        return -1;
    }
    for (int i = 0; i < 3; i++)
        reading[i] = strtoull(text, &text, 10);
    reading[0] += (uint32_t)request->config; /* tells the events apart */
    (void)!write(ends[1], reading, sizeof reading);
    close(ends[1]);
    return ends[0];
}

long syscall(long number, ...)
{
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    void *words[6];
    va_list arguments;

    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, void *);
    va_end(arguments);
    return number == SYS_perf_event_open
               ? open_counter(words[0])
               : real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
