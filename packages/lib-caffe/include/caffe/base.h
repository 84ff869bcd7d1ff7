/* The errors and shapes that the whole engine shares. */
#ifndef CAFFE_BASE_H
#define CAFFE_BASE_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    CAFFE_OK,
    CAFFE_FAILED,
    CAFFE_UNAVAILABLE, /* this machine or build lacks the back end */
} CaffeStatus;

/* Starts zeroed. The first failure sticks, so several steps can share one check. */
typedef struct {
    CaffeStatus status;
    char message[2048]; /* one line */
} CaffeError;

#define CAFFE_PRINTF(index) __attribute__((format(printf, (index), (index) + 1)))

/* These return false, for use in a return statement. */
bool caffe_fail(CaffeError *err, const char *format, ...) CAFFE_PRINTF(2);
bool caffe_unavailable(CaffeError *err, const char *format, ...) CAFFE_PRINTF(2);
bool caffe_prefix_error(CaffeError *err, const char *format, ...) CAFFE_PRINTF(2);

enum {
    CAFFE_MAX_AXES = 8,
    /* Indices fit an int with room to spare, and sizes in bytes fit a size_t. */
    CAFFE_MAX_ELEMENTS = sizeof(size_t) > 4 ? 1 << 30 : 1 << 28,
};

typedef struct {
    int rank;
    int dim[CAFFE_MAX_AXES];
} CaffeShape;

/* The number of elements, or 0 if an axis is empty or there are over CAFFE_MAX_ELEMENTS. */
size_t caffe_shape_count(const CaffeShape *shape);

/* Seconds on a monotonic clock. */
double caffe_now(void);

#endif
