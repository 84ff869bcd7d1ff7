#include "target/relay.h"

#include "base/fs.h"
#include "base/hash.h"
#include "record/experiment.h"
#include "record/journal.h"
#include "record/traces.h"
#include "target/order.h"

bool sink_put(Sink sink, const char *key, const cJSON *value, GError **err)
{
    g_autoptr(cJSON) message = cJSON_CreateObject();

    json_set(message, key, value ? json_copy(value) : cJSON_CreateTrue());
    return sink.take(sink.self, message, NULL, err);
}

static bool relay_trace(const Relay *relay, const cJSON *line, GError **err)
{
    const cJSON *variant =
        cJSON_GetArrayItem(json_get(relay->header, "variants"), json_int(line, "variant", -1));
    Row row = {.point = json_text(variant, "point"),
               .round = json_int(line, "round", 0),
               .warmup = json_yes(line, "warmup")};
    g_autofree char *dir = traces_dir(relay->place, &row);
    g_autoptr(GPtrArray) names = dir ? fs_list(dir) : NULL;

    for (guint i = 0; names && i < names->len; i++) {
        g_autoptr(cJSON) message = cJSON_CreateObject();
        g_autofree char *path = fs_join(dir, names->pdata[i]);
        json_set_text(message, "trace", names->pdata[i]);
        if (!relay->sink.take(relay->sink.self, message, path, err))
            return false;
    }
    return true;
}

/* The output that a replay is held to, if the record kept it. */
static bool relay_output(const Relay *relay, const cJSON *line, GError **err)
{
    const char *sum = json_text(line, "stdout_sha256");
    bool is_first = !json_yes(line, "warmup") && json_int(line, "round", -1) == 0;
    g_autofree char *path =
        is_first && sum && is_sha256(sum) ? fs_join(relay->place, SOURCES_DIR, sum) : NULL;

    if (!path || !fs_is_file(path))
        return true;

    g_autoptr(cJSON) message = cJSON_CreateObject();
    json_set_text(message, "output", sum);
    return relay->sink.take(relay->sink.self, message, path, err);
}

bool relay_line(const cJSON *line, void *data, GError **err)
{
    const Relay *relay = data;
    bool has_files = relay->with_files && !json_yes(line, "amends");
    bool traced = has_files && plan_is_traced(json_get(relay->header, "plan"));

    return (!traced || relay_trace(relay, line, err)) &&
           (!has_files || relay_output(relay, line, err)) &&
           sink_put(relay->sink, "line", line, err);
}

bool relay_recording(Relay relay, GError **err)
{
    g_autofree char *dir = order_recording_dir(relay.order, relay.place);

    if (!fs_is_dir(dir))
        return true;

    /* Asked first, since a task may be adding its last lines right now. */
    bool finished = recording_is_finished(dir);
    g_autoptr(cJSON) header = recording_read_header(dir, err);
    relay.header = header;
    if (!header || !sink_put(relay.sink, "header", header, err) ||
        !journal_read(dir, relay_line, &relay, err))
        return false;

    g_autofree char *path = fs_join(dir, OUTCOME_FILE);
    g_autoptr(cJSON) outcome = finished ? json_read_object(path, err) : NULL;
    return !finished || (outcome && sink_put(relay.sink, "outcome", outcome, err));
}
