/* Builds a net from a model: links layers through their blobs and works out every shape. */
#include "net/net.h"

#include <stdlib.h>

static bool check_count(const Layer *layer, const char *what, int count, int least, int most,
                        CaffeError *err)
{
    if (count >= least && count <= most)
        return true;
    return caffe_fail(err, "it has %d %s blobs, but %s takes %s %d", count, what, layer->type->name,
                      count < least ? "at least" : "at most", count < least ? least : most);
}

static bool link_bottoms(CaffeNet *net, Layer *layer, const Field *message, CaffeError *err)
{
    layer->bottoms =
        arena_alloc(&net->graph.arena, (size_t)field_count(message, "bottom"), sizeof(Tensor *));
    for (const Field *field = field_first(message, "bottom"); field; field = field_next(field)) {
        const char *name = as_text(field, "", err);
        int index = caffe_net_find_blob(net, name);
        if (index < 0)
            return caffe_fail(err, "line %d: no earlier layer has the top '%s'", field->line, name);

        Blob *blob = &net->blobs[index];
        layer->bottoms[layer->bottom_count++] = blob->tensor;
        blob->readers++;
        if (blob->readers > 1)
            blob->caffe_copies += blob->readers == 2 ? 2 : 1;
    }
    return check_count(layer, "bottom", layer->bottom_count, layer->type->min_bottoms,
                       layer->type->max_bottoms, err);
}

static Blob *link_top(CaffeNet *net, const Layer *layer, const Field *field,
                      const CaffeShape *shape, CaffeError *err)
{
    const char *name = as_text(field, "", err);
    int index = caffe_net_find_blob(net, name);
    if (index < 0) {
        Blob *blob = &net->blobs[net->blob_count];
        *blob = (Blob){.name = name,
                       .tensor = graph_add_tensor(&net->graph, shape, false),
                       .is_input = !layer->bottom_count};
        names_add(&net->blob_names, name, net->blob_count++);
        return blob;
    }

    if (!layer->bottom_count || layer->bottoms[0] != net->blobs[index].tensor)
        caffe_fail(err, "line %d: the top '%s' already exists", field->line, name);
    else if (!layer->type->in_place)
        caffe_fail(err, "line %d: %s cannot work in place; give the top '%s' a name of its own",
                   field->line, layer->type->name, name);
    net->overwrites_input |= net->blobs[index].is_input;
    return err->status ? NULL : &net->blobs[index];
}

static bool link_tops(CaffeNet *net, Layer *layer, const Field *message, CaffeError *err)
{
    const Field *field = field_first(message, "top");
    for (int i = 0; i < layer->top_count; i++, field = field_next(field)) {
        if (!shape_check(&layer->top_shapes[i], "its top", err))
            return false;
        Blob *blob = link_top(net, layer, field, &layer->top_shapes[i], err);
        if (!blob)
            return false;
        blob->readers = 0;
        blob->caffe_copies++;
        layer->tops[i] = blob->tensor;
    }
    return !err->status;
}

static bool resize_inputs(const CaffeNet *net, Layer *layer, CaffeInputSize size, CaffeError *err)
{
    for (int i = 0; i < layer->top_count; i++) {
        CaffeShape *shape = &layer->top_shapes[i];
        if (!size.shape) {
            if (size.batch)
                shape->dim[0] = size.batch;
        } else if (net->blob_count || i) {
            return caffe_fail(err, "one input array was given, but the net has several inputs");
        } else if (size.shape->rank != shape->rank) {
            return caffe_fail(err, "the input array has shape %s, but needs %d axes, as in %s",
                              shape_text(size.shape).text, shape->rank, shape_text(shape).text);
        } else {
            *shape = *size.shape;
        }
    }
    return true;
}

static bool set_up_layer(CaffeNet *net, Layer *layer, const LayerDefinition *definition,
                         CaffeInputSize size, CaffeError *err)
{
    const Field *message = definition->message;
    layer->type = layer_type_find(definition, err);
    if (!layer->type || !link_bottoms(net, layer, message, err))
        return false;

    layer->top_count = field_count(message, "top");
    if (!check_count(layer, "top", layer->top_count, 1, layer->type->many_tops ? MAX_LINKS : 1,
                     err))
        return false;
    layer->tops = arena_alloc(&net->graph.arena, (size_t)layer->top_count, sizeof(Tensor *));
    layer->top_shapes =
        arena_alloc(&net->graph.arena, (size_t)layer->top_count, sizeof(CaffeShape));
    if (layer->bottom_count)
        for (int i = 0; i < layer->top_count; i++)
            layer->top_shapes[i] = layer->bottoms[0]->shape;

    const Field *param = layer_param(layer->type, message, err);
    if (err->status)
        return false;
    layer->type->set_up(layer, param, err);
    return !err->status && (layer->bottom_count || resize_inputs(net, layer, size, err)) &&
           link_tops(net, layer, message, err);
}

static bool link_layers(CaffeNet *net, CaffeInputSize size, CaffeError *err)
{
    const CaffeModel *model = net->model;
    if (model->phase != CAFFE_TEST)
        return caffe_fail(err, "only phase TEST can be run");
    if (!model->layer_count)
        return caffe_fail(err, "no layer belongs to phase TEST");

    size_t tops = 0;
    for (int i = 0; i < model->layer_count; i++)
        tops += (size_t)field_count(model->layers[i].message, "top");
    net->blobs = arena_alloc(&net->graph.arena, tops, sizeof *net->blobs);
    net->layers = arena_alloc(&net->graph.arena, (size_t)model->layer_count, sizeof *net->layers);

    for (int i = 0; i < model->layer_count; i++) {
        const LayerDefinition *definition = &model->layers[i];
        net->layers[i] = (Layer){.name = definition->name, .index = i, .graph = &net->graph};
        if (!set_up_layer(net, &net->layers[i], definition, size, err))
            return caffe_prefix_error(err, "layer '%s' at line %d: ", definition->name,
                                      definition->message->line);
    }
    return true;
}

CaffeNet *caffe_net_new(const CaffeModel *model, CaffeInputSize size, CaffeError *err)
{
    CaffeNet *net = checked_calloc(1, sizeof *net);
    net->model = model;
    if (link_layers(net, size, err))
        return net;
    caffe_prefix_error(err, "%s: ", model->path);
    caffe_net_free(net);
    return NULL;
}

void caffe_net_free(CaffeNet *net)
{
    if (!net)
        return;
    if (net->backend) /* first, since a device may be using the arena's memory */
        net->backend->calls->close(net->backend);
    names_clear(&net->blob_names);
    arena_clear(&net->graph.arena);
    free(net);
}

int caffe_net_blob_count(const CaffeNet *net)
{
    return net->blob_count;
}

CaffeBlobInfo caffe_net_blob(const CaffeNet *net, int blob)
{
    const Blob *found = &net->blobs[blob];
    return (CaffeBlobInfo){found->name, found->tensor->shape, found->is_input, !found->readers};
}

int caffe_net_find_blob(const CaffeNet *net, const char *name)
{
    return names_find(&net->blob_names, name);
}

bool caffe_net_overwrites_input(const CaffeNet *net)
{
    return net->overwrites_input;
}

uint64_t caffe_net_parameter_count(const CaffeNet *net)
{
    uint64_t count = 0;
    for (int i = 0; i < net->model->layer_count; i++)
        for (int w = 0; w < net->layers[i].weight_count; w++)
            count += net->layers[i].weights[w].tensor->count;
    return count;
}

uint64_t caffe_net_data_bytes(const CaffeNet *net)
{
    uint64_t count = 0;
    for (int i = 0; i < net->blob_count; i++)
        count += (uint64_t)net->blobs[i].caffe_copies * net->blobs[i].tensor->count;
    return count * sizeof(float);
}
