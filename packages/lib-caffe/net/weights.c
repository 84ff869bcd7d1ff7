/* Gives a net its weights, from a file or from a seed. */
#include "net/net.h"

#include <stdlib.h>

typedef struct {
    const CaffeNet *net;
    Names layers; /* those that have weights */
    bool *found;
} Loader;

/* A hash of a counter needs no state, so the compiler can vectorise the loop around it. */
static inline uint32_t scramble(uint32_t x)
{
    x = (x ^ (x >> 16)) * 0x85ebca6bU;
    x = (x ^ (x >> 13)) * 0xc2b2ae35U;
    return x ^ (x >> 16);
}

void caffe_fill_uniform(float *values, size_t count, uint32_t seed, float centre, float spread)
{
    uint32_t start = scramble(seed + 0x9e3779b9U);
    float step = spread / (1 << 23);
    for (size_t i = 0; i < count; i++) {
        int32_t odd = (int32_t)(scramble(start + (uint32_t)i) >> 8 | 1) - (1 << 23);
        values[i] = centre + (float)odd * step;
    }
}

static bool allocate_weights(CaffeNet *net, CaffeError *err)
{
    if (net->has_weights)
        return caffe_fail(err, "the net already has weights");
    if (!net_check_memory(net, err))
        return false;

    for (Tensor *tensor = net->graph.tensors; tensor && !err->status; tensor = tensor->next)
        if (tensor->is_weight)
            tensor->host = arena_floats(&net->graph.arena, tensor->count, err);
    return !err->status;
}

bool caffe_net_seed_weights(CaffeNet *net, uint32_t seed, CaffeError *err)
{
    if (!allocate_weights(net, err))
        return false;

    uint32_t stream = scramble(seed + 1);
    for (int i = 0; i < net->model->layer_count; i++) {
        for (int w = 0; w < net->layers[i].weight_count; w++) {
            const Weight *weight = &net->layers[i].weights[w];
            caffe_fill_uniform(weight->tensor->host, weight->tensor->count, stream++,
                               weight->seeding.centre, weight->seeding.spread);
        }
    }
    net->has_weights = true;
    return true;
}

static bool index_layers(Loader *loader, CaffeError *err)
{
    for (int i = 0; i < loader->net->model->layer_count; i++) {
        const Layer *layer = &loader->net->layers[i];
        if (!layer->weight_count)
            continue;
        if (names_find(&loader->layers, layer->name) >= 0)
            return caffe_fail(err, "weights are matched by name, but the net has two layers '%s'",
                              layer->name);
        names_add(&loader->layers, layer->name, i);
    }
    return true;
}

static bool find_slots(void *context, const char *name, WeightSlots *slots)
{
    Loader *loader = context;
    int index = names_find(&loader->layers, name);
    if (index < 0)
        return false;

    const Layer *layer = &loader->net->layers[index];
    slots->count = layer->weight_count;
    for (int w = 0; w < layer->weight_count; w++) {
        slots->shape[w] = layer->weights[w].tensor->shape;
        slots->values[w] = layer->weights[w].tensor->host;
    }
    loader->found[index] = true;
    return true;
}

/* Caffe would keep the filler's values without a word, and compute a wrong result. */
static bool check_all_found(const Loader *loader, CaffeError *err)
{
    for (int i = 0; i < loader->net->model->layer_count; i++)
        if (loader->net->layers[i].weight_count && !loader->found[i])
            return caffe_fail(err,
                              "no weights for layer '%s': the file is cut off, or belongs "
                              "to another net",
                              loader->net->layers[i].name);
    return true;
}

bool caffe_net_load_weights(CaffeNet *net, const char *path, CaffeError *err)
{
    if (!allocate_weights(net, err))
        return false;

    Loader loader = {net, {0}, checked_calloc((size_t)net->model->layer_count, sizeof(bool))};
    net->has_weights = index_layers(&loader, err) &&
                       caffemodel_read(path, find_slots, &loader, err) &&
                       check_all_found(&loader, err);
    names_clear(&loader.layers);
    free(loader.found);
    return net->has_weights || caffe_prefix_error(err, "%s: ", path);
}
