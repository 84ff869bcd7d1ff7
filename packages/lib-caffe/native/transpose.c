/* Transposes in squares of four, which every instruction set can shuffle in registers. */
#include "native/panel.h"

typedef float Four __attribute__((vector_size(4 * sizeof(float))));
typedef int FourIndices __attribute__((vector_size(4 * sizeof(int))));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (FourIndices){__VA_ARGS__})
#endif

SPECIALISED void transpose_square(const float *from, size_t from_stride, float *to,
                                  size_t to_stride)
{
    Four in[4];
    UNROLLED
    for (int i = 0; i < 4; i++)
        memcpy(&in[i], from + i * from_stride, sizeof(Four));

    Four low01 = SHUFFLE(in[0], in[1], 0, 4, 1, 5), high01 = SHUFFLE(in[0], in[1], 2, 6, 3, 7);
    Four low23 = SHUFFLE(in[2], in[3], 0, 4, 1, 5), high23 = SHUFFLE(in[2], in[3], 2, 6, 3, 7);
    Four out[4] = {SHUFFLE(low01, low23, 0, 1, 4, 5), SHUFFLE(low01, low23, 2, 3, 6, 7),
                   SHUFFLE(high01, high23, 0, 1, 4, 5), SHUFFLE(high01, high23, 2, 3, 6, 7)};
    UNROLLED
    for (int i = 0; i < 4; i++)
        memcpy(to + i * to_stride, &out[i], sizeof(Four));
}

/* A strip of rows fills whole cache lines of the result. A last square overlaps the one before. */
void transpose(const float *from, size_t from_stride, int rows, int columns, float *to,
               size_t to_stride)
{
    enum { STRIP = 16 };

    if (rows < 4 || columns < 4) {
        for (int row = 0; row < rows; row++)
            for (int column = 0; column < columns; column++)
                to[column * to_stride + row] = from[row * from_stride + column];
        return;
    }
    for (int strip = 0; strip < rows; strip += STRIP) {
        int end = min_int(strip + STRIP, rows);
        for (int next_column = 0; next_column < columns; next_column += 4) {
            int column = min_int(next_column, columns - 4);
            for (int next_row = strip; next_row < end; next_row += 4) {
                int row = min_int(next_row, rows - 4);
                transpose_square(from + row * from_stride + column, from_stride,
                                 to + column * to_stride + row, to_stride);
            }
        }
    }
}
