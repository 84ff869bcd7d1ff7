#include "run/keeping.h"

#include <unistd.h>

#include "base/file_kinds.h"
#include "base/fs_tree.h"
#include "base/notice.h"
#include "record/run_files.h"
#include "run/printed_secrets.h"

#define MOST_FILES 1000
#define MIB (1 << 20)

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

bool keeping_collect(const Workload *workload, const WrittenFiles *watched, const char *trace_dir,
                     GError **err)
{
    g_autoptr(GPtrArray) files = written_files_list(watched);
    double room = workload->plan->keep_limit * MIB;
    int kept = 0;

    LIST_EACH (const char, path, files) {
        g_autofree char *name = conceal_file_name(written_file_name(workload, path));
        g_autofree char *stored = run_file_stored_name(name),
                        *to = stored ? fs_join(trace_dir, stored) : NULL;
        double size = (double)fs_size(path);
        Fate fate = size > room || kept == MOST_FILES ? OVER_LIMIT
                    : access(path, R_OK) != 0         ? UNREADABLE
                    : is_private(path)                ? IS_PRIVATE
                    : !to || fs_exists(to)            ? BADLY_NAMED
                    : file_hides_secret(path)         ? HIDES_SECRET
                                                      : KEPT;
        tell(fate, workload->plan, name);
        if (fate != KEPT)
            continue;
        if (!fs_copy_file(path, to, err))
            return false;
        room -= size;
        kept++;
    }
    tell(files->len ? KEPT : NONE_WRITTEN, workload->plan, workload->variant->name);
    return true;
}
