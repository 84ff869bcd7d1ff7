#include "target/relay.h"

#include "base/fs_tree.h"
#include "base/hash.h"
#include "record/journal.h"
#include "record/recording.h"
#include "record/traces.h"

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
    bool traced = has_files && probe_of_plan(relay->header->plan);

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
