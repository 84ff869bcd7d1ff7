/* A layer whose results can be checked closely, and the checks. */
#ifndef CHECK_H
#define CHECK_H

#include "layer.h"

Layer layer_new(int size);

/* The largest relative difference from finite differences, over a sample of each array. */
double gradient_error(const Layer *layer, const Layer *gradient);
/* The relative difference from the loss that a right gradient implies. */
double loss_error(const Layer *layer, const Layer *gradient, double loss);

#endif
