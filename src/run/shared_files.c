#include "run/shared_files.h"

#include <string.h>

#include "base/fs.h"
#include "base/watch.h"
#include "base/words.h"
#include "run/built.h"

#define MOST_FOLDERS 1000
#define LONGEST_LOG ((size_t)1 << 20)
/* Files are dated by a clock that moves in ticks of at most this. */
#define FILE_CLOCK_TICK_US 10000

/* A file as a variant left it. */
typedef struct {
    const Workload *writer;
    char *text; /* NULL if it is gone, or too long for a log */
    size_t length;
} Written;

struct SharedFiles {
    GHashTable *written; /* {path: Written} */
    GHashTable *known;   /* of workloads */
    Listing *before;
    GHashTable *opened;
    Watch *removals; /* of scratch files, which no listing shows */
    char *clash;
};

static void written_free(void *data)
{
    g_free(((Written *)data)->text);
    g_free(data);
}

SharedFiles *shared_files_new(void)
{
    SharedFiles *files = g_new0(SharedFiles, 1);

    files->written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, written_free);
    files->known = g_hash_table_new(NULL, NULL);
    files->opened = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return files;
}

void shared_files_free(SharedFiles *files)
{
    g_hash_table_unref(files->written);
    g_hash_table_unref(files->known);
    g_hash_table_unref(files->opened);
    g_clear_pointer(&files->before, g_hash_table_unref);
    g_clear_pointer(&files->removals, watch_free);
    g_free(files->clash);
    g_free(files);
}

static void watch_folders(SharedFiles *files, const Workload *workload)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *temporary = g_environ_getenv(workload->run_environment, "TMPDIR");
    GHashTableIter each;
    void *path;

    g_clear_pointer(&files->removals, watch_free);
    files->removals = watch_new(IN_DELETE | IN_MOVED_FROM);
    WORDS_EACH (folder, WORDS(workload->cwd, "/tmp", temporary))
        g_hash_table_add(folders, g_strdup(folder));
    g_hash_table_iter_init(&each, files->before);
    while (g_hash_table_size(folders) < MOST_FOLDERS && g_hash_table_iter_next(&each, &path, NULL))
        g_hash_table_add(folders, g_path_get_dirname(path));
    for (g_hash_table_iter_init(&each, folders); g_hash_table_iter_next(&each, &path, NULL);)
        watch_add(files->removals, path);
}

GHashTable *shared_files_begin(SharedFiles *files, Workload *workload)
{
    workload_bind(workload, 0);
    g_clear_pointer(&files->before, g_hash_table_unref);
    files->before = listing_take(workload);
    watch_folders(files, workload);
    g_usleep(FILE_CLOCK_TICK_US);
    g_hash_table_remove_all(files->opened);
    return files->opened;
}

static void note_written(SharedFiles *files, const Workload *workload, const char *path,
                         bool in_place)
{
    g_autofree char *real = fs_real_path(path);
    const Written *earlier = g_hash_table_lookup(files->written, real ? real : path);
    Written *now = g_new0(Written, 1);

    now->writer = workload;
    now->text = in_place ? NULL : fs_read(path, LONGEST_LOG, &now->length, NULL);

    /* Both may add to one log. */
    bool appended = earlier && earlier->text && now->text && now->length > earlier->length &&
                    !memcmp(now->text, earlier->text, earlier->length);
    if (earlier && earlier->writer != workload && !appended && !files->clash)
        files->clash =
            g_strdup_printf("%s and %s both write %s, so they cannot run at once; have "
                            "each write to \"$CKX_RUN_DIR\", or measure without --duet",
                            earlier->writer->variant->name, workload->variant->name, path);
    g_hash_table_insert(files->written, g_strdup(real ? real : path), now);
}

/* A watch does not say who removed a file, and anything may be at work in /tmp. */
static void keep_own_removals(GHashTable *removed, const Accesses *accesses)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    void *path;

    if (!accesses || accesses->unseen)
        return;
    /* By name, since the job may have come through a link. A folder goes with its files. */
    LIST_EACH (const Access, access, accesses->files) {
        g_auto(GStrv) parts = access->kinds & ACCESS_WRITE ? text_split(access->path, "/") : NULL;
        WORDS_EACH (part, parts)
            g_hash_table_add(names, g_strdup(part));
    }
    for (g_hash_table_iter_init(&each, removed); g_hash_table_iter_next(&each, &path, NULL);)
        if (!g_hash_table_contains(names, fs_last_part(path)))
            g_hash_table_iter_remove(&each);
}

void shared_files_end(SharedFiles *files, const Workload *workload)
{
    g_autoptr(GHashTable) removed = watch_take(files->removals);
    g_autoptr(Listing) after = listing_take(workload);
    GHashTableIter each;
    void *path, *stamp;

    for (g_hash_table_iter_init(&each, after); g_hash_table_iter_next(&each, &path, &stamp);) {
        if (!text_equal(stamp, g_hash_table_lookup(files->before, path)))
            note_written(files, workload, path, false);
    }
    for (g_hash_table_iter_init(&each, files->opened); g_hash_table_iter_next(&each, &path, NULL);)
        note_written(files, workload, path, true);
    keep_own_removals(removed, workload->accesses);
    for (g_hash_table_iter_init(&each, removed); g_hash_table_iter_next(&each, &path, NULL);)
        note_written(files, workload, path, true);
    g_hash_table_add(files->known, (void *)workload);
}

bool shared_files_knows(const SharedFiles *files, const Workload *workload)
{
    return g_hash_table_contains(files->known, workload);
}

const char *shared_files_clash(const SharedFiles *files)
{
    return files->clash;
}
