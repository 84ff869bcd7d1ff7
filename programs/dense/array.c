#include "array.h"

#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>

enum { LANES = 8 };

Allocations allocations;

void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);

    if (!memory) {
        fprintf(stderr, "dense: no memory for %zu bytes\n", bytes);
        exit(EXIT_FAILURE);
    }
    allocations.count++;
    allocations.bytes += (long long)bytes;
    return memory;
}

Array *array_new(int rows, int columns)
{
    Array *array = allocate(sizeof *array + (size_t)rows * (size_t)columns * sizeof(float));

    array->rows = rows;
    array->columns = columns;
    return array;
}

static Array *gemm(const Array *left, CBLAS_TRANSPOSE left_form, const Array *right,
                   CBLAS_TRANSPOSE right_form)
{
    int depth = left_form == CblasTrans ? left->rows : left->columns;
    Array *product = array_new(left_form == CblasTrans ? left->columns : left->rows,
                               right_form == CblasTrans ? right->rows : right->columns);

    cblas_sgemm(CblasRowMajor, left_form, right_form, product->rows, product->columns, depth, 1,
                left->values, left->columns, right->values, right->columns, 0, product->values,
                product->columns);
    return product;
}

Array *multiply(const Array *left, const Array *right)
{
    return gemm(left, CblasNoTrans, right, CblasNoTrans);
}

Array *multiply_by_transposed(const Array *left, const Array *right)
{
    return gemm(left, CblasNoTrans, right, CblasTrans);
}

Array *multiply_transposed_by(const Array *left, const Array *right)
{
    return gemm(left, CblasTrans, right, CblasNoTrans);
}

Array *activate(const Array *product, const Array *bias)
{
    Array *output = array_new(product->rows, product->columns);
    size_t columns = (size_t)product->columns;

    for (int row = 0; row < product->rows; row++) {
        for (size_t i = row * columns; i < (row + 1) * columns; i++) {
            float value = product->values[i] + bias->values[row];
            output->values[i] = value > 0 ? value : 0;
        }
    }
    return output;
}

Array *where_positive(const Array *output, const Array *gradient)
{
    Array *passed = array_new(output->rows, output->columns);

    for (size_t i = 0; i < array_length(output); i++) {
        float value = gradient->values[i];
        passed->values[i] = output->values[i] > 0 ? value : 0;
    }
    return passed;
}

/* Several running sums, because the compiler may not reorder one into vectors. */
static double sum(const float *values, size_t count)
{
    double lanes[LANES] = {0}, total = 0;
    size_t whole = count - count % LANES;

    for (size_t i = 0; i < whole; i += LANES) {
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += values[i + lane];
    }
    for (int lane = 0; whole && lane < LANES; lane++)
        total += lanes[lane];
    for (size_t i = whole; i < count; i++)
        total += values[i];
    return total;
}

Array *row_sums(const Array *array)
{
    Array *sums = array_new(array->rows, 1);
    size_t columns = (size_t)array->columns;

    for (int row = 0; row < array->rows; row++)
        sums->values[row] = (float)sum(array->values + row * columns, columns);
    return sums;
}

Array *filled_like(const Array *array, float value)
{
    Array *filled = array_new(array->rows, array->columns);

    for (size_t i = 0; i < array_length(array); i++)
        filled->values[i] = value;
    return filled;
}

double array_sum(const Array *array)
{
    return sum(array->values, array_length(array));
}
