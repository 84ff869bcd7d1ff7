/* A layer type reads its parameters, works out its shapes, and lowers itself to operations. */
#ifndef CAFFE_LAYER_H
#define CAFFE_LAYER_H

#include "base/shape.h"
#include "format/caffemodel.h"
#include "format/fields.h"
#include "net/graph.h"
#include "net/model.h"

enum {
    MAX_LINKS = 1024,   /* bottoms or tops of one layer */
    MAX_WINDOW = 32768, /* a kernel size, stride, padding or dilation */
};

typedef struct Layer Layer;

/* The callbacks report a failure through the error. */
typedef struct {
    const char *name;
    const char *param;  /* the name of its own message in a layer, if it has one */
    const char *fields; /* those allowed in that message */
    int min_bottoms, max_bottoms;
    bool many_tops;
    bool in_place;
    /* Adds the weights, and changes top_shapes, which start as the first bottom's shape. */
    void (*set_up)(Layer *, const Field *param, CaffeError *);
    /* Adds the forward operations, once the tops exist and the weights have values. */
    void (*lower)(Layer *, CaffeError *);
} LayerType;

/* The range of a weight's values when no file gives them. */
typedef struct {
    float centre, spread;
} Seeding;

typedef struct {
    Tensor *tensor;
    Seeding seeding;
} Weight;

struct Layer {
    const LayerType *type;
    const char *name;
    int index;
    Graph *graph;
    Tensor **bottoms, **tops;
    int bottom_count, top_count;
    CaffeShape *top_shapes;
    Weight weights[MAX_LAYER_WEIGHTS];
    int weight_count;
    Op op;       /* set_up describes the main operation here, apart from its input and output */
    void *state; /* whatever else the type keeps for lowering */
};

extern const LayerType batch_norm_layer, concat_layer, convolution_layer, dropout_layer,
    eltwise_layer, flatten_layer, inner_product_layer, input_layer, lrn_layer, pooling_layer,
    prelu_layer, relu_layer, scale_layer, sigmoid_layer, softmax_layer, split_layer, tanh_layer;

const LayerType *layer_type_find(const LayerDefinition *definition, CaffeError *err);

/* Checks the field names of a layer's message, and returns its type's own message, if given. */
const Field *layer_param(const LayerType *type, const Field *message, CaffeError *err);

/* Starts layer->op. */
Op *layer_describe(Layer *layer, OpKind kind);

/* Adds a copy of layer->op to the graph. */
Op *layer_emit(Layer *layer, const Tensor *in, Tensor *out);

/* Lowers a layer that is one operation from its first bottom to its top. */
void layer_lower_single(Layer *layer, CaffeError *err);

Tensor *layer_add_weight(Layer *layer, CaffeShape shape, Seeding seeding, CaffeError *err);

/* Weights with `fan_in` terms for each output, and a bias unless the parameters refuse one. */
void layer_add_filters(Layer *layer, const Field *param, CaffeShape shape, int fan_in,
                       CaffeError *err);

int layer_num_output(const Field *param, CaffeError *err);

/* An axis of the first bottom; a negative one counts from the end. */
int layer_axis(const Layer *layer, const Field *param, const char *name, int fallback,
               CaffeError *err);

/* The first bottom, with its axes from first up to end as the channels. */
Axes layer_axes(const Layer *layer, int first, int end);

/* Fails unless the first bottom is batch x channels x height x width. */
bool layer_needs_images(const Layer *layer, CaffeError *err);

/*
 * A window's size, given as `name` (once, or once for each axis) or as PREFIX_h and PREFIX_w.
 * A value is at least 1, or at least 0 for padding.
 */
Extent layer_extent(const Field *param, const char *name, const char *prefix, int fallback,
                    CaffeError *err);

#endif
