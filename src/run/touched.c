#include "run/touched.h"

#include <fcntl.h>
#include <string.h>

#include "base/file_kinds.h"
#include "base/fs.h"
#include "base/text.h"
#include "machine/software.h"

static void file_free(TouchedFile *file)
{
    g_free(file->path);
    g_free(file->real);
    g_free(file);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TouchedFile, file_free)

bool file_status(const char *path, struct statx *status)
{
    return statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, status) == 0;
}

/* NULL unless it is a plain file that is still there. */
static TouchedFile *file_of(const Access *access)
{
    g_autoptr(TouchedFile) file = g_new0(TouchedFile, 1);
    g_autofree char *source = source_of_bytecode(access->path);
    const char *path = source ? source : access->path;

    if (text_after(path, "/proc/") || text_after(path, "/sys/") ||
        !file_status(path, &file->status) || !S_ISREG(file->status.stx_mode) ||
        !(file->real = fs_real_path(path)))
        return NULL;
    file->kinds = source ? access->kinds & ~ACCESS_WRITE : access->kinds;
    file->path = g_canonicalize_filename(path, NULL);

    /* After a link, .. is not the folder that the name suggests. */
    g_autofree char *check = strstr(path, "/..") ? fs_real_path(file->path) : g_strdup(file->real);
    if (!text_equal(check, file->real) || text_after(path, "/dev/fd/") ||
        text_equal(path, "/dev/stdin")) {
        g_free(file->path);
        file->path = g_strdup(file->real);
    }
    return g_steal_pointer(&file);
}

static int by_path(const void *left, const void *right)
{
    return strcmp((*(TouchedFile *const *)left)->path, (*(TouchedFile *const *)right)->path);
}

GPtrArray *touched_files(const Accesses *accesses)
{
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)file_free);
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);

    LIST_EACH (const Access, access, accesses->files) {
        TouchedFile *file = file_of(access);
        if (!file)
            continue;
        g_ptr_array_add(files, file);
        g_hash_table_insert(
            kinds, file->real,
            GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(kinds, file->real)) | file->kinds));
    }
    LIST_EACH (TouchedFile, file, files)
        file->kinds = GPOINTER_TO_INT(g_hash_table_lookup(kinds, file->real));
    g_ptr_array_sort(files, by_path);
    return files;
}

static bool is_after(struct statx_timestamp time, gint64 moment)
{
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000 > moment;
}

bool was_born_after(const struct statx *status, gint64 moment)
{
    return status->stx_mask & STATX_BTIME && is_after(status->stx_btime, moment);
}

bool was_changed_after(const struct statx *status, gint64 moment)
{
    return is_after(status->stx_ctime, moment);
}

/* A source with a new date was only touched. */
bool file_was_made(const TouchedFile *file, gint64 moment)
{
    return file->kinds & ACCESS_WRITE || was_born_after(&file->status, moment) ||
           (is_after(file->status.stx_mtime, moment) && !file_is_source(file->path, file->real));
}
