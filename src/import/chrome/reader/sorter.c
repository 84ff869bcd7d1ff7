#include "import/chrome/reader/sorter.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/interrupt.h"

#define SLICES_READ_AT_ONCE 1024

/* A sorted part of the file. */
typedef struct {
    guint64 next, end; /* in slices */
    size_t at, count;
    Slice slices[SLICES_READ_AT_ONCE];
} Batch;

struct Sorter {
    const char *dir;
    guint held;
    GArray *slices;
    Fd file;
    guint64 written;
    GPtrArray *batches;
};

Sorter *sorter_new(const char *dir, guint held)
{
    Sorter *sorter = g_new(Sorter, 1);

    *sorter = (Sorter){dir, held, g_array_new(false, false, sizeof(Slice)), .file = -1,
                       .batches = g_ptr_array_new_with_free_func(g_free)};
    return sorter;
}

void sorter_free(Sorter *sorter)
{
    g_array_unref(sorter->slices);
    g_ptr_array_unref(sorter->batches);
    fd_close(sorter->file);
    g_free(sorter);
}

static int compare_slices(const void *left, const void *right)
{
    const Slice *a = left, *b = right;

    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    if (a->end_ns != b->end_ns)
        return a->end_ns > b->end_ns ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static bool write_batch(Sorter *sorter, GError **err)
{
    GArray *slices = sorter->slices;

    if (sorter->file < 0) {
        g_autofree char *path = fs_join(sorter->dir, ".sorting-XXXXXX");
        if ((sorter->file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600)) >= 0)
            unlink(path);
    }
    g_array_sort(slices, compare_slices);
    if (sorter->file < 0 || !fs_write_all(sorter->file, slices->data, slices->len * sizeof(Slice)))
        return fail_errno(err, "cannot write in %s", sorter->dir);

    Batch *batch = g_new0(Batch, 1);
    batch->next = sorter->written;
    batch->end = sorter->written += slices->len;
    g_ptr_array_add(sorter->batches, batch);
    g_array_set_size(slices, 0);
    return true;
}

bool sorter_add(Sorter *sorter, const Slice *slice, GError **err)
{
    if (sorter->slices->len == sorter->held && !write_batch(sorter, err))
        return false;
    g_array_append_vals(sorter->slices, slice, 1);
    return true;
}

static bool refill(const Sorter *sorter, Batch *batch, GError **err)
{
    batch->at = 0;
    batch->count = MIN(batch->end - batch->next, SLICES_READ_AT_ONCE);

    size_t bytes = batch->count * sizeof(Slice);
    if (pread(sorter->file, batch->slices, bytes, (off_t)(batch->next * sizeof(Slice))) !=
        (ssize_t)bytes)
        return fail_errno(err, "cannot read back what was written in %s", sorter->dir);
    batch->next += batch->count;
    return interrupt_check(err);
}

static int compare_batches(const void *left, const void *right)
{
    const Batch *a = *(Batch *const *)left, *b = *(Batch *const *)right;
    return compare_slices(&a->slices[a->at], &b->slices[b->at]);
}

/* Traces are nearly in order, so the first batch seldom has far to move. */
static bool merge(Sorter *sorter, SliceVisitor *visit, void *data, GError **err)
{
    GPtrArray *batches = sorter->batches;

    for (guint i = 0; i < batches->len; i++) {
        if (!refill(sorter, batches->pdata[i], err))
            return false;
    }
    g_ptr_array_sort(batches, compare_batches);
    while (batches->len) {
        void **all = batches->pdata;
        Batch *first = all[0];
        if (!visit(&first->slices[first->at++], data, err) ||
            (first->at == first->count && !refill(sorter, first, err)))
            return false;
        if (!first->count) {
            g_ptr_array_remove_index(batches, 0);
            continue;
        }
        for (guint i = 1; i < batches->len && compare_batches(&all[i - 1], &all[i]) > 0; i++) {
            all[i - 1] = all[i];
            all[i] = first;
        }
    }
    return true;
}

bool sorter_each(Sorter *sorter, SliceVisitor *visit, void *data, GError **err)
{
    if (sorter->batches->len)
        return write_batch(sorter, err) && merge(sorter, visit, data, err);
    g_array_sort(sorter->slices, compare_slices);
    for (guint i = 0; i < sorter->slices->len; i++) {
        if (!visit(&g_array_index(sorter->slices, Slice, i), data, err))
            return false;
    }
    return true;
}
