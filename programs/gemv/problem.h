/*
 * The matrix is a reflection followed by a rotation of the rows. It is dense and orthogonal, so
 * x = A x never settles, grows or fades, and any number of steps can be checked in O(n) each.
 */
#ifndef PROBLEM_H
#define PROBLEM_H

#include <stddef.h>

typedef struct {
    int size;
    float *matrix; /* by rows */
    float *start;
    double *normal; /* of the mirror; its length is 1 */
} Problem;

Problem problem_new(int size);
void problem_free(Problem *problem);
size_t problem_matrix_bytes(const Problem *problem);

/* How far the result is from that of so many steps, as a fraction of its length. */
double problem_error(const Problem *problem, const float *result, long steps);

/* Ends the program if there is no room. */
void *allocate(size_t count, size_t size);

#endif
