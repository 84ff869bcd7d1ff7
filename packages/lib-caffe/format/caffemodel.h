/* The weights in a .caffemodel file, in the current or the V1 layout. */
#ifndef CAFFE_CAFFEMODEL_H
#define CAFFE_CAFFEMODEL_H

#include <caffe/base.h>

enum { MAX_LAYER_WEIGHTS = 3 };

/* Where one layer's blobs go, and the shapes they must have. */
typedef struct {
    int count;
    CaffeShape shape[MAX_LAYER_WEIGHTS];
    float *values[MAX_LAYER_WEIGHTS];
} WeightSlots;

/* Called for each layer in the file. It fills in the slots, or returns false to skip the layer. */
typedef bool WeightFinder(void *context, const char *layer, WeightSlots *slots);

/* The caller adds the path to an error. */
bool caffemodel_read(const char *path, WeightFinder *find, void *context, CaffeError *err);

#endif
