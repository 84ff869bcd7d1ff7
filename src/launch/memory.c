#include "launch/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/kcmp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "launch/traffic.h"

#define MOST_PROCESSES 4096
#define CLOSE_PERIOD_NS 1000000
#define LIGHT_PERIOD_NS 10000000
#define LONGEST_PERIOD_NS 50000000
/* After each look the thread rests this many times as long as the look took. */
#define CLOSE_REST 4
#define LIGHT_REST 100
#define THREAD_STACK_BYTES 131072

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum { STAT_CHILDRENS_FAULTS = 8, STAT_IGNORED_SIGNALS = 30 };

typedef struct {
    pid_t pid;
    long size, resident; /* in pages; 0 if it is not counted */
} Process;

typedef struct {
    pid_t program; /* 0 between runs */
    MemorySampling sampling;
    int64_t peak_kib, resting_until_ns;
    long walked_at; /* the sum of resident pages when the page tables were last walked */
    int samples;
    bool tree, drops_children;
} Watch;

static Watch watch;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t wake;
static atomic_int watched; /* the same program, for the handler */
static int load_file = -1;

static bool read_proc(pid_t pid, const char *name, char *text, size_t room)
{
    char path[96];

    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);

    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? -1 : traffic_own_read(fd, text, room - 1);
    if (fd >= 0)
        close(fd);
    text[got > 0 ? got : 0] = '\0';
    return got > 0;
}

/* /proc/loadavg ends with the latest process id. While that is the program's, it has no child. */
static bool is_latest_process(pid_t program)
{
    char text[128];
    ssize_t end = traffic_own_read(load_file, text, sizeof text) - 1;
    long latest = 0;

    for (long place = 1; end > 0 && text[--end] != ' '; place *= 10)
        latest += place * (text[end] - '0');
    return latest == program;
}

static Process measure(pid_t pid)
{
    char text[128], *rest;
    Process process = {pid, 0, 0};

    if (read_proc(pid, "statm", text, sizeof text)) {
        process.size = strtol(text, &rest, 10);
        process.resident = strtol(rest, NULL, 10);
    }
    return process;
}

/* Until it starts its own program, the child of a vfork runs in its parent's memory. */
static bool shares_memory(Process parent, Process child)
{
    long order =
        parent.size == child.size ? syscall(SYS_kcmp, parent.pid, child.pid, KCMP_VM, 0, 0) : 1;
    return order < 0 ? parent.resident == child.resident : order == 0;
}

static int add_children(Process *all, int count, Process parent)
{
    static char list[32768];
    char path[96];

    snprintf(path, sizeof path, "/proc/%d/task", (int)parent.pid);

    DIR *threads = opendir(path);
    for (const struct dirent *thread; threads && (thread = readdir(threads));) {
        snprintf(path, sizeof path, "task/%.20s/children", thread->d_name);
        if (*thread->d_name == '.' || !read_proc(parent.pid, path, list, sizeof list))
            continue;

        char *next = list;
        for (long pid; count < MOST_PROCESSES && (pid = strtol(next, &next, 10)); count++) {
            all[count] = measure((pid_t)pid);
            if (parent.size && shares_memory(parent, all[count]))
                all[count].resident = 0;
        }
    }
    if (threads)
        closedir(threads);
    return count;
}

static int64_t field_kib(const char *text, const char *name)
{
    const char *line = strstr(text, name);
    return line ? strtoll(line + strlen(name), NULL, 10) : 0;
}

/*
 * The proportional set size counts each shared page once over all who map it. Others map the same
 * libraries too, so files count for at least what one of these processes has of them.
 */
static int64_t held_kib(const Process *all, int count)
{
    static int64_t own[MOST_PROCESSES], of_files[MOST_PROCESSES];
    int64_t total = 0, files = 0, most_files = 0, page_kib = sysconf(_SC_PAGESIZE) / 1024;
    char text[2048];

    for (int i = 0; i < count; i++) {
        bool read = all[i].resident && read_proc(all[i].pid, "smaps_rollup", text, sizeof text);
        of_files[i] = read ? field_kib(text, "\nPss_File:") : 0;
        own[i] = read ? field_kib(text, "\nPss:") - of_files[i] : all[i].resident * page_kib;
        if (of_files[i] && read_proc(all[i].pid, "status", text, sizeof text) &&
            field_kib(text, "\nRssFile:") > most_files)
            most_files = field_kib(text, "\nRssFile:");
    }
    /* What one let go of meanwhile may have been counted again in another. */
    for (int i = 0; i < count; i++) {
        if (measure(all[i].pid).resident < all[i].resident / 10 * 9)
            continue;
        total += own[i];
        files += of_files[i];
    }
    return total + (files > most_files ? files : most_files);
}

static int64_t clock_ns(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static unsigned long long stat_field(pid_t pid, int after_name)
{
    char text[1024];
    const char *field = read_proc(pid, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;

    for (int i = 0; field && i <= after_name; i++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

static void sample(Watch *state)
{
    static Process all[MOST_PROCESSES];
    bool close = state->sampling == SAMPLE_CLOSELY;
    int64_t began = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int count = add_children(all, 0, (Process){getpid(), 0, 0});
    long resident = 0;

    for (int i = 0; i < count; i++) {
        int before = count;
        resident += all[i].resident;
        count = add_children(all, count, all[i]);
        state->drops_children |=
            count > before && stat_field(all[i].pid, STAT_IGNORED_SIGNALS) >> (SIGCHLD - 1) & 1;
    }
    state->samples++;
    state->tree |= count > 1;

    /* Walking page tables is the costly part, and only worth it if the peak can have risen. */
    if (count > 1 && resident * (sysconf(_SC_PAGESIZE) / 1024) > state->peak_kib &&
        (close || labs(resident - state->walked_at) > resident / 50 || state->samples % 8 == 0)) {
        int64_t held = held_kib(all, count);
        state->peak_kib = held > state->peak_kib ? held : state->peak_kib;
        state->walked_at = resident;
    }
    state->resting_until_ns =
        clock_ns(CLOCK_MONOTONIC) +
        (clock_ns(CLOCK_THREAD_CPUTIME_ID) - began) * (close ? CLOSE_REST : LIGHT_REST);
}

static void *sampler(void *unused)
{
    for (;;) {
        if (sem_wait(&wake) != 0)
            continue;
        pthread_mutex_lock(&lock);
        Watch state = watch;
        pthread_mutex_unlock(&lock);
        if (!state.program || clock_ns(CLOCK_MONOTONIC) < state.resting_until_ns)
            continue;
        sample(&state);
        pthread_mutex_lock(&lock);
        if (watch.program == state.program)
            watch = state;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

void memory_prepare(void)
{
    static bool prepared;
    sigset_t all, before;
    pthread_attr_t attributes;
    pthread_t thread;

    if (prepared)
        return;
    prepared = true;
    load_file = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    sem_init(&wake, 0, 0);
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_create(&thread, &attributes, sampler, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

void memory_begin(pid_t program, MemorySampling sampling)
{
    pthread_mutex_lock(&lock);
    watch = (Watch){.program = sampling ? program : 0, .sampling = sampling};
    watched = watch.program;
    pthread_mutex_unlock(&lock);
}

int64_t memory_period_ns(MemorySampling sampling, int64_t elapsed_ns)
{
    bool close = sampling == SAMPLE_CLOSELY;
    int64_t least = close ? CLOSE_PERIOD_NS : LIGHT_PERIOD_NS,
            period = elapsed_ns / (close ? 1000 : 20),
            most = close ? LIGHT_PERIOD_NS : LONGEST_PERIOD_NS;

    return !sampling ? INT64_MAX : period < least ? least : period > most ? most : period;
}

void memory_look(void)
{
    pid_t program = watched;

    if (program && !is_latest_process(program))
        sem_post(&wake);
}

/* Every process takes page faults, and those of the children that it waited for are its own field.
 */
static bool had_children(pid_t program)
{
    return stat_field(program, STAT_CHILDRENS_FAULTS) > 0;
}

void memory_end(LaunchReply *reply)
{
    watched = 0;
    pthread_mutex_lock(&lock);
    Watch state = watch;
    watch.program = 0;
    pthread_mutex_unlock(&lock);

    reply->peak_rss_kib = state.peak_kib;
    reply->memory_samples = state.samples;
    reply->usage_is_partial = state.drops_children;
    reply->tree = state.tree || (state.program && !is_latest_process(state.program) &&
                                 had_children(state.program));
}
