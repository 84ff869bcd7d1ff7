#include "base/activity.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/fs_tree.h"
#include "base/words.h"

#define LONGEST_FILE ((size_t)1 << 20)
#define DELETED " (deleted)"

typedef struct {
    int alive, running;
} Threads;

static char *read_proc(const char *dir, const char *name, const char *file)
{
    g_autofree char *path = fs_join(dir, name, file);
    return fs_read(path, LONGEST_FILE, NULL, NULL);
}

static void note_open_files(GHashTable *written, const char *process)
{
    g_autofree char *dir = fs_join(process, "fd");
    g_autoptr(GPtrArray) numbers = fs_list(dir);

    for (guint i = 0; i < numbers->len; i++) {
        g_autofree char *link = fs_join(dir, numbers->pdata[i]),
                        *info = read_proc(process, "fdinfo", numbers->pdata[i]);
        const char *field = info ? strstr(info, "flags:") : NULL;
        long flags = field ? strtol(field + strlen("flags:"), NULL, 8) : O_RDONLY;
        g_autofree char *path =
            (flags & O_ACCMODE) != O_RDONLY && !(flags & O_APPEND) && fs_is_file(link)
                ? g_file_read_link(link, NULL)
                : NULL;
        if (path && !g_str_has_suffix(path, DELETED))
            g_hash_table_add(written, g_steal_pointer(&path));
    }
}

static void look_at(Activity *activity, const char *pid, bool counted, Threads *threads)
{
    g_autofree char *process = fs_join("/proc", pid), *dir = fs_join(process, "task");
    g_autoptr(GPtrArray) tasks = fs_list(dir);

    for (guint i = 0; i < tasks->len; i++) {
        g_autofree char *status = counted ? read_proc(dir, tasks->pdata[i], "stat") : NULL,
                        *list = read_proc(dir, tasks->pdata[i], "children");
        const char *state = status ? g_strrstr(status, ") ") : NULL;
        g_auto(GStrv) children = text_split(list, " \n");
        threads->alive += state && !strchr("ZX", state[2]);
        threads->running += state && state[2] == 'R';
        WORDS_EACH (child, children)
            look_at(activity, child, true, threads);
    }
    if (counted && activity->written)
        note_open_files(activity->written, process);
}

long activity_pause_ns(void)
{
    return (long)(g_random_double_range(0.5, 1.5) * ACTIVITY_PERIOD_MS * 1e6);
}

void activity_look(Activity *activity)
{
    g_autofree char *pid = g_strdup_printf("%d", (int)activity->ancestor);
    gint64 now = g_get_monotonic_time();
    double passed = activity->last_look ? (double)(now - activity->last_look) / G_USEC_PER_SEC
                                        : ACTIVITY_PERIOD_MS / 1e3;
    Threads threads = {0};

    activity->last_look = now;
    look_at(activity, pid, false, &threads);
    if (activity->next)
        activity_look(activity->next);
    if (!threads.alive)
        return;
    activity->waiting += threads.running ? 0 : passed;
    activity->parallel += threads.running > 1 ? passed : 0;
}
