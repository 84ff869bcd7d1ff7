/*
 * Checks a back end's SGEMM against its definition, in double precision, and prints the number of
 * products checked. Usage: sgemm_check native|openblas THREADS
 */
#include "net/backend.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Exactly as large as it must be, so that a sanitizer sees any read beyond it. */
static float *matrix(int rows, int columns, int stride, uint32_t seed)
{
    size_t count = (size_t)(rows - 1) * stride + columns;
    float *values = checked_calloc(count, sizeof *values);
    caffe_fill_uniform(values, count, seed, 0, 1);
    return values;
}

static double expected(const Gemm *g, const float *before, int i, int j)
{
    double sum = 0;
    for (int k = 0; k < g->k; k++)
        sum += (double)g->a[g->transpose_a ? k * g->lda + i : i * g->lda + k] *
               g->b[g->transpose_b ? j * g->ldb + k : k * g->ldb + j];
    return g->alpha * sum + g->beta * before[i * g->ldc + j];
}

static bool check(Backend *backend, Gemm g, int gap)
{
    int a_columns = g.transpose_a ? g.m : g.k, b_columns = g.transpose_b ? g.k : g.n;
    g.lda = a_columns + gap;
    g.ldb = b_columns + gap;
    g.ldc = g.n + gap;
    float *a = matrix(g.transpose_a ? g.k : g.m, a_columns, g.lda, 1);
    float *b = matrix(g.transpose_b ? g.n : g.k, b_columns, g.ldb, 2);
    float *before = matrix(g.m, g.n, g.ldc, 3);
    int count = (g.m - 1) * g.ldc + g.n;
    bool right = true;

    g.a = a;
    g.b = b;
    g.c = matrix(g.m, g.n, g.ldc, 3);
    for (int at = 0; at < count && g.beta == 0; at++)
        g.c[at] = at % g.ldc < g.n ? NAN : g.c[at];
    backend->calls->sgemm(backend, &g);
    for (int at = 0; at < count && right; at++)
        right = at % g.ldc < g.n ? fabs(g.c[at] - expected(&g, before, at / g.ldc, at % g.ldc)) <=
                                       1e-6 * (g.k + 1)
                                 : g.c[at] == before[at];
    if (!right)
        fprintf(stderr, "wrong: %dx%dx%d, transposes %d %d, beta %g, gap %d\n", g.m, g.n, g.k,
                g.transpose_a, g.transpose_b, g.beta, gap);
    free(a);
    free(b);
    free(before);
    free(g.c);
    return right;
}

int main(int argc, char **argv)
{
    static const int shapes[][3] = {{1, 1, 1},     {2, 2, 2},      {1, 531, 517}, {531, 1, 517},
                                    {7, 9, 1},     {8, 16, 5},     {9, 40, 33},   {11, 48, 3},
                                    {53, 37, 141}, {13, 530, 300}, {27, 5, 9000}, {2, 3, 45000},
                                    {1700, 9, 20}, {9, 1700, 20},  {1, 1700, 160}};
    static const float factors[][2] = {{1, 0}, {1, 1}, {-0.5F, 0.25F}};
    if (argc != 3)
        return 2;

    CaffeError err = {0};
    CaffeBackendOptions options = {.kind =
                                       strcmp(argv[1], "native") ? CAFFE_OPENBLAS : CAFFE_NATIVE,
                                   .threads = atoi(argv[2])};
    Backend *backend = backend_open(&options, &err);
    int passed = 0;
    for (size_t s = 0; backend && s < sizeof shapes / sizeof shapes[0]; s++)
        for (int form = 0; form < 12; form++)
            passed += check(backend,
                            (Gemm){form & 1, form & 2, shapes[s][0], shapes[s][1], shapes[s][2],
                                   factors[form / 4][0], .beta = factors[form / 4][1]},
                            form < 4 ? 0 : 3);
    if (backend)
        backend->calls->close(backend);
    printf("%d\n", passed);
    return 0;
}
