#include "base/events.h"

#include <string.h>

#include "base/fs.h"
#include "base/readers.h"
#include "base/text.h"

#define TO_SEE_ALL "; with --warmup=1 it is seen in full"

static void note_missing_preload(Accesses *accesses, const char *process, const char *library)
{
    g_autofree char *text =
        g_strdup_printf("%s ran without %s, which LD_PRELOAD names", process, library);

    /* A probe's library is not the user's wish, and the probe tells of what it missed. */
    if (!strchr(library, ':') && text_after(fs_last_part(library), "libckx-"))
        return;
    if (!accesses->missing_preload)
        accesses->missing_preload = g_utf8_make_valid(text, -1);
}

static int kinds_of(EventKind kind, const char *process, const char *path)
{
    switch (kind) {
    case EVENT_READ:
        return ACCESS_READ | (reads_only_data(process) ? 0 : ACCESS_PROCESSED) |
               (reads_as_code(process, path) ? ACCESS_AS_CODE : 0);
    case EVENT_WRITE:
        return ACCESS_WRITE;
    case EVENT_STAT: /* with all in its cache, ccache only looks at the compiler */
        return text_equal(process, "ccache") && fs_is_program(path) ? ACCESS_EXEC : ACCESS_STAT;
    case EVENT_TEST:
        return ACCESS_TESTED;
    case EVENT_EXEC:
        return ACCESS_EXEC;
    case EVENT_LOAD:
        return ACCESS_LOAD;
    case EVENT_OPERAND:
        return is_interpreter(process) ? ACCESS_AS_SCRIPT : 0;
    default:
        return 0;
    }
}

static void take_event(Accesses *accesses, bool timed, EventKind kind, const char *process,
                       const char *path)
{
    int kinds = *path == '/' ? kinds_of(kind, process, path) : 0;

    if (kinds)
        accesses_add(accesses, path, kinds);
    else if (kind == EVENT_LOOKUP && accesses->lookups)
        g_ptr_array_add(accesses->lookups, g_strdup(path));
    else if (kind == EVENT_NO_PRELOAD)
        note_missing_preload(accesses, process, path);
    else if (kind == EVENT_PRIVILEGED)
        accesses_miss(accesses, "%s runs with privileges, and cannot be observed",
                      fs_last_part(path));
    else if (kind == EVENT_REPEATED)
        accesses_miss(accesses, "%s was started too often to observe in a timed run" TO_SEE_ALL,
                      fs_last_part(path));
    else if (kind == EVENT_CLOSED)
        accesses_miss(accesses, "%s could not be observed%s", fs_last_part(path),
                      timed ? " in a timed run; --warmup=1 may help" : "");
}

void events_read(const Log *log, Accesses *accesses)
{
    size_t length = MIN(log->length, LOG_ROOM);
    /* The job could write anything there, and one that was killed leaves zeros. */
    g_autoptr(GString) events = g_string_append_c(g_string_new_len(log->events, (gssize)length), 0);

    for (const char *at = events->str; at < events->str + length; at++) {
        if (!*at)
            continue;

        const char *path = at + strlen(at) + 1;
        take_event(accesses, log->timed, (EventKind)*at, at + 1, path);
        at = path + strlen(path);
    }
    if (log->gave_up && log->timed)
        accesses_miss(accesses, "it opens too many files to observe in a timed run" TO_SEE_ALL);
    if (log->gave_up || log->length > LOG_ROOM)
        accesses_miss(accesses, "it opens more files than ckx can follow");
    if (log->on_their_way > 0)
        accesses_miss(accesses, "a program ended before it could be observed");
}
