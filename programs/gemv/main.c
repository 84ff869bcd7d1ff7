/* Repeats x = A x, and times each stage apart: see docs/studies/gemv.md. */
#include "engine.h"

#include <cktimer.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOLERANCE_OF_ONE_STEP 1e-4

typedef enum { NO_MISTAKE, COPY_BACK, REUSE_RESULT } Mistake;

static const struct {
    const char *name;
    const Engine *engine;
    const char *package; /* without which it is left out of the build */
} engines[] = {
    {"openblas", &openblas_engine, "libopenblas-dev"},
    {"opencl", &opencl_engine, "ocl-icd-opencl-dev"},
    {"clblast", &clblast_engine, "libclblast-dev"},
};

static const Engine *choose_engine(const char *name)
{
    for (size_t i = 0; i < sizeof engines / sizeof *engines; i++) {
        if (strcmp(name, engines[i].name) != 0)
            continue;
        if (engines[i].engine->open)
            return engines[i].engine;
        fprintf(stderr, "gemv: built without %s; install it with: apt install %s\n", name,
                engines[i].package);
        exit(CKTIMER_UNAVAILABLE);
    }
    fputs("usage: gemv openblas|opencl|clblast\n", stderr);
    exit(2);
}

/* Reports the time since the last stage ended. */
static void end_stage(const char *metric, double *since)
{
    cktimer_set(metric, cktimer_now() - *since);
    *since = cktimer_now();
}

/* Everything that happens once, up to and including the first product. */
static void prepare(const Engine *engine, const Problem *problem, double *since)
{
    engine->open(problem);
    end_stage("open_time", since);
    if (engine->compile) {
        engine->compile();
        end_stage("compile_time", since);
    }
    engine->upload();
    end_stage("upload_time", since);
    engine->multiply();
    engine->wait();
    end_stage("first_call_time", since);
}

/* Returns how many products were computed. */
static long iterate(const Engine *engine, long iterations, Mistake mistake, float *x)
{
    /* Asked for the same product again and again, the study's framework computed it once. */
    long products = mistake == REUSE_RESULT ? 1 : iterations;

    for (long i = 0; i < products; i++) {
        engine->multiply();
        if (mistake == COPY_BACK)
            engine->download(x);
    }
    return products;
}

static bool is_right(const Problem *problem, const float *x, long steps)
{
    double error = problem_error(problem, x, steps);

    cktimer_set("error", error);
    if (error <= TOLERANCE_OF_ONE_STEP * sqrt((double)steps))
        return true;
    fprintf(stderr, "gemv: after %ld products the result is off by %g of its length\n", steps,
            error);
    return false;
}

int main(int argc, char **argv)
{
    const Engine *engine = choose_engine(argc == 2 ? argv[1] : "");
    int size = (int)cktimer_setting("CK_GEMV_SIZE", 10000, 1, 46000);
    long iterations = cktimer_setting("CK_GEMV_ITERATIONS", 10, 1, 100000);
    Mistake mistake = cktimer_choice(
        "CK_GEMV_MISTAKE", (const char *const[]){"none", "copy_back", "reuse_result", NULL});
    Problem problem = problem_new(size);
    float *x = allocate(size, sizeof *x);
    double since = cktimer_now();

    prepare(engine, &problem, &since);

    double began = since;
    long products = iterate(engine, iterations, mistake, x);
    double on_device = engine->wait();
    end_stage("execution_time", &since);

    double ended = since;
    engine->download(x);
    end_stage("download_time", &since);
    cktimer_mark_timed(began, ended);
    cktimer_set("device_time", on_device);
    /* From the count that was asked for, as someone who trusted the framework would. */
    cktimer_set("bytes_per_second",
                (double)iterations * (double)problem_matrix_bytes(&problem) / on_device);

    bool right = is_right(&problem, x, 1 + products);
    engine->close();
    free(x);
    problem_free(&problem);
    return right && cktimer_write() ? EXIT_SUCCESS : EXIT_FAILURE;
}
