/*
 * The memory that ckx shares with all processes of an observed job. They add events without a lock,
 * so that none can be held up by another, and ckx reads them once the job is over.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define LOG_VARIABLE "CKX_OBSERVE"
#define LOG_BYTES (16 << 20)
#define LOG_PROGRAM_SLOTS 127
#define LOG_LOOKUP_SLOTS 65521

/* An event is its kind and the name of the process, a NUL, an absolute path, and a NUL. */
typedef enum {
    EVENT_NONE,
    EVENT_READ = 'r',
    EVENT_WRITE = 'w',
    EVENT_STAT = 's', /* by a build tool, which need not read what is up to date */
    EVENT_TEST = 't', /* by a shell */
    EVENT_EXEC = 'x',
    EVENT_LOAD = 'l',
    EVENT_OPERAND = 'o',    /* a program's first, which to an interpreter is its script */
    EVENT_NO_PRELOAD = 'p', /* an item of the user's LD_PRELOAD, as given, that was not loaded */
    EVENT_LOOKUP = 'k',     /* a path that was not there, or a folder that was listed */
    /* Programs that were not followed: */
    EVENT_CLOSED = 'C', /* it takes no preloaded library, or does not go through it */
    EVENT_PRIVILEGED = 'P',
    EVENT_REPEATED = 'R', /* following it once more would have slowed a timed run */
} EventKind;

typedef struct {
    /* From ckx. */
    bool timed;
    bool lookups; /* are wanted, as for a build that is to be cached */
    int64_t began_ns;
    uint16_t machine;             /* the library's, as in an ELF header */
    char loader[64];              /* likewise */
    char variable[64];            /* LOG_VARIABLE=PATH */
    char library[40], filter[40]; /* the paths of libckx-observe.so and ckx-observe */
    char socket[32];              /* abstract; where ckx-observe hands in its listener */

    atomic_uint length;      /* of `events`; past their room if some were dropped */
    atomic_int on_their_way; /* programs that were given the library, and have not loaded it */
    atomic_bool gave_up;     /* on files, to keep within the allowance */
    atomic_uint spent_ns[2]; /* by estimate, on files and on repeated programs */
    atomic_uchar started[LOG_PROGRAM_SLOTS]; /* whether a program with this hash has been */
    char events[];
} Log;

/* After the events come the hashes of recent look-ups, which every compiler would repeat. */
#define LOG_LOOKUP_BYTES (LOG_LOOKUP_SLOTS * sizeof(atomic_uint))
#define LOG_ROOM (LOG_BYTES - sizeof(Log) - LOG_LOOKUP_BYTES)

typedef enum { SPEND_ON_FILES, SPEND_ON_PROGRAMS } Spending;

int64_t log_clock_ns(void);
/* Whether a timed run can afford this much more. */
bool log_spend(Log *log, Spending what, unsigned cost_ns);
/* `dir` may be NULL. */
void log_add(Log *log, EventKind kind, const char *process, const char *dir, const char *path);
/* As log_add, for a path that may be relative to `at`, as in openat. */
void log_add_at(Log *log, EventKind kind, const char *process, int at, const char *path);
EventKind event_of_open(int flags);
