/* The other calling style: parameters are named in a collection, and gradients looked up in it. */
#ifndef COLLECTION_H
#define COLLECTION_H

#include "layer.h"

/* A hash table from an array, by its identity, to its gradient. */
typedef struct Collection Collection;

/* The parameters end with NULL. Only their gradients are kept. */
Collection *gradient_of_collection(const Layer *layer, const Array *const *parameters);
/* The caller then owns it. NULL for an array that was not a parameter. */
Array *collection_take(Collection *collection, const Array *parameter);
void collection_free(Collection *collection);

#endif
