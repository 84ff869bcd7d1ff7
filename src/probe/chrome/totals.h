/* The count and time of each name in traces, and the metrics that they give. */
#pragma once

#include "base/fs_draft.h"
#include "import/chrome/events.h"

#define CHROME_PREFIX "trace."
#define CHROME_GPU_CALL_PREFIX "trace.gpu_call."
#define CHROME_EVENT_COUNT "trace.events"

typedef struct {
    char *name;
    ChromeKind kind;
    double count, self_ns, time_ns, longest_ns;
} ChromeTotal;

typedef struct {
    GPtrArray *totals; /* ChromeTotal, from the most self time */
    ChromeGaps gaps;
    GHashTable *index;
} ChromeTotals;

ChromeTotals chrome_totals_new(void);
void chrome_totals_clear(ChromeTotals *totals);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChromeTotals, chrome_totals_clear)

/* As chrome_events_read, but `path` may also be a trace as it was written, or a folder of those. */
bool chrome_visit(const char *path, const ChromeVisitor *visitor, void *data, ChromeGaps *gaps,
                  GError **err);
bool chrome_totals_add(ChromeTotals *totals, const char *path, GError **err);
/* A templated kernel's name can have thousands of letters. It is cut, and ends in a hash. */
char *chrome_short_name(const char *name);
void chrome_totals_to_metrics(const ChromeTotals *totals, cJSON *metrics);
