/* Goes through a Chrome trace, plain or gzipped, and holds one event at a time. */
#pragma once

#include "base/error.h"

/* The members that ckx looks at. Those from RAW_OP_NAME on are in `args`. */
typedef enum {
    RAW_PHASE,
    RAW_NAME,
    RAW_CATEGORY,
    RAW_START,
    RAW_DURATION,
    RAW_PROCESS,
    RAW_THREAD,
    RAW_OP_NAME,
    RAW_HLO_OP,
    RAW_KERNEL_DETAILS,
    RAW_AVERAGE,
    RAW_MEMBERS,
} RawMember;

/* Each is a string's text or a number's digits, and is empty if the event lacks it. */
typedef struct {
    GString *members[RAW_MEMBERS];
} RawEvent;

static inline const char *raw_text(const RawEvent *event, RawMember member)
{
    return event->members[member]->str;
}

typedef bool RawVisitor(const RawEvent *event, void *data, GError **err);

/* An error begins with its place. `unclosed` is set if a bare list ends without its bracket. */
bool parse_trace(const char *path, RawVisitor *visit, void *data, bool *unclosed, GError **err);
