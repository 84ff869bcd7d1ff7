/* Memory that is freed all at once. An arena starts zeroed. */
#ifndef CAFFE_ARENA_H
#define CAFFE_ARENA_H

#include <caffe/base.h>

#include <stdint.h>

typedef struct {
    struct Allocation *latest;
    char *slab; /* what is left of the latest one */
    size_t slab_left;
} Arena;

/* Zeroed memory for small bookkeeping. These end the process if even that runs out. */
void *checked_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
_Noreturn void out_of_memory(void);

/* Room for a tensor, not zeroed, and aligned so that an OpenCL device can use it in place. */
float *arena_floats(Arena *arena, uint64_t count, CaffeError *err);

void arena_clear(Arena *arena);

#endif
