#include "layer.h"

#include <stdlib.h>

void layer_free(Layer *layer)
{
    free(layer->weights);
    free(layer->bias);
    free(layer->input);
}

static Array *apply(const Layer *layer)
{
    Array *product = multiply(layer->weights, layer->input);
    Array *output = activate(product, layer->bias);

    free(product);
    return output;
}

double forward(const Layer *layer)
{
    Array *output = apply(layer);
    double loss = array_sum(output);

    free(output);
    return loss;
}

State *forward_keeping_state(const Layer *layer)
{
    State *state = allocate(sizeof *state);

    state->layer = layer;
    state->output = apply(layer);
    state->loss = array_sum(state->output);
    return state;
}

void state_free(State *state)
{
    free(state->output);
    free(state);
}

/* One rule for each step of the forward pass, in reverse. */
Layer backward(const State *state)
{
    Array *of_output = filled_like(state->output, 1);
    Array *of_product = where_positive(state->output, of_output);

    free(of_output);

    Layer gradient = {.weights = multiply_by_transposed(of_product, state->layer->input),
                      .bias = row_sums(of_product),
                      .input = multiply_transposed_by(state->layer->weights, of_product)};
    free(of_product);
    return gradient;
}

Layer gradient_of_layer(const Layer *layer)
{
    State *state = forward_keeping_state(layer);
    Layer gradient = backward(state);

    state_free(state);
    return gradient;
}
