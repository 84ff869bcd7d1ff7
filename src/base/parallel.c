#include "base/parallel.h"

#include <stdbool.h>

void parallel_each(const GPtrArray *items, GFunc step, void *data, int threads)
{
    GThreadPool *pool =
        threads > 1 && items->len > 1
            ? g_thread_pool_new(step, data, MIN(threads, (int)items->len), true, NULL)
            : NULL;

    for (guint i = 0; i < items->len; i++) {
        if (pool)
            g_thread_pool_push(pool, items->pdata[i], NULL);
        else
            step(items->pdata[i], data);
    }
    if (pool)
        g_thread_pool_free(pool, false, true);
}
