#include "problem.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { CACHE_LINE = 64 };

void *allocate(size_t count, size_t size)
{
    void *memory = NULL;

    if (count > SIZE_MAX / size || posix_memalign(&memory, CACHE_LINE, count * size) != 0) {
        fprintf(stderr, "gemv: no memory for %.0f MiB\n", (double)count * (double)size / 0x1p20);
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* From 0.5 to 1.5 in size, of either sign. */
static double draw(unsigned short state[3])
{
    double value = 2 * erand48(state) - 1;
    return value + copysign(0.5, value);
}

static void fill_matrix(Problem *problem)
{
    int size = problem->size;

    for (int i = 0; i < size; i++) {
        int source = (i + 1) % size;
        float *row = problem->matrix + (size_t)i * size;
        double factor = -2 * problem->normal[source];
        for (int j = 0; j < size; j++)
            row[j] = (float)(factor * problem->normal[j]);
        row[source] = (float)(1 + factor * problem->normal[source]);
    }
}

Problem problem_new(int size)
{
    Problem problem = {size, allocate(size, size * sizeof(float)), allocate(size, sizeof(float)),
                       allocate(size, sizeof(double))};
    unsigned short state[3] = {1, 2, 3};
    double squares = 0;

    for (int i = 0; i < size; i++) {
        problem.start[i] = (float)draw(state);
        problem.normal[i] = draw(state);
        squares += problem.normal[i] * problem.normal[i];
    }
    for (int i = 0; i < size; i++)
        problem.normal[i] /= sqrt(squares);
    fill_matrix(&problem);
    return problem;
}

void problem_free(Problem *problem)
{
    free(problem->matrix);
    free(problem->start);
    free(problem->normal);
}

size_t problem_matrix_bytes(const Problem *problem)
{
    return (size_t)problem->size * problem->size * sizeof(float);
}

static void exact_step(const Problem *problem, double *x)
{
    double along = 0;

    for (int i = 0; i < problem->size; i++)
        along += problem->normal[i] * x[i];

    double first = x[0] - 2 * along * problem->normal[0];
    for (int i = 1; i < problem->size; i++)
        x[i - 1] = x[i] - 2 * along * problem->normal[i];
    x[problem->size - 1] = first;
}

double problem_error(const Problem *problem, const float *result, long steps)
{
    double *x = allocate(problem->size, sizeof *x), apart = 0, length = 0;

    for (int i = 0; i < problem->size; i++)
        x[i] = problem->start[i];
    for (long step = 0; step < steps; step++)
        exact_step(problem, x);
    for (int i = 0; i < problem->size; i++) {
        apart += (result[i] - x[i]) * (result[i] - x[i]);
        length += x[i] * x[i];
    }
    free(x);
    return sqrt(apart / length);
}
