#ifndef CAFFE_MODEL_H
#define CAFFE_MODEL_H

#include "format/prototxt.h"

#include <caffe/caffe.h>

typedef struct {
    const char *name;
    const char *type; /* in the current spelling, also for a V1 layer */
    const Field *message;
} LayerDefinition;

struct CaffeModel {
    Arena arena;
    const char *path;
    const char *name;
    CaffePhase phase;
    LayerDefinition *layers;
    int layer_count;
};

#endif
