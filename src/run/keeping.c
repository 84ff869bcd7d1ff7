#include "run/keeping.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file_kinds.h"
#include "base/fs_tree.h"
#include "base/notice.h"
#include "base/words.h"
#include "record/run_files.h"
#include "run/matching.h"
#include "run/printed_secrets.h"

#define MOST_FILES 1000
#define MIB (1 << 20)
#define LONGEST_TICK_MICROSECONDS 1100000

typedef enum {
    KEPT,
    IS_PRIVATE,
    HIDES_SECRET,
    OVER_LIMIT,
    BADLY_NAMED,
    UNREADABLE,
    NONE_WRITTEN,
    FATES
} Fate;

struct Keeping {
    const Workload *workload;
    int seed;
    GHashTable *before; /* {path: its stamp} */
};

static GPtrArray *files_now(const Keeping *keeping)
{
    const Workload *workload = keeping->workload;
    return matching_files(workload, AS_WORDS(workload->plan->keep), workload->cwd, keeping->seed,
                          false);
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

Keeping *keeping_begin(const Workload *workload, int seed)
{
    Keeping *keeping = g_new(Keeping, 1);
    gint64 settled = 0;

    *keeping =
        (Keeping){workload, seed, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};

    g_autoptr(GPtrArray) files = files_now(keeping);
    LIST_EACH (const char, path, files)
        g_hash_table_insert(keeping->before, g_strdup(path), stamp_of(path, &settled));
    await_tick(settled);
    return keeping;
}

void keeping_free(Keeping *keeping)
{
    g_hash_table_unref(keeping->before);
    g_free(keeping);
}

/* The rest of a path could name the user. */
static const char *name_of(const Workload *workload, const char *path)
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

/* A link among the folders can give a private file a harmless path. */
static bool is_private(const char *path)
{
    g_autofree char *real = fs_real_path(path);
    return file_is_private(path, path) || (real && name_is_private(real));
}

static void tell(Fate fate, const Plan *plan, const char *name)
{
    static bool told[FATES]; /* each run is likely to leave the same */

    if (fate == KEPT || told[fate])
        return;
    told[fate] = true;
    if (fate == NONE_WRITTEN)
        warn("--keep matches no file that a run of %s wrote", name);
    else if (fate == OVER_LIMIT)
        warn("--keep leaves out %s: a run may keep %d files and %g MiB, which --keep_limit raises",
             name, MOST_FILES, plan->keep_limit);
    else
        warn("--keep leaves out %s: %s", name,
             fate == IS_PRIVATE ? "it looks private"
             : fate == HIDES_SECRET
                 ? "it holds a secret, which cannot be concealed in gzip or UTF-16"
             : fate == UNREADABLE ? "it cannot be read"
                                  : "its name is too long, or is another file's too");
}

bool keeping_collect(const Keeping *keeping, const char *trace_dir, GError **err)
{
    const Workload *workload = keeping->workload;
    g_autoptr(GPtrArray) files = files_now(keeping);
    double room = workload->plan->keep_limit * MIB;
    int written = 0, kept = 0;

    LIST_EACH (const char, path, files) {
        g_autofree char *stamp = stamp_of(path, NULL);
        if (text_equal(stamp, g_hash_table_lookup(keeping->before, path)))
            continue;

        g_autofree char *name = conceal_file_name(name_of(workload, path));
        g_autofree char *stored = run_file_stored_name(name),
                        *to = stored ? fs_join(trace_dir, stored) : NULL;
        double size = (double)fs_size(path);
        Fate fate = size > room || kept == MOST_FILES ? OVER_LIMIT
                    : access(path, R_OK) != 0         ? UNREADABLE
                    : is_private(path)                ? IS_PRIVATE
                    : !to || fs_exists(to)            ? BADLY_NAMED
                    : file_hides_secret(path)         ? HIDES_SECRET
                                                      : KEPT;
        written++;
        tell(fate, workload->plan, name);
        if (fate != KEPT)
            continue;
        if (!fs_copy_file(path, to, err))
            return false;
        room -= size;
        kept++;
    }
    tell(written ? KEPT : NONE_WRITTEN, workload->plan, workload->variant->name);
    return true;
}
