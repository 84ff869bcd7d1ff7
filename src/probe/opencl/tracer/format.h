/* The trace file's layout, shared by the tracer and its reader. See docs/reference/traces.md. */
#ifndef CKX_CLTRACE_FORMAT_H
#define CKX_CLTRACE_FORMAT_H

#include <stdint.h>

#define CLTRACE_DIR_VARIABLE "CKX_TRACE_DIR"
#define CLTRACE_SUFFIX ".cltrace"
#define CLTRACE_MAGIC "CKXCLTR\n"

enum {
    CLTRACE_VERSION = 1,
    CLTRACE_FLAG_LOST = 1, /* the file could not grow, so later calls are missing */
    CLTRACE_THREAD = 0,    /* in place of a call's number: the stream changes thread */
    CLTRACE_END = 0,       /* in place of a field's number: the call has no more fields */
};

/* How a field's value is stored. */
enum {
    CLTRACE_NUMBER = 'u',
    CLTRACE_POINTER = 'p',
    CLTRACE_TEXT = 's',
    CLTRACE_BYTES = 'x',
    CLTRACE_NUMBERS = 'U',
    CLTRACE_POINTERS = 'P',
    CLTRACE_TEXTS = 'S',
    CLTRACE_TIMES = 't',
};

/* All integers in these structures are little-endian, and no ABI pads them. */
typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t flags;
    uint64_t size; /* where the last whole block ends */
    uint64_t realtime_ns;
    uint64_t monotonic_ns; /* read together with realtime_ns */
    uint32_t first_block;
    uint32_t process;
    uint32_t pointer_bytes;
    uint16_t call_count;
    uint16_t field_count;
} CltraceHeader;

typedef struct {
    uint64_t stream; /* the offset of the stream's first block */
    uint64_t next;   /* the offset of its next block, or 0 */
    uint32_t capacity;
    uint32_t used;
} CltraceBlock;

typedef struct {
    uint8_t nanoseconds[4][8]; /* queued, submit, start, end */
    uint8_t known;             /* written last */
} CltraceTimes;

_Static_assert(sizeof(CltraceHeader) == 56, "the header has no padding");
_Static_assert(sizeof(CltraceBlock) == 24, "a block's header has no padding");
_Static_assert(sizeof(CltraceTimes) == 33, "device times have no padding");

#endif
