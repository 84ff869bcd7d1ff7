#ifndef CAFFE_UTIL_H
#define CAFFE_UTIL_H

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Inlined with constant arguments, so that each use gets code without their branches. */
#define SPECIALISED static inline __attribute__((always_inline))

static inline int min_int(int a, int b)
{
    return a < b ? a : b;
}

static inline int max_int(int a, int b)
{
    return a > b ? a : b;
}

/* For a >= 0 and b > 0. */
static inline int divide_up(int a, int b)
{
    return a / b + (a % b != 0);
}

static inline int round_up(int a, int step)
{
    return divide_up(a, step) * step;
}

#endif
