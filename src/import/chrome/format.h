/* What ckx keeps of Chrome traces: see "The kept events" in docs/reference/chrome-traces.md. */
#pragma once

#include "base/fields.h"

#define EVENTS_SUFFIX ".ckxevents"
#define EVENTS_FILE_FORMAT "%06u" EVENTS_SUFFIX
#define EVENTS_FIRST_LINE "CKXEVENTS 1\n"

#define CHROME_MOST_EVENTS 100000000
#define CHROME_MOST_NAMES 100000
#define CHROME_MOST_TRACKS 100000
#define CHROME_MOST_OPEN 1000000
#define CHROME_LONGEST_NAME 65536
#define CHROME_ALL_NAMES_BYTES (16 << 20)

typedef enum {
    CHROME_OPERATOR,
    CHROME_GPU_CALL, /* of CUDA's or ROCm's runtime, on the host */
    CHROME_KERNEL,
    CHROME_TRANSFER,
    CHROME_KINDS,
} ChromeKind;

static inline bool chrome_is_on_device(ChromeKind kind)
{
    return kind == CHROME_KERNEL || kind == CHROME_TRANSFER;
}

/* Why the totals may fall short. */
typedef struct {
    gint64 unpaired; /* events with only a beginning or an end */
    gint64 unclosed; /* files whose list has no closing bracket */
} ChromeGaps;
