/*
 * The transforms of Winograd's F(m x m, r x r), after Lavin and Gray, "Fast Algorithms for
 * Convolutional Neural Networks": a tile of m x m outputs takes (m + r - 1)^2 products. Channels
 * lie last and are a whole number of vectors.
 */
#ifndef CAFFE_WINOGRAD_TILES_H
#define CAFFE_WINOGRAD_TILES_H

#include "native/vector.h"

enum { MAX_TILE = 5, MAX_TAPS = 5, MAX_SPAN = 8, SCHEME_COUNT = 5 };

/* Where a tile goes, and the bias and the ReLU that it gets on the way. */
typedef struct {
    float *pixels;
    size_t pitch, row_step;
    int rows, columns, channels; /* the first two are less than a tile at an image's edge */
    const float *bias;
    float slope;
} TileOutput;

typedef struct {
    int tile, taps, span;
    /* From span x span pixels to as many points, `step` floats apart. */
    void (*transform_input)(const float *const *pixels, int channels, float *points, size_t step);
    void (*transform_output)(const float *points, size_t step, const TileOutput *to);
} Scheme;

extern const Scheme winograd_schemes[SCHEME_COUNT];

typedef struct {
    float at[MAX_SPAN][MAX_TAPS];
} FilterMatrix;

FilterMatrix winograd_filter_matrix(const Scheme *scheme);

/* From taps x taps runs of `count` weights, `filter_step` floats apart, to the points. */
void winograd_transform_filters(const Scheme *scheme, const FilterMatrix *matrix,
                                const float *filters, size_t filter_step, int count, float *points,
                                size_t step);

#endif
