#include "base/isa.h"
#include "native/native.h"
#include "native/panel.h"

#include <stdio.h>

static bool rewrite(Graph *graph, int threads, CaffeError *err)
{
    if (!native_lay_out(graph, err))
        return false;
    native_merge(graph);
    native_plan_rounds(graph, threads);
    return true;
}

Backend *native_backend_open(const CaffeBackendOptions *options, CaffeError *err)
{
    static const HostProducts products = {.dense = &native_dense,
                                          .sgemm = native_sgemm,
                                          .sgemm_scratch_floats = SGEMM_SCRATCH_FLOATS,
                                          .rewrite = rewrite};
    int threads = options->threads ? options->threads : 1;
    Backend *backend = host_backend_new(&products, threads, err);
    if (backend)
        snprintf(backend->ran_on, sizeof backend->ran_on,
                 "native kernels (%s, %dx%d tiles), %d thread%s", isa_name(), TILE_ROWS, PANEL,
                 threads, threads == 1 ? "" : "s");
    return backend;
}
