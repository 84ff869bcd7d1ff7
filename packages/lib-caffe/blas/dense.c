#include "blas/blas.h"

#include <cblas.h>

/* Up to this batch the weights are streamed through GEMV: GEMM would first copy them all. */
enum { GEMV_BATCH = 12 };

/* A block of weights that stays in cache while each image of a small batch passes it. */
enum { BLOCK_FLOATS = 64 * 1024 };

static void multiply_by_vectors(const Op *op)
{
    const Dense *d = &op->dense;
    int block = d->batch == 1 ? d->outputs : 4 * (1 + BLOCK_FLOATS / 4 / d->inputs);
    for (int first = 0; first < d->outputs; first += block) {
        int rows = d->outputs - first < block ? d->outputs - first : block;
        for (int n = 0; n < d->batch; n++)
            cblas_sgemv(CblasRowMajor, CblasNoTrans, rows, d->inputs, 1,
                        op->operand->host + first * d->inputs, d->inputs,
                        op->in->host + n * d->inputs, 1, 1, op->out->host + n * d->outputs + first,
                        1);
    }
}

/* OpenBLAS packs the weights faster as the left factor, so the product comes out transposed. */
static void multiply_by_matrix(const Op *op, float *transposed)
{
    const Dense *d = &op->dense;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, d->outputs, d->batch, d->inputs, 1,
                op->operand->host, d->inputs, op->in->host, d->inputs, 0, transposed, d->batch);
    for (int n = 0; n < d->batch; n++)
        for (int o = 0; o < d->outputs; o++)
            op->out->host[n * d->outputs + o] += transposed[o * d->batch + n];
}

static void run(const Op *op, Part whole, float *scratch)
{
    (void)whole;
    const Dense *d = &op->dense;
    for (int n = 0; n < d->batch; n++)
        for (int o = 0; o < d->outputs; o++)
            op->out->host[n * d->outputs + o] = op->bias ? op->bias->host[o] : 0;

    if (d->batch <= GEMV_BATCH)
        multiply_by_vectors(op);
    else
        multiply_by_matrix(op, scratch);
    host_rectify(op->out->host, op->out->host, op->out->count, op->negative_slope);
}

static uint64_t scratch_floats(const Op *op)
{
    return op->out->count;
}

const HostRoutine blas_dense = {.run = run, .scratch_floats = scratch_floats};
