#include "observe/start.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "observe/calls.h"
#include "observe/executable.h"
#include "observe/strings.h"

#define MOST_OPERANDS 8
/* About what loading the library adds to a start. */
#define START_COST_NS 100000

const char *start_variable(char *const *environment, const char *name)
{
    const char *value = NULL;

    for (; environment && *environment; environment++)
        value = string_after(*environment, name) ? string_after(*environment, name) : value;
    return value;
}

size_t start_room(const Start *start)
{
    const char *preload = start_variable(start->environment, "LD_PRELOAD=");

    return string_count(start->argv) + string_count(start->environment) + 5 +
           ((preload ? string_length(preload) : 0) + 256) / sizeof(char *);
}

/* The kernel opens a script's interpreter, so no process would tell of it. */
static void read_through_scripts(const char *path, Log *log, const char *process,
                                 Executable *executable)
{
    char next[sizeof executable->interpreter];

    for (int depth = 0; depth < MOST_INTERPRETERS; depth++, path = next) {
        executable_read(path, executable);
        if (executable->kind != EXECUTABLE_NONE)
            log_add_at(log, EVENT_EXEC, process, AT_FDCWD, path);
        if (executable->kind != EXECUTABLE_SCRIPT)
            return;
        string_copy(next, executable->interpreter);
    }
    executable->kind = EXECUTABLE_NONE;
}

static void add_library(Start *start, const Log *log, const Executable *executable, char **room)
{
    size_t count = string_count(start->environment);
    const char *own = start_variable(start->environment, "LD_PRELOAD="),
               *first = executable->first_library;
    char *preload = (char *)(room + count + 3), *end = string_copy(preload, "LD_PRELOAD=");

    /* AddressSanitizer refuses to run unless it is loaded first. */
    if (own && *own)
        end = string_copy(string_copy(end, own), ":");
    else if (string_after(first, "libasan.") || string_after(first, "libclang_rt.asan"))
        end = string_copy(string_copy(end, first), ":");
    string_copy(end, log->library);
    for (size_t i = 0; i < count; i++)
        room[i] = start->environment[i];
    room[count] = preload;
    room[count + 1] = (char *)log->variable;
    room[count + 2] = NULL;
    start->environment = room;
    start->preloads = true;
}

static void add_filter(Start *start, const Log *log, bool is_go, char **room)
{
    static char marks[] = {OTHER_MARK, 0, GO_MARK, 0};
    size_t count = string_count(start->argv);

    room[0] = (char *)log->filter;
    room[1] = (char *)log->socket;
    room[2] = marks + (is_go ? 2 : 0);
    room[3] = (char *)start->path;
    for (size_t i = 0; i < count; i++)
        room[4 + i] = start->argv[i];
    room[4 + count] = NULL;
    start->path = log->filter;
    start->argv = room;
}

/* Each program is followed once, and again for as long as a timed run can afford it. */
static bool is_affordable(Log *log, const char *path)
{
    return !atomic_exchange(&log->started[string_hash(path, 0) % LOG_PROGRAM_SLOTS], 1) ||
           log_spend(log, SPEND_ON_PROGRAMS, START_COST_NS);
}

/* What it will read is most likely among them. */
static void add_operands(const Start *start, Log *log)
{
    for (size_t i = 1, count = string_count(start->argv); i < count && i <= MOST_OPERANDS; i++) {
        const char *operand = start->argv[i], *process = string_last_part(start->path);
        if (!*operand || *operand == '-')
            continue;
        if (start->dir && *operand != '/')
            log_add(log, EVENT_READ, process, start->dir, operand);
        else
            log_add_at(log, EVENT_READ, process, AT_FDCWD, operand);
    }
}

/* The system's own static programs, such as ldconfig, are never what a preload is meant for. */
static void note_ignored_preload(const Start *start, Log *log, const Executable *executable)
{
    const char *own = start_variable(start->environment, "LD_PRELOAD=");

    if (own && *own && !*executable->interpreter && !string_after(start->path, "/sbin/") &&
        !string_after(start->path, "/usr/sbin/") &&
        !string_after(string_last_part(start->path), "ld-"))
        log_add(log, EVENT_NO_PRELOAD, string_last_part(start->path), NULL, own);
}

void start_observe(Start *start, Log *log, const char *process, char **room)
{
    Executable executable;
    const char *given = start_variable(start->environment, LOG_VARIABLE "=");

    start->logged = string_equal(string_last_part(start->path), "ckx-link");
    if (start->logged)
        return;
    read_through_scripts(start->path, log, process, &executable);
    if (executable.kind == EXECUTABLE_NONE)
        return;
    start->logged = true;

    /* Another ckx may be observing it, or it may be in a sandbox or another user's hands by now. */
    bool reachable = executable.kind == EXECUTABLE_ELF && executable.machine == log->machine &&
                     !given && syscall(SYS_faccessat, AT_FDCWD, log->library, R_OK) == 0;
    bool open = reachable && !executable.is_go &&
                string_equal(executable.interpreter, log->loader) &&
                !start_variable(start->environment, "LD_TRACE_LOADED_OBJECTS=");
    if (reachable)
        note_ignored_preload(start, log, &executable);
    if (open && is_affordable(log, start->path)) {
        log->on_their_way++;
        add_library(start, log, &executable, room);
    } else if (reachable && !log->timed && *log->socket && !string_after(start->path, "/proc/") &&
               !string_after(start->path, "/dev/")) {
        add_filter(start, log, executable.is_go, room);
    } else {
        log_add(log,
                open                                       ? EVENT_REPEATED
                : executable.kind == EXECUTABLE_PRIVILEGED ? EVENT_PRIVILEGED
                                                           : EVENT_CLOSED,
                process, NULL, start->path);
        add_operands(start, log);
    }
}

void start_failed(const Start *start, Log *log)
{
    if (start->preloads)
        log->on_their_way--;
}
