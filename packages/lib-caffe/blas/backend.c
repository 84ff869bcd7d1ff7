#include "blas/blas.h"

#include <cblas.h>
#include <stdio.h>

/* The configuration starts with the name and version, as in "OpenBLAS 0.3.21 DYNAMIC_ARCH". */
static void describe(Backend *backend)
{
    char version[32] = "";
    int threads = openblas_get_num_threads();
    sscanf(openblas_get_config(), "OpenBLAS %31s", version);
    snprintf(backend->ran_on, sizeof backend->ran_on, "OpenBLAS %s (%s), %d thread%s", version,
             openblas_get_corename(), threads, threads == 1 ? "" : "s");
}

Backend *openblas_backend_open(const CaffeBackendOptions *options, CaffeError *err)
{
    (void)err;
    openblas_set_num_threads(options->threads ? options->threads : 1);
    Backend *backend = host_backend_new(&blas_convolution, &blas_dense);
    describe(backend);
    return backend;
}
