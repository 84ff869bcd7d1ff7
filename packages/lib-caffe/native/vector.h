/*
 * The compiler's generic vectors, at the width that the build's flags allow. The kernels are
 * written once in these; the instruction set decides their width and the shape of a tile.
 * Defining CAFFE_LANES picks another set's shapes, which the compiler then makes of what it has.
 */
#ifndef CAFFE_VECTOR_H
#define CAFFE_VECTOR_H

#include "base/util.h"

#include <stddef.h>
#include <string.h>

#ifndef CAFFE_LANES
#if defined(__AVX512F__)
#define CAFFE_LANES 16
#elif defined(__AVX2__) && defined(__FMA__)
#define CAFFE_LANES 8
#else
#define CAFFE_LANES 4
#endif
#endif

/* No vector is passed from one file to another, so how they are passed does not matter. */
#pragma GCC diagnostic ignored "-Wpsabi"

enum { LANES = CAFFE_LANES };

typedef float Vector __attribute__((vector_size(LANES * sizeof(float))));
typedef int VectorMask __attribute__((vector_size(LANES * sizeof(int))));

/* For a loop with a constant count whose arrays are to live in registers. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" /* a sanitizer build cannot unroll them all */
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

SPECIALISED Vector vector_load(const float *from)
{
    Vector v;
    memcpy(&v, from, sizeof v);
    return v;
}

/* For a value with several uses, which GCC would load anew for each as an operand in memory. */
SPECIALISED Vector vector_load_once(const float *from)
{
    Vector v = vector_load(from);
#if (CAFFE_LANES == 8 && defined(__AVX__)) || (CAFFE_LANES == 16 && defined(__AVX512F__))
    __asm__("" : "+v"(v));
#endif
    return v;
}

SPECIALISED void vector_store(float *to, Vector v)
{
    memcpy(to, &v, sizeof v);
}

SPECIALISED Vector vector_select(VectorMask mask, Vector where_set, Vector elsewhere)
{
    return (Vector)(((VectorMask)where_set & mask) | ((VectorMask)elsewhere & ~mask));
}

/* a > b ? a : b, which compilers do not find in the generic form. */
SPECIALISED Vector vector_max(Vector a, Vector b)
{
#if CAFFE_LANES == 8 && defined(__AVX__)
    return __builtin_ia32_maxps256(a, b);
#elif CAFFE_LANES == 4 && defined(__SSE__)
    return __builtin_ia32_maxps(a, b);
#else
    return vector_select(a > b, a, b);
#endif
}

/* As host_rectify. */
SPECIALISED Vector vector_rectify(Vector v, float slope)
{
    return vector_select(v < 0, v * slope + 0.0F, v);
}

/* The same, but quicker for the two usual slopes. */
SPECIALISED Vector vector_activate(Vector v, float slope)
{
    return slope == 0 ? vector_max((Vector){0}, v) : slope == 1 ? v : vector_rectify(v, slope);
}

#endif
