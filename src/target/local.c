#include "target/local.h"

#include "target/worker.h"

static bool start(Delivery *delivery, GError **err)
{
    g_autofree char *place = dispatch_place(delivery->dispatch, delivery->shard);

    delivery->state =
        worker_new(delivery->store, delivery->order, delivery->dispatch->bundle_dir, place, err);
    return delivery->state != NULL;
}

static bool fetch(Delivery *delivery, Sink sink, GError **err)
{
    return worker_record(delivery->state, &sink, err);
}

const TargetKind local_kind = {
    .name = "local",
    .forms = "local",
    .pattern = "^local\\z",
    .start = start,
    .fetch = fetch,
    .free_state = (GDestroyNotify)worker_free,
};
