#include "observe/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "observe/start.h"
#include "observe/strings.h"

#define RECENT_SLOTS 61
/* About what an event takes, by how its folder is found. */
#define ABSOLUTE_COST_NS 200
#define RELATIVE_COST_NS 600
#define DESCRIPTOR_COST_NS 3000

#ifndef SYS_mmap2
#define SYS_mmap2 SYS_mmap
#endif

static Log *shared;
static bool attached;
static EventKind stat_event; /* other programs look at far more than they need */
static long own_pid;
static char name[32];
static unsigned dir_changes;
static unsigned long long recent[RECENT_SLOTS];
static const struct link_map *last_library;
static unsigned long long unloaded;

static bool name_is_among(const char *const *names)
{
    while (*names && !string_equal(name, *names))
        names++;
    return *names;
}

/* Other libraries' constructors may open files before ours has run. */
static void attach(void)
{
    const char *path = start_variable(environ, LOG_VARIABLE "=");
    long fd = path ? syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC) : -1;
    long memory =
        fd < 0 ? -1
               : syscall(SYS_mmap2, NULL, LOG_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0L);

    attached = environ != NULL;
    if (fd >= 0)
        syscall(SYS_close, fd);
    if (memory == -1)
        return;
    for (size_t i = 0; i + 1 < sizeof name && program_invocation_short_name[i]; i++)
        name[i] = program_invocation_short_name[i];
    if (name_is_among((const char *const[]){"make", "gmake", "cmake", "ninja", "samu", "cargo",
                                            "ccache", NULL}))
        stat_event = EVENT_STAT;
    else if (name_is_among((const char *const[]){"sh", "dash", "bash", "zsh", "test", "[", NULL}))
        stat_event = EVENT_TEST;
    own_pid = syscall(SYS_getpid);
    shared = (Log *)memory;
}

Log *process_log(void)
{
    if (!attached) {
        int saved_errno = errno;
        attach();
        errno = saved_errno;
    }
    return shared;
}

const char *process_name(void)
{
    return name;
}

/* A loop that opens one file again and again costs next to nothing. */
static bool is_recent(EventKind kind, const char *path)
{
    unsigned long long hash = string_hash(path, (unsigned long long)dir_changes << 8 | kind);
    unsigned long long *slot = &recent[hash % RECENT_SLOTS], before = *slot;

    *slot = hash;
    return before == hash;
}

void process_note(EventKind kind, int at, const char *path)
{
    Log *log = process_log();

    if (!log || !kind || log->gave_up || !path || !*path)
        return;

    int saved_errno = errno;
    bool by_descriptor = *path != '/' && at >= 0;
    if (by_descriptor || !is_recent(kind, path)) {
        if (log_spend(log, SPEND_ON_FILES,
                      by_descriptor  ? DESCRIPTOR_COST_NS
                      : *path == '/' ? ABSOLUTE_COST_NS
                                     : RELATIVE_COST_NS))
            log_add_at(log, kind, name, at, path);
        else
            log->gave_up = true;
    }
    errno = saved_errno;
}

void process_note_open(int at, const char *path, int flags)
{
    process_note(event_of_open(flags), at, path);
    /* A process that is killed never gets to tell of its libraries at its end. */
    if (last_library && last_library->l_next)
        process_note_libraries();
}

void process_note_stat(int at, const char *path)
{
    process_note(stat_event, at, path);
}

void process_note_lookup(const char *path)
{
    Log *log = process_log();

    if (!log || !log->lookups || !path || *path != '/')
        return;

    atomic_uint *seen = (atomic_uint *)(void *)((char *)log + LOG_BYTES - LOG_LOOKUP_BYTES);
    unsigned long long hash = string_hash(path, EVENT_LOOKUP);
    unsigned mark = (unsigned)(hash / LOG_LOOKUP_SLOTS) | 1;
    if (atomic_exchange(&seen[hash % LOG_LOOKUP_SLOTS], mark) != mark)
        log_add(log, EVENT_LOOKUP, "", NULL, path);
}

void process_note_symlink(int at, const char *path)
{
    if (process_log() && process_log()->lookups)
        process_note(EVENT_WRITE, at, path);
}

void process_note_new_dir(void)
{
    dir_changes++;
}

static void note_new_libraries(void)
{
    for (const struct link_map *map = last_library ? last_library->l_next : _r_debug.r_map; map;
         map = map->l_next) {
        if (map->l_name && string_last_part(map->l_name) != map->l_name)
            log_add_at(shared, EVENT_LOAD, name, AT_FDCWD, map->l_name);
        last_library = map;
    }
}

static int with_loader_locked(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    (void)data;
    if (info->dlpi_subs != unloaded)
        last_library = NULL;
    unloaded = info->dlpi_subs;
    note_new_libraries();
    return 1;
}

void process_note_libraries(void)
{
    int saved_errno = errno;

    /* After a fork, the lock may be held by a thread that is no longer there. */
    if (process_log() && syscall(SYS_getpid) == own_pid)
        dl_iterate_phdr(with_loader_locked, NULL);
    else if (shared)
        note_new_libraries();
    errno = saved_errno;
}

void process_forget_libraries(void)
{
    last_library = NULL;
}

/* The loader goes on without one that it cannot load. */
static void note_missing_preloads(const char *list)
{
    char item[string_length(list) + 1];

    for (char *end = item;; list++) {
        if (*list && *list != ':' && *list != ' ') {
            *end++ = *list;
            continue;
        }
        *end = '\0';
        if (*item && !dlopen(item, RTLD_LAZY | RTLD_NOLOAD)) {
            log_add(shared, EVENT_NO_PRELOAD, name, NULL, item);
            dlerror();
        }
        if (!*list)
            return;
        end = item;
    }
}

static void hide_variables(void)
{
    char **at = environ;

    while (at && at[0] && at[1] && !string_after(at[1], LOG_VARIABLE "="))
        at++;
    if (!at || !at[0] || !at[1] || !string_after(at[0], "LD_PRELOAD="))
        return;
    /* Two go, so what finds the auxiliary vector behind the variables meets one odd pair first. */
    while ((at[0] = at[2]))
        at++;
}

/* After any other, an interpreter may have its code already, and take the operand as data. */
static bool is_plain_switch(const char *word)
{
    for (const char *letter = "uBOxwe"; word[0] == '-' && *letter; letter++) {
        if (word[1] == *letter && !word[2])
            return true;
    }
    return false;
}

__attribute__((constructor)) static void process_begin(int argc, char **argv)
{
    int saved_errno = errno, operand = 1;
    Log *log = process_log();

    hide_variables();
    if (!log)
        return;
    log->on_their_way--;
    note_new_libraries();
    while (operand < argc && is_plain_switch(argv[operand]))
        operand++;
    if (operand < argc && *argv[operand] != '-' && string_length(argv[operand]) < 256)
        process_note(EVENT_OPERAND, AT_FDCWD, argv[operand]);

    const char *preloads = start_variable(environ, "LD_PRELOAD=");
    if (preloads)
        note_missing_preloads(preloads);
    errno = saved_errno;
}

__attribute__((destructor)) static void process_end(void)
{
    process_note_libraries();
}
