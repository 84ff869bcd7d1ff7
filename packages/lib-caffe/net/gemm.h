#ifndef CAFFE_GEMM_H
#define CAFFE_GEMM_H

#include <stdbool.h>

/*
 * C = alpha op(A) op(B) + beta C, row-major, as in cblas_sgemm: op(A) is m x k, op(B) is k x n, and
 * a leading dimension is the distance between the rows as they are stored. If beta is 0, C is not
 * read. Sizes are at least 1.
 */
typedef struct {
    bool transpose_a, transpose_b;
    int m, n, k;
    float alpha;
    const float *a;
    int lda;
    const float *b;
    int ldb;
    float beta;
    float *c;
    int ldc;
} Gemm;

#endif
