#include "engine.h"

#include <cblas.h>
#include <cktimer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const Problem *problem;
    float *x, *y;
    double busy;
} host;

static void open_host(const Problem *problem)
{
    char ran_on[128];
    int threads = openblas_get_num_threads();

    host.problem = problem;
    host.x = allocate(problem->size, sizeof(float));
    host.y = allocate(problem->size, sizeof(float));
    snprintf(ran_on, sizeof ran_on, "OpenBLAS (%s), %d thread%s", openblas_get_corename(), threads,
             threads == 1 ? "" : "s");
    cktimer_text("ran_on", ran_on);
}

/* The matrix is already where it is needed. */
static void upload(void)
{
    memcpy(host.x, host.problem->start, host.problem->size * sizeof(float));
    memset(host.y, 0, host.problem->size * sizeof(float));
}

static void multiply(void)
{
    int size = host.problem->size;
    float *result = host.y;
    double start = cktimer_now();

    cblas_sgemv(CblasRowMajor, CblasNoTrans, size, size, 1, host.problem->matrix, size, host.x, 1,
                0, result, 1);
    host.busy += cktimer_now() - start;
    host.y = host.x;
    host.x = result;
}

static double take_busy_time(void)
{
    double busy = host.busy;

    host.busy = 0;
    return busy;
}

static void download(float *x)
{
    memcpy(x, host.x, host.problem->size * sizeof(float));
}

static void close_host(void)
{
    free(host.x);
    free(host.y);
}

const Engine openblas_engine = {open_host,      NULL,     upload,    multiply,
                                take_busy_time, download, close_host};
