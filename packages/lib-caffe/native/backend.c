#include "base/isa.h"
#include "native/native.h"
#include "native/panel.h"

#include <stdio.h>

Backend *native_backend_open(const CaffeBackendOptions *options, CaffeError *err)
{
    static const HostProducts products = {&native_convolution, &native_dense, native_sgemm,
                                          SGEMM_SCRATCH_FLOATS};
    int threads = options->threads ? options->threads : 1;
    Backend *backend = host_backend_new(&products, threads, err);
    if (backend)
        snprintf(backend->ran_on, sizeof backend->ran_on,
                 "native kernels (%s, %dx%d tiles), %d thread%s", isa_name(), TILE_ROWS, PANEL,
                 threads, threads == 1 ? "" : "s");
    return backend;
}
