#include "store/batch.h"

#include <string.h>
#include <unistd.h>

#include "base/fields.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/paths.h"

/* Outside every repo, so that an archive cannot bring a list of its own. */
#define PENDING_DIR "pending"
#define MAX_LIST_BYTES ((size_t)1 << 30)

struct Batch {
    GPtrArray *from, *to;
    GPtrArray *scratches; /* borrowed */
    guint first_mark;     /* 0 if there is none */
    bool only_forward;
};

Batch *batch_new(void)
{
    Batch *batch = g_new(Batch, 1);

    *batch = (Batch){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
                     g_ptr_array_new(), 0, false};
    return batch;
}

void batch_free(Batch *batch)
{
    g_ptr_array_unref(batch->from);
    g_ptr_array_unref(batch->to);
    g_ptr_array_unref(batch->scratches);
    g_free(batch);
}

void batch_add(Batch *batch, const char *from, const char *to)
{
    g_ptr_array_add(batch->from, g_strdup(from));
    g_ptr_array_add(batch->to, g_strdup(to));
}

void batch_add_mark(Batch *batch, const char *from, const char *to)
{
    batch->first_mark = batch->first_mark ? batch->first_mark : batch->from->len;
    batch_add(batch, from, to);
}

void batch_add_missing(Batch *batch, const char *from, const char *to)
{
    if (!fs_exists(to)) {
        batch_add(batch, from, to);
        return;
    }
    unlink(from); /* a file that is there already need not be synced */

    /* Folders go first: seen without its recording, a point file would pass for CK's own. */
    g_autoptr(GPtrArray) names = fs_list(from);
    for (int folders = 1; folders >= 0; folders--) {
        LIST_EACH (const char, name, names) {
            g_autofree char *source = fs_join(from, name), *target = fs_join(to, name);
            if (fs_is_dir(source) == folders)
                batch_add_missing(batch, source, target);
        }
    }
}

void batch_use(Batch *batch, const Scratch *scratch)
{
    g_ptr_array_add(batch->scratches, (void *)scratch);
}

/* A file that is replaced could not tell whether the first rename has been made. */
bool batch_only_forward(Batch *batch, const Scratch *scratch, GError **err)
{
    g_autofree char *from = fs_join(scratch, "planned"), *to = fs_join(scratch, "begun");

    batch->only_forward = true;
    batch_use(batch, scratch);
    batch_add(batch, from, to);
    return fs_write(from, "", 0, FS_DERIVED, err);
}

/* The folders that `count` renames change. */
static bool sync_folders(const Batch *batch, guint first, guint count, GError **err)
{
    g_autoptr(GHashTable) synced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < 2 * count; i++) {
        char *dir = g_path_get_dirname(i < count ? batch->to->pdata[first + i]
                                                 : batch->from->pdata[first + i - count]);
        if (g_hash_table_add(synced, dir) && fs_is_dir(dir) && !fs_sync(dir, err))
            return false;
    }
    return true;
}

/* A rename that has been made already is no fault. */
static bool move(const Batch *batch, guint index, GError **err)
{
    const char *from = batch->from->pdata[index], *to = batch->to->pdata[index];
    g_autofree char *origin = g_path_get_dirname(from);

    if (!fs_is_present(from))
        return fs_is_present(to) || fs_is_dir(origin) || fail(err, "%s is missing", origin);
    return rename(from, to) == 0 || fail_errno(err, "cannot move %s to %s", from, to);
}

/* Sets *done to the number of renames made. The first reaches the disk before any other. */
static bool move_all(const Batch *batch, guint *done, GError **err)
{
    guint synced = 0;

    for (*done = 0; *done < batch->from->len; ++*done) {
        bool waits = *done == 1 || (batch->first_mark && *done >= batch->first_mark);
        if ((waits && !sync_folders(batch, synced, *done - synced, err)) ||
            !move(batch, *done, err))
            return false;
        synced = waits ? *done : synced;
    }
    return sync_folders(batch, 0, *done, err);
}

static bool move_back(const Batch *batch, guint done)
{
    for (guint i = done; i-- > 0;) {
        if ((i == 0 && !sync_folders(batch, 0, done, NULL)) ||
            rename(batch->to->pdata[i], batch->from->pdata[i]) != 0)
            return false;
    }
    return sync_folders(batch, 0, MIN(done, 1), NULL);
}

static bool write_list(const Batch *batch, const char *path, GError **err)
{
    g_autoptr(GString) list = g_string_new(NULL);

    for (guint i = 0; i < batch->from->len; i++) {
        g_string_append_c(g_string_append(list, batch->from->pdata[i]), '\0');
        g_string_append_c(g_string_append(list, batch->to->pdata[i]), '\0');
    }
    return fs_write(path, list->str, list->len, FS_DURABLE, err);
}

static Batch *read_list(const char *path, GError **err)
{
    size_t length;
    g_autofree char *list = fs_read(path, MAX_LIST_BYTES, &length, err);
    g_autoptr(Batch) batch = batch_new();

    if (!list)
        return NULL;
    for (const char *from = list, *to; from < list + length; from = to + strlen(to) + 1) {
        to = from + strlen(from) + 1;
        if (to >= list + length || *from != '/' || *to != '/') {
            error_set(err, CKX_FAILED, "its list is damaged");
            return NULL;
        }
        batch_add(batch, from, to);
    }
    return g_steal_pointer(&batch);
}

static bool drop_list(const char *path, GError **err)
{
    return fs_remove_tree(path, err) && fs_sync_parent(path, err);
}

static bool finish(const char *path, GError **err)
{
    g_autoptr(Batch) batch = read_list(path, err);
    guint done;

    if (!batch)
        return false;

    bool committed = batch->from->len &&
                     (!fs_is_present(batch->from->pdata[0]) || fs_is_present(batch->to->pdata[0]));
    return (!committed || move_all(batch, &done, err)) && drop_list(path, err);
}

/* The caller has the lock, so no list there is of a ckx that still runs. */
static void finish_all(const char *pending)
{
    g_autoptr(GPtrArray) names = fs_list(pending);

    LIST_EACH (const char, name, names) {
        g_autofree char *path = fs_join(pending, name);
        g_autoptr(GError) obstacle = NULL;
        if (!fs_is_draft(path) && !finish(path, &obstacle))
            warn("a change that was cut short cannot be finished yet: %s. Its files are safe for "
                 "as long as %s exists",
                 obstacle->message, path);
    }
}

void batch_recover(void)
{
    g_autofree char *pending = path_in_home(PENDING_DIR);
    g_auto(Fd) lock = fs_try_lock(pending);

    if (lock >= 0)
        finish_all(pending);
}

GPtrArray *batch_list_stuck(void)
{
    g_autofree char *pending = path_in_home(PENDING_DIR);
    g_auto(Fd) lock = fs_try_lock(pending);
    g_autoptr(GPtrArray) names = fs_list(pending);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; lock >= 0 && i < names->len; i++) {
        if (!fs_is_draft(names->pdata[i]))
            g_ptr_array_add(paths, fs_join(pending, names->pdata[i]));
    }
    return paths;
}

static bool run_from_list(const Batch *batch, const char *pending, GError **err)
{
    g_autofree char *name = uid_random(), *path = fs_join(pending, name);
    guint done = 0;

    LIST_EACH (const Scratch, scratch, batch->scratches) {
        if (!scratch_pin(scratch, path, err))
            return false;
    }
    if (write_list(batch, path, err) && move_all(batch, &done, err))
        return drop_list(path, err);
    if (done < batch->from->len && (done < 2 || !batch->only_forward) && move_back(batch, done))
        drop_list(path, NULL);
    else
        error_append(err, "; the next command will finish the change");
    return false;
}

bool batch_run(Batch *batch, GError **err)
{
    g_autofree char *pending = path_in_home(PENDING_DIR);
    guint done;

    LIST_EACH (const Scratch, scratch, batch->scratches) {
        if (!fs_sync_tree(scratch, err))
            return false;
    }
    if (batch->from->len < 2)
        return move_all(batch, &done, err);

    g_auto(Fd) lock = fs_make_lasting_dirs(pending, err) ? fs_lock(pending, err) : -1;
    if (lock < 0)
        return false;
    finish_all(pending);
    return run_from_list(batch, pending, err);
}
