#include "archive/write_behind.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/fs.h"

#define PAUSE_MICROSECONDS 100000

struct WriteBehind {
    Fd dir;
    GAsyncQueue *stop;
    GThread *thread;
};

/* Returns the first failure's errno. */
static void *sync_until_stopped(void *data)
{
    const WriteBehind *writer = data;

    while (!g_async_queue_timeout_pop(writer->stop, PAUSE_MICROSECONDS)) {
        if (syncfs(writer->dir) != 0)
            return GINT_TO_POINTER(errno);
    }
    return NULL;
}

static void write_behind_free(WriteBehind *writer)
{
    fd_close(writer->dir);
    g_async_queue_unref(writer->stop);
    g_free(writer);
}

WriteBehind *write_behind_start(const char *dir)
{
    WriteBehind *writer = g_new0(WriteBehind, 1);

    writer->dir = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    writer->stop = g_async_queue_new();
    if (writer->dir >= 0)
        writer->thread = g_thread_try_new("sync", sync_until_stopped, writer, NULL);
    if (writer->thread)
        return writer;
    write_behind_free(writer);
    return NULL;
}

bool write_behind_stop(WriteBehind *writer, GError **err)
{
    if (!writer)
        return true;
    g_async_queue_push(writer->stop, writer);

    int cause = GPOINTER_TO_INT(g_thread_join(writer->thread));
    write_behind_free(writer);
    errno = cause;
    return !cause || fail_errno(err, "cannot write its files");
}
