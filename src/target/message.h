/* All that is said between home and a worker. The conversation is in target/serve.h. */
#pragma once

#include "run/once.h"
#include "target/order.h"

/* A message sets one of these, or one line's group. One that is made to be sent owns nothing. */
typedef struct {
    int ckx_protocol; /* the greeting */
    const char *version;
    bool takes_secrets;

    const Order *order;
    const cJSON *secrets;
    const char *file; /* of the bundle */
    Maybe executable;
    bool prepare, ready, go, done;

    const RecordingHeader *header;
    const char *trace, *output; /* a file's name, and a SHA-256 */
    const Run *line;
    const RecordingOutcome *outcome;
    const SingleRun *result;

    const char *error;
    int code;

    const cJSON *bytes;     /* on a channel, the size of the attachment */
    const char *attachment; /* the path of the file that comes with it */
    cJSON *parsed;
} Message;
DECLARE_STRUCT(Message, message)

/* A line's variant or round that is not a whole number counts as missing. */
Message *message_parse(const char *line, const char *origin, GError **err);

/* Where messages go: to a channel, or straight to a mirror. */
typedef struct {
    bool (*take)(void *self, const Message *message, GError **err);
    void *self;
} Sink;

bool sink_put(Sink sink, const Message *message, GError **err);

/*
 * A recording travels as messages: its header, then for each run any trace or output with its
 * file and the run's line, and at last the outcome.
 */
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
