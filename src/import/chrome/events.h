/* Reads the kept events as a stream, and finds the self time of each. */
#pragma once

#include "import/chrome/format.h"
#include "plan/probe.h"

typedef struct {
    const char *name;
    guint name_number; /* from 0, with no gaps. Two numbers may have one name */
    ChromeKind kind;
    guint file, track;        /* from 1 */
    int64_t start_ns, end_ns; /* from the first event of its file */
    int64_t self_ns;          /* so far */
} ChromeEvent;

/* Any may be NULL. */
typedef struct {
    void (*file)(guint file, const char *label, void *data);
    void (*track)(guint file, guint track, const char *label, void *data);
    /* In order of time within a file, and an outer event before an inner one. */
    void (*began)(const ChromeEvent *event, void *data);
    /* A stretch of the event's self time, which `self_ns` does not yet include. */
    void (*ran)(const ChromeEvent *event, int64_t from_ns, int64_t to_ns, void *data);
    void (*ended)(const ChromeEvent *event, void *data);
} ChromeVisitor;

bool chrome_events_are_in(const char *dir);
/* Adds to `gaps`, which may be NULL. */
bool chrome_events_read(const char *dir, const ChromeVisitor *visitor, void *data, ChromeGaps *gaps,
                        GError **err);
/* A sentence on them; NULL if there are none. */
char *chrome_gaps_describe(ChromeGaps gaps);

bool chrome_is_events_file(const char *bytes, size_t length);
GString *chrome_events_edit_texts(const char *bytes, size_t length, TextEditor *edit, void *data);
