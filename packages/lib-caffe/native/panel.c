#include "native/panel.h"

/* The part of the next panel that one tile asks the cache for, a step at each k. */
typedef struct {
    const char *at;
    size_t step;
} Fetch;

SPECIALISED void multiply_tile(const PanelProduct *p, int first, Fetch fetch, int rows, int vectors,
                               bool gathered)
{
    static const float no_bias[PANEL];
    const float *a[TILE_ROWS], *b = p->b, *bias = p->bias ? p->bias : no_bias;
    const int *taps = p->taps;
    size_t depth = (size_t)p->depth;
    Vector sums[TILE_ROWS][2];

    UNROLLED
    for (int r = 0; r < rows; r++) {
        a[r] = p->a + (p->corners ? (size_t)p->corners[first + r] : (first + r) * p->a_stride);
        sums[r][0] = vector_load(bias);
        sums[r][1] = vector_load(bias + LANES);
    }
#pragma GCC unroll 2
    for (size_t k = 0; k < depth; k++, b += PANEL) {
        size_t at = gathered ? (size_t)taps[k] : k;
        Vector left = vector_load(b), right = vector_load(b + LANES);
        __builtin_prefetch(fetch.at, 0, 2);
        fetch.at += fetch.step;
        UNROLLED
        for (int r = 0; r < rows; r++) {
            sums[r][0] += left * a[r][at];
            if (vectors == 2)
                sums[r][1] += right * a[r][at];
        }
    }

    if (p->addend) {
        size_t stride = p->addend_stride;
        const float *addend = p->addend + first * stride;
        UNROLLED
        for (int r = 0; r < rows; r++, addend += stride) {
            sums[r][0] += vector_load(addend);
            if (vectors == 2)
                sums[r][1] += vector_load(addend + LANES);
        }
    }
    if (p->rectify) {
        UNROLLED
        for (int r = 0; r < rows; r++) {
            sums[r][0] = vector_max((Vector){0}, sums[r][0]);
            sums[r][1] = vector_max((Vector){0}, sums[r][1]);
        }
    }
    size_t c_stride = p->c_stride;
    float *c = p->c + first * c_stride;
    UNROLLED
    for (int r = 0; r < rows; r++, c += c_stride) {
        vector_store(c, sums[r][0]);
        if (vectors == 2)
            vector_store(c + LANES, sums[r][1]);
    }
}

/* A tile of under four rows waits on its own sums, so seven to nine are split evenly. */
static int next_tile_rows(int left)
{
    if (left > 6 && left < 10)
        return (left + 1) / 2;
    return left >= TILE_ROWS ? TILE_ROWS : min_int(left, 6);
}

SPECIALISED void multiply_rows(const PanelProduct *p, int vectors, bool gathered)
{
    Fetch fetch = {(const char *)p->b, 0};
    if (p->next_b)
        fetch = (Fetch){(const char *)p->next_b,
                        (size_t)divide_up(PANEL * sizeof(float), divide_up(p->rows, TILE_ROWS))};

    for (int first = 0, rows; first < p->rows; first += rows) {
        rows = next_tile_rows(p->rows - first);
        if (rows == TILE_ROWS)
            multiply_tile(p, first, fetch, TILE_ROWS, vectors, gathered);
        else if (TILE_ROWS > 6 && rows == 6)
            multiply_tile(p, first, fetch, 6, vectors, gathered);
        else if (rows == 5)
            multiply_tile(p, first, fetch, 5, vectors, gathered);
        else if (rows == 4)
            multiply_tile(p, first, fetch, 4, vectors, gathered);
        else if (rows == 3)
            multiply_tile(p, first, fetch, 3, vectors, gathered);
        else if (rows == 2)
            multiply_tile(p, first, fetch, 2, vectors, gathered);
        else
            multiply_tile(p, first, fetch, 1, vectors, gathered);
        fetch.at += fetch.step * (size_t)p->depth;
    }
}

void panel_multiply(const PanelProduct *product)
{
    if (product->taps && product->narrow)
        multiply_rows(product, 1, true);
    else if (product->taps)
        multiply_rows(product, 2, true);
    else if (product->narrow)
        multiply_rows(product, 1, false);
    else
        multiply_rows(product, 2, false);
}

void panel_multiply_columns(PanelProduct *p, int columns, float *edge)
{
    p->narrow = columns <= LANES;
    if (columns % LANES == 0) {
        panel_multiply(p);
        return;
    }

    PanelProduct whole = *p;
    whole.c = edge;
    whole.c_stride = PANEL;
    whole.addend = NULL;
    whole.rectify = p->rectify && !p->addend;
    panel_multiply(&whole);
    for (int r = 0; r < p->rows; r++, edge += PANEL) {
        for (int j = 0; p->addend && j < columns; j++) {
            edge[j] += p->addend[r * p->addend_stride + j];
            edge[j] = p->rectify && edge[j] < 0 ? 0 : edge[j];
        }
        memcpy(p->c + r * p->c_stride, edge, (size_t)columns * sizeof *edge);
    }
}

void panel_pack_runs(const float *runs, size_t stride, int columns, int depth, float *panel)
{
    if (columns < PANEL)
        memset(panel, 0, (size_t)depth * PANEL * sizeof *panel);
    transpose(runs, stride, columns, depth, panel, PANEL);
}
