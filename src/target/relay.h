/*
 * A recording travels as messages: its header, then for each run any trace or output with its
 * file and the run's line, and at last the outcome.
 */
#pragma once

#include "target/message.h"

typedef struct {
    const Order *order;
    const char *place; /* an entry or a worker's folder */
    Sink sink;
    bool with_files;
    const RecordingHeader *header; /* for relay_run */
} Relay;

/* All that the order's recording has so far, if it has begun. */
bool relay_recording(Relay relay, GError **err);
/* A RunVisitor; its data is a Relay. */
bool relay_run(const Run *run, void *relay, GError **err);
