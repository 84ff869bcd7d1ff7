#include "check.h"

#include <math.h>
#include <stdlib.h>

/*
 * Values are multiples of 1/16, and each bias is moved by 1/512. So W x + b is exact in float and
 * at least 1/512 from zero, and a step of 1/1024 in any value never crosses ReLU's kink.
 */
#define GRID 16
#define BIAS_SHIFT (1.0F / 512)
#define STEP (1.0F / 1024)

enum { SAMPLES = 4 };

static Array *random_array(int rows, int columns, float shift, unsigned short state[3])
{
    Array *array = array_new(rows, columns);

    for (size_t i = 0; i < array_length(array); i++)
        array->values[i] = (float)(nrand48(state) % (2 * GRID + 1) - GRID) / GRID + shift;
    return array;
}

Layer layer_new(int size)
{
    unsigned short state[3] = {1, 2, 3};
    Layer layer = {.weights = random_array(size, size, 0, state)};

    layer.bias = random_array(size, 1, BIAS_SHIFT, state);
    layer.input = random_array(size, size, 0, state);
    return layer;
}

/* The loss of one row of the output, in plain loops: all that a weight or a bias can change. */
static double row_loss(const Layer *layer, size_t row)
{
    size_t size = (size_t)layer->weights->rows;
    double *sums = allocate(size * sizeof *sums), loss = 0;

    for (size_t j = 0; j < size; j++)
        sums[j] = layer->bias->values[row];
    for (size_t k = 0; k < size; k++) {
        double weight = layer->weights->values[row * size + k];
        for (size_t j = 0; j < size; j++)
            sums[j] += weight * layer->input->values[k * size + j];
    }
    for (size_t j = 0; j < size; j++)
        loss += fmax(sums[j], 0);
    free(sums);
    return loss;
}

/* The same for one column, which is all that an input can change. */
static double column_loss(const Layer *layer, size_t column)
{
    size_t size = (size_t)layer->weights->rows;
    double *inputs = allocate(size * sizeof *inputs), loss = 0;

    for (size_t k = 0; k < size; k++)
        inputs[k] = layer->input->values[k * size + column];
    for (size_t i = 0; i < size; i++) {
        double sum = layer->bias->values[i];
        for (size_t k = 0; k < size; k++)
            sum += layer->weights->values[i * size + k] * inputs[k];
        loss += fmax(sum, 0);
    }
    free(inputs);
    return loss;
}

static double loss_near(const Layer *layer, Array *array, size_t index, float step)
{
    float kept = array->values[index];
    size_t columns = (size_t)array->columns;

    array->values[index] += step;

    double loss = array == layer->input ? column_loss(layer, index % columns)
                                        : row_loss(layer, index / columns);
    array->values[index] = kept;
    return loss;
}

static double relative_error(double value, double expected)
{
    return isnan(value) ? INFINITY : fabs(value - expected) / fmax(fabs(expected), 1);
}

static double array_error(const Layer *layer, Array *array, const Array *gradient)
{
    unsigned short state[3] = {4, 5, 6};
    size_t length = array_length(array);
    double worst = 0;

    for (size_t sample = 0; sample < SAMPLES && sample < length; sample++) {
        size_t i = length <= SAMPLES ? sample : (size_t)nrand48(state) % length;
        double rise = loss_near(layer, array, i, STEP) - loss_near(layer, array, i, -STEP);
        worst = fmax(worst, relative_error(gradient->values[i], rise / (2 * STEP)));
    }
    return worst;
}

double gradient_error(const Layer *layer, const Layer *gradient)
{
    return fmax(array_error(layer, layer->weights, gradient->weights),
                fmax(array_error(layer, layer->bias, gradient->bias),
                     array_error(layer, layer->input, gradient->input)));
}

static double dot(const Array *left, const Array *right)
{
    double sum = 0;

    for (size_t i = 0; i < array_length(left); i++)
        sum += (double)left->values[i] * right->values[i];
    return sum;
}

/* Scaling b and either W or x scales the loss, so Euler's theorem gives it from the gradient. */
double loss_error(const Layer *layer, const Layer *gradient, double loss)
{
    double from_bias = dot(layer->bias, gradient->bias);

    return fmax(relative_error(loss, from_bias + dot(layer->weights, gradient->weights)),
                relative_error(loss, from_bias + dot(layer->input, gradient->input)));
}
