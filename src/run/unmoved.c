#include "run/unmoved.h"

#include "base/fs.h"
#include "link/image.h"
#include "run/code.h"

Watch *unmoved_watch(const Session *session)
{
    Watch *watch = watch_new(IN_OPEN);

    LIST_EACH (const Workload, workload, session->workloads) {
        LIST_EACH (const char, path, workload->unnamed_code)
            watch_add(watch, path);
    }
    return watch;
}

void unmoved_forget(Watch *watch)
{
    g_hash_table_unref(watch_take(watch));
}

void unmoved_note(Watch *watch, Workload *workload, Run *run)
{
    g_autoptr(GHashTable) opened = watch_take(watch);

    for (guint i = g_hash_table_size(opened) ? list_length(workload->unnamed_code) : 0; i-- > 0;) {
        const char *path = workload->unnamed_code->pdata[i];
        if (!g_hash_table_contains(opened, path))
            continue;

        g_autofree char *digest = image_digest(path, NULL);
        if (digest)
            json_set_text(json_object_at(&run->unmoved), fs_last_part(path),
                          shown_digest(workload, digest));
        g_ptr_array_remove_index(workload->unnamed_code, i);
    }
}
