/*
 * The inner kernel of every product: rows of A, read where they lie, times one packed panel of B.
 * A tile of sums stays in registers: 12 of the 16 that SSE and AVX2 have, or 24 of AVX-512's 32.
 */
#ifndef CAFFE_PANEL_H
#define CAFFE_PANEL_H

#include "native/vector.h"

#include <stdbool.h>

enum { TILE_ROWS = LANES == 16 ? 12 : 6, PANEL = 2 * LANES };

typedef struct {
    int rows, depth;
    bool narrow; /* only the first LANES columns are wanted, and only those are written */
    const float *a;
    size_t a_stride;
    const int *corners, *taps; /* each is optional: A[row][k] is a[corners[row] + taps[k]] */
    const float *b;            /* [depth][PANEL] */
    const float *next_b;       /* if set, the panel to be used next, which may not be in cache */
    float *c;
    size_t c_stride;
    const float *bias;   /* optional: a row that is added to every row */
    const float *addend; /* optional: a matrix that is added, and may be C */
    size_t addend_stride;
    bool rectify; /* negative results become 0 */
} PanelProduct;

void panel_multiply(const PanelProduct *product);

/* Writes only the first `columns`. If they end within a vector, it needs rows x PANEL of `edge`. */
void panel_multiply_columns(PanelProduct *product, int columns, float *edge);

/* to[column][row] = from[row][column] */
void transpose(const float *from, size_t from_stride, int rows, int columns, float *to,
               size_t to_stride);

/* Packs `columns` (up to PANEL) runs of `depth` values as a panel, filled out with zeros. */
void panel_pack_runs(const float *runs, size_t stride, int columns, int depth, float *panel);

#endif
