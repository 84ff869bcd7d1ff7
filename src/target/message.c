#include "target/message.h"

#include <string.h>

#include "base/json_parse.h"

static void clear(void *message)
{
    cJSON_Delete(((Message *)message)->parsed);
}

const StructType message_type = {
    .size = sizeof(Message),
    .clear = clear,
    .fields = FIELD_ROWS(
        {FIELD(Message, ckx_protocol), .omit = true}, {FIELD_BORROWED(Message, version)},
        {FIELD(Message, takes_secrets), .omit = true}, {FIELD_STRUCT(Message, order, order_type)},
        {FIELD_BORROWED(Message, secrets)}, {FIELD_BORROWED(Message, file)},
        {FIELD(Message, executable), .omit = true}, {FIELD(Message, prepare), .omit = true},
        {FIELD(Message, ready), .omit = true}, {FIELD(Message, go), .omit = true},
        {FIELD(Message, done), .omit = true}, {FIELD_STRUCT(Message, header, header_type)},
        {FIELD_BORROWED(Message, trace)}, {FIELD_BORROWED(Message, output)},
        {FIELD_STRUCT(Message, line, run_type)},
        {FIELD_STRUCT(Message, outcome, recording_outcome_type)},
        {FIELD_STRUCT(Message, result, single_run_type)}, {FIELD_BORROWED(Message, error)},
        {FIELD(Message, code), .omit = true}, {FIELD_BORROWED(Message, bytes)})};

Message *message_parse(const char *line, const char *origin, GError **err)
{
    cJSON *json = json_parse(line, strlen(line), origin, err);
    Message *message = json ? message_read(json) : NULL;

    if (!message)
        return NULL;
    message->parsed = json;

    /* Reading cuts a fraction off, which would turn it into another run's index. */
    Run *run = (Run *)message->line;
    if (run && run->variant != json_number(json_get(json, "line"), "variant"))
        run->variant = -1;
    if (run && run->round != json_number(json_get(json, "line"), "round"))
        run->round = -1;
    return message;
}

bool sink_put(Sink sink, const Message *message, GError **err)
{
    return sink.take(sink.self, message, err);
}
