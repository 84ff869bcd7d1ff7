/*
 * A recording travels as messages: {header}, then for each run any {trace} or {output} with its
 * file and the {line}, and at last {outcome}. They go to a channel, or straight to a mirror.
 */
#pragma once

#include "base/json.h"

/* `file` is the path of the message's attachment, or NULL. */
typedef bool MessageTaker(void *self, const cJSON *message, const char *file, GError **err);

typedef struct {
    MessageTaker *take;
    void *self;
} Sink;

typedef struct {
    const cJSON *order;
    const char *place; /* an entry or a worker's folder */
    Sink sink;
    bool with_files;
    const cJSON *header; /* for relay_line */
} Relay;

/* Sends {key: value}. */
bool sink_put(Sink sink, const char *key, const cJSON *value, GError **err);
/* All that the order's recording has so far, if it has begun. */
bool relay_recording(Relay relay, GError **err);
/* A JournalVisitor; its data is a Relay. */
bool relay_line(const cJSON *line, void *relay, GError **err);
