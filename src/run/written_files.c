#include "run/written_files.h"

#include <sys/stat.h>
#include <time.h>

#include "base/fs.h"
#include "base/words.h"
#include "run/matching.h"

#define LONGEST_TICK_MICROSECONDS 1100000

struct WrittenFiles {
    const Workload *workload;
    GStrv patterns;
    int seed;
    GHashTable *before; /* {path: its stamp} */
};

static GPtrArray *files_now(const WrittenFiles *written)
{
    return matching_files(written->workload, AS_WORDS(written->patterns), written->workload->cwd,
                          written->seed, false);
}

static gint64 microseconds(struct timespec time)
{
    return (gint64)time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

/* *settled is raised to when another write would show in the stamp. */
static char *stamp_of(const char *path, gint64 *settled)
{
    struct stat status = {0};

    lstat(path, &status);
    if (settled)
        *settled = MAX(*settled, microseconds(status.st_ctim) +
                                     (status.st_ctim.tv_nsec ? 1 : G_USEC_PER_SEC));
    return g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                           (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/* Files are dated by a clock that moves in ticks, and a short run fits within one. */
static void await_tick(gint64 settled)
{
    struct timespec now;

    while (clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 && microseconds(now) < settled &&
           settled - microseconds(now) < LONGEST_TICK_MICROSECONDS)
        g_usleep(1000);
}

WrittenFiles *written_files_begin(const Workload *workload, GStrv patterns, int seed)
{
    WrittenFiles *written = g_new(WrittenFiles, 1);
    gint64 settled = 0;

    *written = (WrittenFiles){workload, patterns, seed,
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};

    g_autoptr(GPtrArray) files = files_now(written);
    LIST_EACH (const char, path, files)
        g_hash_table_insert(written->before, g_strdup(path), stamp_of(path, &settled));
    await_tick(settled);
    return written;
}

void written_files_free(WrittenFiles *written)
{
    g_hash_table_unref(written->before);
    g_free(written);
}

GPtrArray *written_files_list(const WrittenFiles *written)
{
    g_autoptr(GPtrArray) files = files_now(written);
    GPtrArray *changed = g_ptr_array_new_with_free_func(g_free);

    LIST_EACH (const char, path, files) {
        g_autofree char *stamp = stamp_of(path, NULL);
        if (!text_equal(stamp, g_hash_table_lookup(written->before, path)))
            g_ptr_array_add(changed, g_strdup(path));
    }
    return changed;
}

const char *written_file_name(const Workload *workload, const char *path)
{
    WORDS_EACH (folder,
                WORDS(workload->run_dir, g_environ_getenv(workload->environment, "CKX_VARIANT_DIR"),
                      workload->cwd)) {
        const char *rest = text_after(path, folder);
        if (rest && *rest == '/')
            return rest + 1;
    }
    return fs_last_part(path);
}
