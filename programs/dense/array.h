/* Matrices on the heap, as a dynamic language has them, and a count of what is allocated. */
#ifndef ARRAY_H
#define ARRAY_H

#include <stddef.h>

typedef struct {
    long long count, bytes;
} Allocations;

extern Allocations allocations;

/* All of the program's memory comes from here; free() returns it. */
void *allocate(size_t bytes);

typedef struct {
    int rows, columns;
    float values[]; /* by rows */
} Array;

Array *array_new(int rows, int columns);

static inline size_t array_length(const Array *array)
{
    return (size_t)array->rows * (size_t)array->columns;
}

/* Each returns a new array. */
Array *multiply(const Array *left, const Array *right);
Array *multiply_by_transposed(const Array *left, const Array *right);
Array *multiply_transposed_by(const Array *left, const Array *right);
/* relu(product + bias), with one bias for each row. */
Array *activate(const Array *product, const Array *bias);
/* The gradient where the output is positive, and zero elsewhere. */
Array *where_positive(const Array *output, const Array *gradient);
Array *row_sums(const Array *array);
Array *filled_like(const Array *array, float value);

double array_sum(const Array *array);

#endif
