#include "collection.h"

#include <stdint.h>
#include <stdlib.h>

enum { BUCKETS = 16, HEAP_ALIGNMENT = 16 };

typedef struct Item {
    const Array *parameter;
    Array *gradient;
    struct Item *next;
} Item;

struct Collection {
    Item *buckets[BUCKETS];
};

/* The link that leads to the parameter's item, or would. */
static Item **find(Collection *collection, const Array *parameter)
{
    Item **link = &collection->buckets[(uintptr_t)parameter / HEAP_ALIGNMENT % BUCKETS];

    while (*link && (*link)->parameter != parameter)
        link = &(*link)->next;
    return link;
}

static Collection *collection_new(const Array *const *parameters)
{
    Collection *collection = allocate(sizeof *collection);

    *collection = (Collection){{0}};
    for (; *parameters; parameters++) {
        Item **link = find(collection, *parameters);
        if (!*link) {
            *link = allocate(sizeof **link);
            **link = (Item){.parameter = *parameters};
        }
    }
    return collection;
}

/* Takes the gradient. An array that is used twice gets the sum of both. */
static void accumulate(Collection *collection, const Array *parameter, Array *gradient)
{
    Item *item = *find(collection, parameter);

    if (item && !item->gradient) {
        item->gradient = gradient;
        return;
    }
    for (size_t i = 0; item && i < array_length(gradient); i++)
        item->gradient->values[i] += gradient->values[i];
    free(gradient);
}

Collection *gradient_of_collection(const Layer *layer, const Array *const *parameters)
{
    Collection *collection = collection_new(parameters);
    Layer gradient = gradient_of_layer(layer);

    accumulate(collection, layer->weights, gradient.weights);
    accumulate(collection, layer->bias, gradient.bias);
    accumulate(collection, layer->input, gradient.input);
    return collection;
}

Array *collection_take(Collection *collection, const Array *parameter)
{
    Item *item = *find(collection, parameter);
    Array *gradient = item ? item->gradient : NULL;

    if (item)
        item->gradient = NULL;
    return gradient;
}

void collection_free(Collection *collection)
{
    for (int i = 0; i < BUCKETS; i++) {
        for (Item *item = collection->buckets[i], *next; item; item = next) {
            next = item->next;
            free(item->gradient);
            free(item);
        }
    }
    free(collection);
}
