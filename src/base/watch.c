#include "base/watch.h"

#include <unistd.h>

#include "base/fs.h"

struct Watch {
    Fd fd;
    uint32_t events;
    GHashTable *paths; /* by watch descriptor */
};

Watch *watch_new(uint32_t events)
{
    Watch *watch = g_new(Watch, 1);

    *watch = (Watch){-1, events, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return watch;
}

void watch_free(Watch *watch)
{
    fd_close(watch->fd);
    g_hash_table_unref(watch->paths);
    g_free(watch);
}

void watch_add(Watch *watch, const char *path)
{
    watch->fd = watch->fd < 0 ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : watch->fd;

    int number = inotify_add_watch(watch->fd, path, watch->events);
    if (number >= 0)
        g_hash_table_insert(watch->paths, GINT_TO_POINTER(number), g_strdup(path));
}

GHashTable *watch_take(Watch *watch)
{
    GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    _Alignas(struct inotify_event) char buffer[16384];

    for (ssize_t got; watch->fd >= 0 && (got = read(watch->fd, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + got;) {
            const struct inotify_event *event = (const void *)at;
            const char *path = g_hash_table_lookup(watch->paths, GINT_TO_POINTER(event->wd));
            if (path && event->mask & watch->events)
                g_hash_table_add(paths, fs_join(path, event->len ? event->name : NULL));
            at += sizeof *event + event->len;
        }
    }
    return paths;
}
