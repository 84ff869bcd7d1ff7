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

static void sgemm(const Gemm *g, Part part, float *scratch)
{
    (void)part, (void)scratch;
    cblas_sgemm(CblasRowMajor, g->transpose_a ? CblasTrans : CblasNoTrans,
                g->transpose_b ? CblasTrans : CblasNoTrans, g->m, g->n, g->k, g->alpha, g->a,
                g->lda, g->b, g->ldb, g->beta, g->c, g->ldc);
}

/* OpenBLAS has threads of its own, so each of its routines is given the whole of its work. */
Backend *openblas_backend_open(const CaffeBackendOptions *options, CaffeError *err)
{
    static const HostProducts products = {
        .convolution = &blas_convolution, .dense = &blas_dense, .sgemm = sgemm};
    openblas_set_num_threads(options->threads ? options->threads : 1);
    Backend *backend = host_backend_new(&products, 1, err);
    if (backend)
        describe(backend);
    return backend;
}
