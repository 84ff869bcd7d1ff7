#ifndef CAFFE_NET_H
#define CAFFE_NET_H

#include "base/names.h"
#include "layers/layer.h"
#include "net/backend.h"

typedef struct {
    const char *name;
    Tensor *tensor;
    bool is_input;
    int readers;      /* layers that read its latest value */
    int caffe_copies; /* how often Caffe counts it: for each writer, and each output of a Split */
} Blob;

struct CaffeNet {
    const CaffeModel *model;
    Graph graph; /* its arena holds the layers and blobs too */
    Layer *layers;
    Blob *blobs;
    int blob_count;
    Names blob_names;
    Backend *backend;
    bool overwrites_input;
    bool has_weights;
    bool prepared;
};

/* Fails if the tensors could not fit in this machine's memory, before any is allocated. */
bool net_check_memory(const CaffeNet *net, CaffeError *err);

/* Adds every layer's operations to the net's graph. */
bool net_lower_layers(CaffeNet *net, CaffeError *err);

#endif
