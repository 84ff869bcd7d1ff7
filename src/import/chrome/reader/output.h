/* Writes the kept events, in files small enough for any later step to hold one whole. */
#pragma once

#include <stdint.h>

#include "import/chrome/format.h"

typedef struct {
    const char *dir;
    GString *text;
    guint files;
    int64_t events;
} EventsOutput;

EventsOutput events_output_new(const char *dir);
void events_output_clear(EventsOutput *output);

/* A line that has a text, after its `start`. */
bool events_output_text(EventsOutput *output, const char *start, const char *text, GError **err);
bool events_output_event(EventsOutput *output, guint track, guint name, int64_t gap_ns,
                         int64_t duration_ns, GError **err);
bool events_output_finish(EventsOutput *output, ChromeGaps gaps, GError **err);
