/* The harness for what an observed job controls: the start of a program's file, and the log. */
#include <string.h>
#include <sys/stat.h>

#include "base/events.h"
#include "fuzz.h"
#include "observe/executable.h"

void fuzz_observe(const char *data, size_t size)
{
    g_autofree Log *log = g_malloc0(sizeof(Log) + size);
    g_autoptr(Accesses) accesses = accesses_new();
    Executable executable;

    sandbox_write("input", data, size);
    chmod("input", 0755);
    executable_read("input", &executable);
    if (!memchr(executable.interpreter, 0, sizeof executable.interpreter) ||
        !memchr(executable.first_library, 0, sizeof executable.first_library))
        finding("a name has no end");

    memcpy(log->events, data, size);
    log->length = size;
    events_read(log, accesses);
    LIST_EACH (const Access, access, accesses->files) {
        if (*access->path != '/')
            finding("%s is not absolute", access->path);
    }
    if (accesses->unseen && !g_utf8_validate(accesses->unseen, -1, NULL))
        finding("a reason is not UTF-8");
}
