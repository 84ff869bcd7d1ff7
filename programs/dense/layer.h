/* The sum of relu(W x + b), and its gradient. */
#ifndef LAYER_H
#define LAYER_H

#include "array.h"

/* The weights, the bias and the input; or the gradient with respect to each. */
typedef struct {
    Array *weights, *bias, *input;
} Layer;

void layer_free(Layer *layer);

double forward(const Layer *layer);

/* What a forward pass keeps for the backward one. */
typedef struct {
    const Layer *layer;
    Array *output;
    double loss;
} State;

State *forward_keeping_state(const Layer *layer);
void state_free(State *state);
Layer backward(const State *state);

/* One calling style is handed the layer, and answers in its shape. */
Layer gradient_of_layer(const Layer *layer);

#endif
