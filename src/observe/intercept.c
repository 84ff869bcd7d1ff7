/*
 * libckx-observe.so: libc's ways to open a file or start a program, each passed on unchanged. The
 * functions get their names from labels, since libc's headers rename or redefine many of them.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "observe/executable.h"
#include "observe/process.h"
#include "observe/start.h"
#include "observe/strings.h"

#define MOST_SHELL_POINTERS 2048

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and parameter lists. */
#define WRAP(type, name, parameters)                                                               \
    __attribute__((visibility("default"))) type wrap_##name parameters __asm__(#name);             \
    type wrap_##name parameters
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static __typeof__(wrap_##name) *real;                                                      \
        real ? real : (real = (__typeof__(real))find_real(#name));                                 \
    })

#define WRAP_OPEN(name, at, parameters, ...)                                                       \
    WRAP(int, name, parameters)                                                                    \
    {                                                                                              \
        va_list more;                                                                              \
        va_start(more, flags);                                                                     \
        int mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(more, int) : 0;    \
        va_end(more);                                                                              \
        return opened(REAL(name)(__VA_ARGS__, mode), at, path, flags);                             \
    }
#define WRAP_CHECKED_OPEN(name, at, parameters, ...)                                               \
    WRAP(int, name, parameters)                                                                    \
    {                                                                                              \
        return opened(REAL(name)(__VA_ARGS__), at, path, flags);                                   \
    }
#define WRAP_FOPEN(name, parameters, ...)                                                          \
    WRAP(FILE *, name, parameters)                                                                 \
    {                                                                                              \
        return opened_stream(REAL(name)(__VA_ARGS__), path, mode);                                 \
    }
#define WRAP_STAT(name, at, parameters, ...)                                                       \
    WRAP(int, name, parameters)                                                                    \
    {                                                                                              \
        int result = REAL(name)(__VA_ARGS__);                                                      \
        if (result == 0)                                                                           \
            process_note_stat(at, path);                                                           \
        else if (errno == ENOENT)                                                                  \
            process_note_lookup(path);                                                             \
        return result;                                                                             \
    }
#define WRAP_LOOKUP(name, parameters, ...)                                                         \
    WRAP(int, name, parameters)                                                                    \
    {                                                                                              \
        int result = REAL(name)(__VA_ARGS__);                                                      \
        if (result != 0 && errno == ENOENT)                                                        \
            process_note_lookup(path);                                                             \
        return result;                                                                             \
    }
#define WRAP_NAMING(name, kind, at, named, parameters, ...)                                        \
    WRAP(int, name, parameters)                                                                    \
    {                                                                                              \
        int result = REAL(name)(__VA_ARGS__);                                                      \
        if (result == 0)                                                                           \
            process_note(kind, at, named);                                                         \
        return result;                                                                             \
    }
/* The arguments of execl and its like, as `argv`; `more` is left after their NULL. */
#define COLLECT_ARGUMENTS(first)                                                                   \
    va_list more;                                                                                  \
    size_t count = 0;                                                                              \
    va_start(more, first);                                                                         \
    for (const char *next = first; next; next = va_arg(more, char *))                              \
        count++;                                                                                   \
    va_end(more);                                                                                  \
    char *argv[count + 1];                                                                         \
    argv[0] = (char *)first;                                                                       \
    va_start(more, first);                                                                         \
    for (size_t i = 1; i <= count; i++)                                                            \
    argv[i] = va_arg(more, char *)
/* NOLINTEND(bugprone-macro-parentheses) */

static int not_in_libc(void)
{
    errno = ENOSYS;
    return -1;
}

static void *find_real(const char *name)
{
    int saved_errno = errno;
    void *real = dlsym(RTLD_NEXT, name);

    errno = saved_errno;
    return real ? real : (void *)not_in_libc;
}

static int opened(int fd, int at, const char *path, int flags)
{
    /* Python shows that it imports a module by looking for its bytecode. */
    if (fd >= 0 || (errno == ENOENT && string_ends_in(path, ".pyc")))
        process_note_open(at, path, flags);
    if (fd < 0 ? errno == ENOENT : (flags & (O_TMPFILE | O_PATH)) == O_DIRECTORY)
        process_note_lookup(path);
    return fd;
}

static FILE *opened_stream(FILE *stream, const char *path, const char *mode)
{
    if (!stream && errno == ENOENT)
        process_note_lookup(path);
    if (!stream)
        return NULL;

    bool both = mode[1] == '+' || (mode[1] && mode[2] == '+');
    process_note_open(AT_FDCWD, path,
                      (both           ? O_RDWR
                       : *mode == 'r' ? O_RDONLY
                                      : O_WRONLY) |
                          (*mode == 'r' ? 0 : O_TRUNC));
    return stream;
}

/* clang-format off */
WRAP_OPEN(open, AT_FDCWD, (const char *path, int flags, ...), path, flags)
WRAP_OPEN(open64, AT_FDCWD, (const char *path, int flags, ...), path, flags)
WRAP_OPEN(openat, at, (int at, const char *path, int flags, ...), at, path, flags)
WRAP_OPEN(openat64, at, (int at, const char *path, int flags, ...), at, path, flags)
WRAP_CHECKED_OPEN(__open_2, AT_FDCWD, (const char *path, int flags), path, flags)
WRAP_CHECKED_OPEN(__open64_2, AT_FDCWD, (const char *path, int flags), path, flags)
WRAP_CHECKED_OPEN(__openat_2, at, (int at, const char *path, int flags), at, path, flags)
WRAP_CHECKED_OPEN(__openat64_2, at, (int at, const char *path, int flags), at, path, flags)
WRAP_FOPEN(fopen, (const char *path, const char *mode), path, mode)
WRAP_FOPEN(fopen64, (const char *path, const char *mode), path, mode)
WRAP_FOPEN(freopen, (const char *path, const char *mode, FILE *stream), path, mode, stream)
WRAP_FOPEN(freopen64, (const char *path, const char *mode, FILE *stream), path, mode, stream)
WRAP_STAT(stat, AT_FDCWD, (const char *path, void *status), path, status)
WRAP_STAT(stat64, AT_FDCWD, (const char *path, void *status), path, status)
WRAP_STAT(statx, at, (int at, const char *path, int flags, unsigned mask, void *status),
          at, path, flags, mask, status)
WRAP_STAT(access, AT_FDCWD, (const char *path, int mode), path, mode)
WRAP_STAT(faccessat, at, (int at, const char *path, int mode, int flags), at, path, mode, flags)
WRAP_LOOKUP(lstat, (const char *path, void *status), path, status)
WRAP_LOOKUP(lstat64, (const char *path, void *status), path, status)
WRAP_LOOKUP(fstatat, (int at, const char *path, void *status, int flags), at, path, status, flags)
WRAP_LOOKUP(fstatat64, (int at, const char *path, void *status, int flags), at, path, status, flags)
WRAP_NAMING(rename, EVENT_WRITE, AT_FDCWD, to, (const char *from, const char *to), from, to)
WRAP_NAMING(renameat, EVENT_WRITE, to_at, to, (int at, const char *from, int to_at, const char *to),
            at, from, to_at, to)
WRAP_NAMING(renameat2, EVENT_WRITE, to_at, to,
            (int at, const char *from, int to_at, const char *to, unsigned flags),
            at, from, to_at, to, flags)
/* What is read through a hard link does not show where it came from. */
WRAP_NAMING(link, EVENT_READ, AT_FDCWD, from, (const char *from, const char *to), from, to)
WRAP_NAMING(linkat, EVENT_READ, at, from,
            (int at, const char *from, int to_at, const char *to, int flags),
            at, from, to_at, to, flags)

WRAP(int, chdir, (const char *path))
/* clang-format on */
{
    process_note_new_dir();
    return REAL(chdir)(path);
}

WRAP(int, fchdir, (int fd))
{
    process_note_new_dir();
    return REAL(fchdir)(fd);
}

WRAP(void *, opendir, (const char *path))
{
    process_note_lookup(path);
    return REAL(opendir)(path);
}

WRAP(int, symlink, (const char *target, const char *path))
{
    process_note_symlink(AT_FDCWD, path);
    return REAL(symlink)(target, path);
}

WRAP(int, symlinkat, (const char *target, int at, const char *path))
{
    process_note_symlink(at, path);
    return REAL(symlinkat)(target, at, path);
}

WRAP(int, dlclose, (void *handle))
{
    process_note_libraries();
    process_forget_libraries();
    return REAL(dlclose)(handle);
}

WRAP(void, _exit, (int status))
{
    process_note_libraries();
    REAL(_exit)(status);
}

WRAP(void, _Exit, (int status))
{
    wrap__exit(status);
}

/* As execvp finds it; NULL if it would not. */
static const char *find_program(const char *name, char found[PATH_MAX])
{
    const char *dirs = start_variable(environ, "PATH=");
    size_t length = string_length(name);

    if (string_last_part(name) != name)
        return name;
    for (dirs = dirs ? dirs : "/bin:/usr/bin"; length; dirs++) {
        char *end = found;
        for (; *dirs && *dirs != ':'; dirs++) {
            if ((size_t)(end - found) + length + 2 < PATH_MAX)
                *end++ = *dirs;
        }
        if (length + 2 >= PATH_MAX)
            break;
        string_copy(string_copy(end, end == found ? "./" : "/"), name);
        if (executable_exists(found))
            return found;
        if (!*dirs)
            break;
    }
    return NULL;
}

/* Which of the real functions is called, and with what. */
typedef struct {
    bool searches;
    bool spawns;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} Call;

static int call_real(const Call *call, const Start *start);

static int start_program(Call call, const char *name, char *const *argv, char *const *environment)
{
    Log *log = process_log();
    int saved_errno = errno;
    char found[call.searches ? PATH_MAX : 1];
    Start start = {call.searches && name ? find_program(name, found) : name, argv,
                   .environment = environment};
    char *room[start_room(&start)];

    if (log && start.path)
        start_observe(&start, log, process_name(), room);
    if (!call.spawns)
        process_note_libraries();
    start.path = start.argv == argv ? name : start.path;
    errno = saved_errno;

    int result = call_real(&call, &start);
    if (result)
        start_failed(&start, log);
    return result;
}

WRAP(int, execve, (const char *path, char *const *argv, char *const *environment))
{
    return start_program((Call){0}, path, argv, environment);
}

WRAP(int, execvpe, (const char *name, char *const *argv, char *const *environment))
{
    return start_program((Call){.searches = true}, name, argv, environment);
}

WRAP(int, execv, (const char *path, char *const *argv))
{
    return start_program((Call){0}, path, argv, environ);
}

WRAP(int, execvp, (const char *name, char *const *argv))
{
    return start_program((Call){.searches = true}, name, argv, environ);
}

WRAP(int, execl, (const char *path, const char *first, ...))
{
    COLLECT_ARGUMENTS(first);
    va_end(more);
    return start_program((Call){0}, path, argv, environ);
}

WRAP(int, execlp, (const char *name, const char *first, ...))
{
    COLLECT_ARGUMENTS(first);
    va_end(more);
    return start_program((Call){.searches = true}, name, argv, environ);
}

WRAP(int, execle, (const char *path, const char *first, ...))
{
    COLLECT_ARGUMENTS(first);

    char *const *environment = va_arg(more, char *const *);
    va_end(more);
    return start_program((Call){0}, path, argv, environment);
}

WRAP(int, posix_spawn,
     (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions,
      const posix_spawnattr_t *attributes, char *const *argv, char *const *environment))
{
    return start_program((Call){false, true, pid, actions, attributes}, path, argv, environment);
}

WRAP(int, posix_spawnp,
     (pid_t * pid, const char *name, const posix_spawn_file_actions_t *actions,
      const posix_spawnattr_t *attributes, char *const *argv, char *const *environment))
{
    return start_program((Call){true, true, pid, actions, attributes}, name, argv, environment);
}

static int call_real(const Call *call, const Start *start)
{
    if (!call->spawns)
        return (call->searches ? REAL(execvpe) : REAL(execve))(start->path, start->argv,
                                                               start->environment);

    int result = (call->searches ? REAL(posix_spawnp) : REAL(posix_spawn))(
        call->pid, start->path, call->actions, call->attributes, start->argv, start->environment);
    /* Its actions may have taken it to a folder where the name meant something else. */
    if (result == 0 && process_log() && !start->logged)
        log_add(process_log(), EVENT_CLOSED, process_name(), NULL, start->path);
    return result;
}

WRAP(int, fexecve, (int fd, char *const *argv, char *const *environment))
{
    if (process_log())
        log_add(process_log(), EVENT_CLOSED, process_name(), NULL, argv && *argv ? *argv : "");
    return REAL(fexecve)(fd, argv, environment);
}

/* system and popen start their shell from inside libc, with whatever `environ` is meanwhile. */
static atomic_flag shell_busy = ATOMIC_FLAG_INIT;

typedef struct {
    char **own, **lent;
} Loan;

static Loan lend_environment(void)
{
    static char *room[MOST_SHELL_POINTERS];
    Log *log = process_log();
    int saved_errno = errno;
    Start start = {"/bin/sh", .environment = environ};

    if (!log)
        return (Loan){0};
    if (start_room(&start) > MOST_SHELL_POINTERS || atomic_flag_test_and_set(&shell_busy)) {
        log_add(log, EVENT_CLOSED, process_name(), NULL, start.path);
        return (Loan){0};
    }
    start_observe(&start, log, process_name(), room);
    if (!start.preloads && start.argv)
        log_add(log, EVENT_CLOSED, process_name(), NULL, "/bin/sh");

    Loan loan = {environ, (char **)start.environment};
    environ = loan.lent;
    errno = saved_errno;
    return loan;
}

static void end_loan(Loan loan)
{
    if (!loan.lent)
        return;
    if (environ == loan.lent)
        environ = loan.own;
    atomic_flag_clear(&shell_busy);
}

WRAP(int, system, (const char *command))
{
    Loan loan = lend_environment();
    int status = REAL(system)(command);

    end_loan(loan);
    return status;
}

WRAP(FILE *, popen, (const char *command, const char *mode))
{
    Loan loan = lend_environment();
    FILE *stream = REAL(popen)(command, mode);

    end_loan(loan);
    return stream;
}
