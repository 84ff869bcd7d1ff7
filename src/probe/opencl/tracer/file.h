/* The process's trace file, handed out as mapped blocks. What is stored in one survives a crash. */
#ifndef CKX_CLTRACE_FILE_H
#define CKX_CLTRACE_FILE_H

#include "probe/opencl/tracer/format.h"

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#pragma GCC visibility push(hidden)

enum { FULL_BLOCK_SIZE = 1 << 18 };

typedef struct {
    CltraceBlock *header; /* the block's bytes follow it */
    void *mapping;
    size_t mapping_size;
    unsigned references;
} Block;

/* Reads the environment, and says whether to trace. The file itself waits for the first block. */
bool file_configure(void);

/*
 * Adds a block to the stream that `previous` ends, or starts one. Null once the file is full. A
 * full-sized block may get up to half more or less than `capacity`: its header says how much.
 */
Block *file_add_block(const Block *previous, size_t capacity);

/* Tells the reader that calls are missing. */
void file_mark_lost(void);

Block *block_retain(Block *block);
void block_release(Block *block);

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

#pragma GCC visibility pop

#endif
