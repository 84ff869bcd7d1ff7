#include "target/message.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "record/journal.h"
#include "record/recording.h"
#include "record/traces.h"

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

static bool relay_trace(const Relay *relay, const Run *run, GError **err)
{
    const GPtrArray *variants = relay->header->variants;
    const VariantDescription *variant =
        (guint)run->variant < list_length(variants) ? variants->pdata[run->variant] : NULL;
    Row row = {
        .point = variant ? variant->point : NULL, .round = run->round, .warmup = run->warmup};
    g_autofree char *dir = traces_dir(relay->place, &row);
    g_autoptr(GPtrArray) names = dir ? fs_list(dir) : NULL;

    LIST_EACH (char, name, names) {
        g_autofree char *path = fs_join(dir, name);
        if (!sink_put(relay->sink, &(Message){.trace = name, .attachment = path}, err))
            return false;
    }
    return true;
}

/* The output that a replay is held to, if the record kept it. */
static bool relay_output(const Relay *relay, const Run *run, GError **err)
{
    const char *sum = run->stdout_sha256;
    g_autofree char *path = !run->warmup && run->round == 0 && sum && is_sha256(sum)
                                ? fs_join(relay->place, SOURCES_DIR, sum)
                                : NULL;

    return !path || !fs_is_file(path) ||
           sink_put(relay->sink, &(Message){.output = sum, .attachment = path}, err);
}

bool relay_run(const Run *run, void *data, GError **err)
{
    const Relay *relay = data;
    bool has_files = relay->with_files && !run->amends;
    bool traced =
        has_files && (probe_of_plan(relay->header->plan) || json_get(relay->header->plan, "keep"));

    return (!traced || relay_trace(relay, run, err)) &&
           (!has_files || relay_output(relay, run, err)) &&
           sink_put(relay->sink, &(Message){.line = run}, err);
}

bool relay_recording(Relay relay, GError **err)
{
    g_autofree char *dir = order_recording_dir(relay.order, relay.place);

    if (!fs_is_dir(dir))
        return true;

    /* Asked first, since a task may be adding its last lines right now. */
    bool finished = recording_is_finished(dir);
    g_autoptr(RecordingHeader) header = recording_load_header(dir, err);
    relay.header = header;
    if (!header || !sink_put(relay.sink, &(Message){.header = header}, err) ||
        !journal_each(dir, relay_run, &relay, err))
        return false;

    g_autoptr(RecordingOutcome) outcome = finished ? recording_load_outcome(dir, err) : NULL;
    return !finished || (outcome && sink_put(relay.sink, &(Message){.outcome = outcome}, err));
}
