#include "base/arena.h"

#include "base/isa.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, SLAB = 8 * HUGE_PAGE, LEAST_CUT = 64 << 10 };

/* The address sanitizer can only guard arrays that are allocated one by one. */
#if defined(__SANITIZE_ADDRESS__)
#define USES_SLABS false
#elif defined(__has_feature)
#define USES_SLABS (!__has_feature(address_sanitizer))
#else
#define USES_SLABS true
#endif

/* Whatever uses the engine links this file, and through this the check of the CPU. */
__attribute__((used)) static const char *(*const links_cpu_check)(void) = isa_name;

typedef struct Allocation {
    struct Allocation *previous;
    void *memory;
} Allocation;

_Noreturn void out_of_memory(void)
{
    fputs("caffe: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *checked_calloc(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        out_of_memory();
    return memory;
}

static void *adopt(Arena *arena, void *memory)
{
    Allocation *allocation = checked_calloc(1, sizeof *allocation);
    *allocation = (Allocation){arena->latest, memory};
    arena->latest = allocation;
    return memory;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    return adopt(arena, checked_calloc(count, size));
}

static void *allocate_pages(Arena *arena, size_t bytes)
{
    bool huge = bytes >= HUGE_PAGE;
    void *memory;
    if (posix_memalign(&memory, huge ? HUGE_PAGE : PAGE, bytes))
        return NULL;
#ifdef MADV_HUGEPAGE
    /* A hint only: it saves page faults in set-up, and TLB misses when weights stream past. */
    if (huge)
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return adopt(arena, memory);
}

/* Arrays of middling size are cut from slabs, so that they too lie in huge pages. */
static void *cut_from_slab(Arena *arena, size_t bytes)
{
    bytes = (bytes + PAGE - 1) / PAGE * PAGE;
    if (bytes > arena->slab_left) {
        arena->slab = allocate_pages(arena, SLAB);
        arena->slab_left = arena->slab ? SLAB : 0;
    }
    if (!arena->slab)
        return NULL;
    arena->slab_left -= bytes;
    arena->slab += bytes;
    return arena->slab - bytes;
}

float *arena_floats(Arena *arena, uint64_t count, CaffeError *err)
{
    size_t bytes = (size_t)count * sizeof(float);
    float *memory = NULL;
    if (count <= CAFFE_MAX_ELEMENTS)
        memory = USES_SLABS && bytes >= LEAST_CUT && bytes <= SLAB / 4
                     ? cut_from_slab(arena, bytes)
                     : allocate_pages(arena, bytes);
    if (!memory)
        caffe_fail(err, "not enough memory for an array of %" PRIu64 " elements", count);
    return memory;
}

void arena_clear(Arena *arena)
{
    while (arena->latest) {
        Allocation *allocation = arena->latest;
        arena->latest = allocation->previous;
        free(allocation->memory);
        free(allocation);
    }
    *arena = (Arena){0};
}
