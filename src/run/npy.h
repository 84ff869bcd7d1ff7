/* NumPy's .npy files of booleans, integers and floats, read in place. */
#pragma once

#include "base/error.h"

#define NPY_MAX_AXES 64

typedef struct {
    const guchar *data;
    char kind; /* b, i, u or f */
    size_t item_size, count;
    bool big_endian, fortran_order;
    int rank;
    size_t shape[NPY_MAX_AXES];
} Npy;

/* The array points into `bytes`. */
bool npy_parse(const char *bytes, size_t size, Npy *array, GError **err);
/* `index` counts in C order. The type holds any 64-bit integer. */
long double npy_at(const Npy *array, size_t index);
/* As "(2, 3)" and "[1, 0]". */
char *npy_shape_text(const Npy *array);
char *npy_index_text(const Npy *array, size_t index);
