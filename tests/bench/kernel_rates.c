/*
 * Rates on this machine, for sgemm.py, nets.py and alexnet.py. Each command prints one line.
 *
 *   sgemm M N K    GFLOP/s of the native SGEMM and of oneDNN's, and their largest difference
 *   limits         GFLOP/s of multiply-adds in registers, GB/s from memory, and how many times
 *                  more multiply-adds two threads do than one
 */
#include "host/team.h"
#include "native/vector.h"
#include "net/backend.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 7, SUMS = 12, STEPS = 20 * 1000 * 1000, MAX_STREAMS = 8 };

static Arena arena;

static float *filled(size_t count, uint32_t seed)
{
    CaffeError err = {0};
    float *values = arena_floats(&arena, count, &err);
    if (!values)
        out_of_memory();
    caffe_fill_uniform(values, count, seed, 0, 1);
    return values;
}

#ifdef WITH_DNNL
#include <dnnl.h>

/* The two take turns, and each keeps its best time. */
static void compare_sgemm(int m, int n, int k)
{
    CaffeError err = {0};
    Backend *native = backend_open(&(CaffeBackendOptions){.kind = CAFFE_NATIVE}, &err);
    float *a = filled((size_t)m * k, 1), *b = filled((size_t)k * n, 2);
    float *ours = filled((size_t)m * n, 3), *theirs = filled((size_t)m * n, 4), difference = 0;
    double our_best = INFINITY, their_best = INFINITY, gflop = 2e-9 * m * n * k;

    for (int round = 0; round < 20 * ROUNDS; round++) {
        double start = caffe_now();
        native->calls->sgemm(native, &(Gemm){false, false, m, n, k, 1, a, k, b, n, 0, ours, n});
        double middle = caffe_now();
        dnnl_sgemm('N', 'N', m, n, k, 1, a, k, b, n, 0, theirs, n);
        their_best = fmin(their_best, caffe_now() - middle);
        our_best = fmin(our_best, middle - start);
    }
    for (int i = 0; i < m * n; i++)
        difference =
            fabsf(ours[i] - theirs[i]) <= difference ? difference : fabsf(ours[i] - theirs[i]);
    printf("%g %g %g\n", gflop / our_best, gflop / their_best, difference);
    native->calls->close(native);
}
#endif

static void multiply_add(void *context, int thread, Part part)
{
    (void)part;
    float *values = (float *)context + thread * SUMS * LANES;
    Vector sums[SUMS], factor = vector_load(values) * 0.5F, term = vector_load(values + LANES);
    UNROLLED
    for (int i = 0; i < SUMS; i++)
        sums[i] = vector_load(values + i * LANES);
    for (int step = 0; step < STEPS / SHARE_PIECES; step++) {
        UNROLLED
        for (int i = 0; i < SUMS; i++)
            sums[i] = sums[i] * factor + term;
    }
    UNROLLED
    for (int i = 2; i < SUMS; i++)
        vector_store(values + i * LANES, sums[i] + sums[0] + sums[1]);
}

static double compute_rate(int threads)
{
    CaffeError err = {0};
    Team *team = team_new(threads, &err);
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        float *values = filled((size_t)threads * SUMS * LANES, 5);
        double start = caffe_now();
        team_run(team, multiply_add, values);
        best = fmin(best, caffe_now() - start);
    }
    team_free(team);
    return 2e-9 * threads * STEPS * SUMS * LANES / best;
}

SPECIALISED double read_rate(float *values, size_t count, int streams)
{
    size_t length = count / streams / 16 * 16 - 48; /* so that the streams share no cache sets */
    Vector sums[MAX_STREAMS] = {0};
    double start = caffe_now();
    for (size_t i = 0; i < length; i += LANES) {
        UNROLLED
        for (int s = 0; s < streams; s++)
            sums[s] += vector_load(values + s * length + i);
    }
    for (int s = 0; s < streams; s++)
        vector_store(values + s * LANES, sums[s] * 1e-9F);
    return 1e-9 * sizeof *values * length * streams / (caffe_now() - start);
}

static void print_limits(void)
{
    size_t count = (size_t)64 << 20;
    float *values = filled(count, 6);
    double bandwidth = 0, one = compute_rate(1);
    for (int round = 0; round < ROUNDS; round++)
        bandwidth = fmax(bandwidth, fmax(read_rate(values, count, 4), read_rate(values, count, 8)));
    printf("%g %g %g\n", one, bandwidth, compute_rate(2) / one);
}

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "limits"))
        print_limits();
#ifdef WITH_DNNL
    else if (argc == 5 && !strcmp(argv[1], "sgemm"))
        compare_sgemm(atoi(argv[2]), atoi(argv[3]), atoi(argv[4]));
#endif
    else
        return 2;
    arena_clear(&arena);
    return 0;
}
