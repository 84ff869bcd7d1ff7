/*
 * What a back end sees of a net: tensors, and a list of primitive operations on them. Layers keep
 * Caffe's rules to themselves and lower to these few operations, which are all a back end has.
 */
#ifndef CAFFE_GRAPH_H
#define CAFFE_GRAPH_H

#include "base/arena.h"

/* Weights are in `host` before a back end loads the graph. The back end stores all the rest. */
typedef struct Tensor {
    CaffeShape shape;
    size_t count;
    bool is_weight;
    bool is_transient; /* not needed after the last operation that uses it */
    const struct Op *first_write, *last_write, *last_use;
    struct Tensor *owner; /* if set, this tensor has no storage of its own and uses that one's */
    size_t floats;        /* of its storage */
    /* The rest of the layout is the native back end's. Otherwise these are 0. */
    int pitch; /* if set, images have their channels last, and pixels are this far apart */
    struct Tensor *whole; /* if set, this tensor is that one's channels from `offset` on */
    int offset;
    size_t round_step; /* how far `host` moves on with each of the graph's rounds */
    float *host;
    void *device;
    struct Tensor *next;
} Tensor;

/* The tensor whose life decides when this one's storage is in use. */
static inline Tensor *tensor_root(const Tensor *tensor)
{
    return tensor->whole ? tensor->whole : (Tensor *)tensor;
}

typedef struct {
    int h, w;
} Extent;

/* A window that slides over planes. */
typedef struct {
    Extent in, out, kernel, stride, pad, dilation;
} Window;

/* A tensor seen as outer x channels x inner. */
typedef struct {
    int outer, channels, inner;
} Axes;

typedef struct {
    Window window;
    int batch, groups;
    int inputs, outputs; /* channels in each group */
} Convolution;

static inline Extent padded_size(const Window *w)
{
    return (Extent){w->in.h + 2 * w->pad.h, w->in.w + 2 * w->pad.w};
}

/* The image itself is then the matrix of patches. */
static inline bool is_pointwise(const Window *w)
{
    return w->kernel.h * w->kernel.w == 1 && w->stride.h * w->stride.w == 1 && !w->pad.h &&
           !w->pad.w;
}

/* The weights of one output channel. */
static inline int tap_count(const Convolution *c)
{
    return c->inputs * c->window.kernel.h * c->window.kernel.w;
}

typedef struct {
    int batch, inputs, outputs;
} Dense;

typedef struct {
    Window window;
    int planes;
    bool average;
} Pooling;

/* x * (k + scale * the sum of squares within both radii) ^ -beta */
typedef struct {
    int batch, channels;
    Extent plane;
    int channel_radius, plane_radius;
    float k, scale, beta;
} Lrn;

/* The kernels number these the same way. */
typedef enum { COMBINE_PRODUCT, COMBINE_SUM, COMBINE_MAX } CombineKind;

typedef struct {
    CombineKind kind;
    float in_factor, operand_factor; /* of a sum */
} Combine;

/* Row r of the input goes to offset + r * out_stride in the output. */
typedef struct {
    int rows, length, out_stride, offset;
} Copy;

typedef enum {
    OP_CONVOLUTION, /* operand: weights [groups * outputs][inputs][h][w] */
    OP_DENSE,       /* operand: weights [outputs][inputs] */
    OP_POOLING,
    OP_LRN,
    OP_SOFTMAX, /* over axes.channels */
    OP_AFFINE,  /* operand: a gain for each of axes.channels */
    OP_RELU,
    OP_PRELU, /* operand: a slope for each of axes.channels */
    OP_SIGMOID,
    OP_TANH,
    OP_COMBINE, /* operand: the second input */
    OP_COPY,
    OP_KINDS
} OpKind;

typedef struct Op {
    OpKind kind;
    int layer; /* whose time this is */
    const char *layer_name;
    const Tensor *in, *operand;
    const Tensor *bias; /* optional, for convolution, dense and affine */
    Tensor *out;
    /* The native back end sets these three. */
    const struct HostRoutine *routine; /* in place of the usual one for its kind */
    const Tensor *addend;              /* joins a convolution's result before the ReLU */
    int images;                        /* that `routine` takes at a time */
    const void *prepared; /* what the back end worked out for it when it loaded the graph */
    /* Multiplies negative results of convolution, dense, affine and ReLU; 1 leaves them alone. */
    float negative_slope;
    union {
        Convolution convolution;
        Dense dense;
        Pooling pooling;
        Lrn lrn;
        Axes axes;
        Combine combine;
        Copy copy;
    };
    struct Op *next;
} Op;

enum { OP_TENSORS = 4 };

/* Each of the tensors that may be blobs, or NULL. */
static inline const Tensor *op_tensor(const Op *op, int index)
{
    return (const Tensor *[OP_TENSORS]){op->in, op->operand, op->addend, op->out}[index];
}

typedef struct {
    Arena arena;
    Tensor *tensors;
    Op *first, *last;
    int op_count;
    int rounds, round_ops; /* the first operations may run several times, on part of the batch */
} Graph;

/* A tensor without storage. Its shape must have passed shape_check. */
Tensor *graph_add_tensor(Graph *graph, const CaffeShape *shape, bool is_weight);

/* Appends a copy of the operation. */
Op *graph_add_op(Graph *graph, const Op *original);

/*
 * Folds in-place operations into the one just before them: constant gains and offsets into a
 * convolution's or an affine operation's weights, and then a ReLU into those or a dense operation.
 */
void graph_fuse(Graph *graph);

/* Folds in a ReLU that follows in place, if there is one. */
void graph_fuse_relu(Graph *graph, Op *op);

void graph_drop_next(Graph *graph, Op *op);

/* Sets first_write, last_write and last_use. */
void graph_find_lives(Graph *graph);

/* Gives transient tensors owners, where their lives allow it. */
void graph_share_storage(Graph *graph);

#endif
