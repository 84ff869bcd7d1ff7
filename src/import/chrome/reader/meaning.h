/* What an event stands for, by the habits of the program that wrote it. */
#pragma once

#include <stdint.h>

#include "import/chrome/format.h"
#include "import/chrome/reader/parse.h"

/* Of the first three, a file keeps only the highest that it has, since the lower enclose those. */
typedef enum {
    RANK_PLAIN,
    RANK_XLA,
    RANK_OPERATOR,
    RANK_ALWAYS,
    RANK_NEVER,
} Rank;

typedef struct {
    const char *name;
    ChromeKind kind;
    Rank rank;
    bool outer_first; /* whether its writer puts an event before those within it */
} Meaning;

Meaning meaning_of(const RawEvent *event);
/* From microseconds, exactly: a double cannot hold a date to the nanosecond. */
bool read_nanoseconds(const RawEvent *event, RawMember member, int64_t *ns, GError **err);
