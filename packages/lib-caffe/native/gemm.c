/*
 * SGEMM. A block of B is packed to stay in the second-level cache, and strips of A pass it. A is
 * read where it lies, unless it is transposed.
 */
#include "native/native.h"
#include "native/panel.h"

enum {
    BLOCK_FLOATS = 64 * 1024,
    STRIP_ROWS = 24,
    USUAL_DEPTH = 256,
    MAX_TRANSPOSED_DEPTH = 1024,
    EDGE_FLOATS = STRIP_ROWS * PANEL,
    DOT_ROWS = 4, /* streams from memory; one alone does not reach its bandwidth */
};

_Static_assert(BLOCK_FLOATS + EDGE_FLOATS + STRIP_ROWS * MAX_TRANSPOSED_DEPTH <=
                   SGEMM_SCRATCH_FLOATS,
               "the scratch memory holds a block of B, an edge of C and a strip of A");

typedef struct {
    int column, columns, k, depth;
    float *packed;
} Block;

static void pack_rows(const Gemm *g, Block block)
{
    int whole = block.columns / PANEL * PANEL;
    const float *from = g->b + (size_t)block.k * g->ldb + block.column;
    for (int k = 0; k < block.depth; k++, from += g->ldb) {
        float *to = block.packed + k * PANEL;
        for (int j = 0; j < whole; j += PANEL, to += block.depth * PANEL)
            memcpy(to, from + j, PANEL * sizeof *to);
        if (whole < block.columns) {
            memset(to, 0, PANEL * sizeof *to);
            for (int j = 0; j < PANEL && whole + j < block.columns; j++)
                to[j] = from[whole + j];
        }
    }
}

static void pack(const Gemm *g, Block block)
{
    if (!g->transpose_b)
        pack_rows(g, block);
    for (int j = 0; g->transpose_b && j < block.columns; j += PANEL)
        panel_pack_runs(g->b + (size_t)(block.column + j) * g->ldb + block.k, (size_t)g->ldb,
                        min_int(PANEL, block.columns - j), block.depth,
                        block.packed + j * block.depth);
    if (g->alpha != 1)
        for (int i = 0, count = round_up(block.columns, PANEL) * block.depth; i < count; i++)
            block.packed[i] *= g->alpha;
}

static void multiply_strip(const Gemm *g, Block block, int row, int rows, float *scratch)
{
    PanelProduct p = {.rows = rows,
                      .depth = block.depth,
                      .a_stride = (size_t)(g->transpose_a ? block.depth : g->lda),
                      .c_stride = (size_t)g->ldc,
                      .addend_stride = (size_t)g->ldc};
    float *strip = scratch + EDGE_FLOATS;
    if (g->transpose_a)
        transpose(g->a + (size_t)block.k * g->lda + row, (size_t)g->lda, block.depth, rows, strip,
                  p.a_stride);
    p.a = g->transpose_a ? strip : g->a + row * p.a_stride + block.k;

    for (int j = 0; j < block.columns; j += PANEL) {
        int columns = min_int(PANEL, block.columns - j);
        p.b = block.packed + j * block.depth;
        p.c = g->c + row * p.c_stride + block.column + j;
        p.addend = block.k > 0 || g->beta != 0 ? p.c : NULL;
        panel_multiply_columns(&p, columns, scratch);
    }
}

static void scale_c(const Gemm *g, Range rows, Range columns)
{
    for (int i = rows.first; i < rows.end; i++)
        for (int j = columns.first; j < columns.end; j++)
            g->c[(size_t)i * g->ldc + j] *= g->beta;
}

/* The size of the fewest equal pieces of at most `most`. */
static int even_piece(int total, int most)
{
    return total <= most ? total : divide_up(total, divide_up(total, most));
}

static void multiply(const Gemm *g, Range rows, Range columns, float *scratch)
{
    int panels = divide_up(columns.end - columns.first, PANEL);
    int width = even_piece(panels, BLOCK_FLOATS / USUAL_DEPTH / PANEL) * PANEL;
    /* A narrow B leaves room for long runs of A, which memory delivers faster. */
    int depth = even_piece(
        g->k, min_int(BLOCK_FLOATS / width, g->transpose_a ? MAX_TRANSPOSED_DEPTH : BLOCK_FLOATS));

    if (g->beta != 0 && g->beta != 1)
        scale_c(g, rows, columns);
    for (int column = columns.first; column < columns.end; column += width) {
        for (int k = 0; k < g->k; k += depth) {
            Block block = {column, min_int(width, columns.end - column), k,
                           min_int(depth, g->k - k), scratch};
            pack(g, block);
            for (int row = rows.first; row < rows.end; row += STRIP_ROWS)
                multiply_strip(g, block, row, min_int(STRIP_ROWS, rows.end - row),
                               scratch + BLOCK_FLOATS);
        }
    }
}

SPECIALISED void dot_rows(const float *const *rows, const float *x, int count, float *dots)
{
    Vector sums[DOT_ROWS][2] = {0};
    int whole = count / PANEL * PANEL;
    for (int k = 0; k < whole; k += PANEL) {
        UNROLLED
        for (int r = 0; r < DOT_ROWS; r++) {
            sums[r][0] += vector_load(rows[r] + k) * vector_load(x + k);
            sums[r][1] += vector_load(rows[r] + k + LANES) * vector_load(x + k + LANES);
        }
    }
    UNROLLED
    for (int r = 0; r < DOT_ROWS; r++) {
        Vector both = sums[r][0] + sums[r][1];
        dots[r] = 0;
        for (int lane = 0; lane < LANES; lane++)
            dots[r] += both[lane];
        for (int k = whole; k < count; k++)
            dots[r] += rows[r][k] * x[k];
    }
}

/* A matrix times one vector reads each value once, so packing could only slow it. */
static void multiply_vector(const Gemm *g, const float *matrix, size_t stride, const float *x,
                            Range range, size_t c_step)
{
    /* Rows from far apart make each stream one long run. */
    int apart = divide_up(range.end - range.first, DOT_ROWS);
    for (int first = range.first; first < range.first + apart; first++) {
        const float *rows[DOT_ROWS];
        float dots[DOT_ROWS];
        for (int r = 0; r < DOT_ROWS; r++)
            rows[r] = matrix + min_int(first + r * apart, range.end - 1) * stride;
        dot_rows(rows, x, g->k, dots);
        for (int r = 0; r < DOT_ROWS && first + r * apart < range.end; r++) {
            float *c = g->c + (first + r * apart) * c_step;
            *c = g->alpha * dots[r] + (g->beta != 0 ? g->beta * *c : 0);
        }
    }
}

static Range part_in_steps(Part part, int items, int step)
{
    Range steps = part_at_least(part, divide_up(items, step), SGEMM_LEAST_PIECE / step);
    return (Range){steps.first * step, min_int(steps.end * step, items)};
}

void native_sgemm(const Gemm *g, Part part, float *scratch)
{
    bool a_in_runs = !g->transpose_a || g->lda == 1, b_in_runs = g->transpose_b || g->ldb == 1;
    if (g->m == 1 && a_in_runs && g->transpose_b) {
        multiply_vector(g, g->b, (size_t)g->ldb, g->a, part_in_steps(part, g->n, 1), 1);
    } else if (g->n == 1 && b_in_runs && !g->transpose_a) {
        multiply_vector(g, g->a, (size_t)g->lda, g->b, part_in_steps(part, g->m, 1),
                        (size_t)g->ldc);
    } else {
        Range rows = part_in_steps(g->m > g->n ? part : WHOLE, g->m, TILE_ROWS);
        Range columns = part_in_steps(g->m > g->n ? WHOLE : part, g->n, PANEL);
        if (rows.first < rows.end && columns.first < columns.end)
            multiply(g, rows, columns, scratch);
    }
}
