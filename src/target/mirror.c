#include "target/mirror.h"

#include <math.h>

#include "base/hash.h"
#include "base/text.h"
#include "bundle/bundle.h"
#include "record/checksums.h"
#include "record/point_files.h"
#include "record/recording.h"
#include "record/traces.h"
#include "run/printed_secrets.h"

static char *key_of(const Run *line)
{
    return g_strdup_printf("%d %d %d %d", line->variant, line->round, line->warmup, line->amends);
}

static bool remember(const Run *line, void *data, GError **err)
{
    Mirror *mirror = data;

    g_hash_table_add(mirror->known, key_of(line));
    mirror->runs += !line->amends;
    return journal_add_run(line, &mirror->target, err);
}

static bool load(Mirror *mirror, GError **err)
{
    mirror->lock = fs_lock(mirror->dir, err);

    RecordingHeader *header = mirror->lock >= 0 ? recording_load_header(mirror->dir, err) : NULL;
    if (!header)
        return false;
    mirror->target = journal_target_of(mirror->table, NULL, header);
    mirror->finished = recording_is_finished(mirror->dir);
    mirror->journal = journal_open(mirror->dir, err);
    return mirror->journal && journal_each(mirror->dir, remember, mirror, err);
}

Mirror *mirror_open(const Order *order, const char *place, GError **err)
{
    g_autoptr(Mirror) mirror = g_new(Mirror, 1);

    *mirror = (Mirror){.order = order,
                       .plan = plan_parse(order->header->plan, NULL, err),
                       .place = g_strdup(place),
                       .dir = order_recording_dir(order, place),
                       .lock = -1,
                       .table = table_new(),
                       .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return mirror->plan && (!fs_is_dir(mirror->dir) || load(mirror, err)) ? g_steal_pointer(&mirror)
                                                                          : NULL;
}

void mirror_free(Mirror *mirror)
{
    g_clear_pointer(&mirror->trace, scratch_free);
    g_clear_pointer(&mirror->journal, journal_free);
    g_clear_pointer(&mirror->plan, plan_free);
    fd_close(mirror->lock);
    table_free(mirror->table);
    g_hash_table_unref(mirror->known);
    g_free(mirror->place);
    g_free(mirror->dir);
    g_free(mirror);
}

static const char *machine_of(const Mirror *mirror)
{
    return recording_machine(mirror->target.recording)->id;
}

static bool has_package(const GPtrArray *dependencies)
{
    LIST_EACH (RecordedDependency, dependency, dependencies)
        if (text_after(dependency->source, "package:") || has_package(dependency->deps))
            return true;
    return false;
}

/* A replay builds packages with the options that the header gives, and a host may give any. */
static bool is_ours(const Order *order, const RecordingHeader *header)
{
    LIST_EACH (VariantDescription, variant, order->remote ? header->variants : NULL)
        if (has_package(variant->dependencies))
            return false;
    return true;
}

static bool take_header(Mirror *mirror, const RecordingHeader *given, GError **err)
{
    g_autoptr(RecordingHeader) header = struct_copy(&header_type, given);

    if (!order_stamp(mirror->order, header, err))
        return false;
    if (mirror->journal)
        return text_equal(header->machine->id, machine_of(mirror)) ||
               fail(err, "its recording is not from the machine on which this one began");
    return order_begin_recording(mirror->order, mirror->place, header,
                                 is_ours(mirror->order, header), err) &&
           load(mirror, err);
}

static bool take_trace(Mirror *mirror, const char *name, const char *file, GError **err)
{
    if (!file || !(mirror->plan->probe || *mirror->plan->keep) ||
        !g_regex_match_simple("^\\w[\\w.-]{0,254}\\z", name, G_REGEX_RAW, 0))
        return fail(err, "it sent a trace file that was not asked for");
    if (!mirror->trace && !(mirror->trace = scratch_new(mirror->dir, err)))
        return false;

    g_autofree char *path = fs_join(mirror->trace, name);
    return fs_copy_file(file, path, err);
}

static bool take_output(const Mirror *mirror, const char *sum, const char *file, GError **err)
{
    g_autofree char *actual =
        file && mirror->plan->same_output && fs_size(file) <= BUNDLE_MAX_KEPT_BYTES
            ? hash_file(file, NULL)
            : NULL;

    if (!actual || !text_equal(actual, sum))
        return fail(err, "it sent an output that was not asked for, or is damaged");

    g_autofree char *dir = fs_join(mirror->place, SOURCES_DIR), *kept = fs_join(dir, actual);
    size_t length;
    g_autofree char *text = fs_read(file, BUNDLE_MAX_KEPT_BYTES, &length, err);
    return text && fs_make_lasting_dirs(dir, err) &&
           (fs_exists(kept) || fs_write(kept, text, length, FS_DURABLE, err));
}

static bool check_line(const Mirror *mirror, const Run *line, GError **err)
{
    const Plan *plan = mirror->plan;
    const cJSON *metrics = line->metrics;
    int rounds = plan->repetitions ? plan->repetitions : plan->last_round;

    /* A variant that turns out to be unavailable in a warm-up keeps that round's number. */
    if (line->status == ROW_UNAVAILABLE)
        rounds = MAX(rounds, plan->warmup);
    if (!text_equal(line->recording, mirror->order->header->id) ||
        !text_equal(line->machine, machine_of(mirror)))
        return fail(err, "it sent a run of another recording or machine");
    if ((guint)line->variant >= mirror->target.variant_count || line->round < 0 ||
        line->round >= (line->warmup ? plan->warmup : rounds))
        return fail(err, "it sent a run of a variant or round that the plan does not have");
    if (line->status == ROW_STATUSES || (metrics && !cJSON_IsObject(metrics)) ||
        (line->status == ROW_OK && (!metrics || line->amends)))
        return fail(err, "it sent a run with no valid status or metrics");
    JSON_EACH (metric, metrics) {
        if (!cJSON_IsNumber(metric) && !cJSON_IsNull(metric) && isnan(json_value(metric)))
            return fail(err, "it sent a run whose %s is not a number", metric->string);
    }
    return true;
}

/* Pairing walks a variant's rows in order of their rounds. */
static bool comes_next(const TableVariant *variant, const Row *row)
{
    const Row *last = variant->rows->len ? variant_row(variant, variant->rows->len - 1) : NULL;
    return !last || (last->warmup == row->warmup ? last->round < row->round : last->warmup);
}

static bool take_line(Mirror *mirror, const Run *given, GError **err)
{
    g_autoptr(Run) line = struct_copy(&run_type, given);
    g_autoptr(Scratch) trace = g_steal_pointer(&mirror->trace);
    g_autofree char *key = key_of(line);

    /* The host's ckx may be older, and has not heard of all the secrets here. */
    conceal_run(line);
    if (!check_line(mirror, line, err))
        return false;
    if (g_hash_table_contains(mirror->known, key))
        return true;

    const TableVariant *variant = mirror->table->variants->pdata[line->variant];
    Row row = {.point = variant->description->point, .round = line->round, .warmup = line->warmup};
    if (mirror->finished || !(line->amends || comes_next(variant, &row)))
        return fail(err, "it sent a run out of order");
    return (!trace || traces_keep(trace, mirror->place, &row, err)) &&
           journal_write(mirror->journal, line, err) && remember(line, mirror, err);
}

/* Only a variant that cannot run, or keeps failing, ends before its count. */
static bool check_whole(const Mirror *mirror, GError **err)
{
    const Plan *plan = mirror->plan;

    LIST_EACH (TableVariant, variant, mirror->table->variants) {
        guint count = variant->rows->len;
        if (!count || (variant_row(variant, count - 1)->status == ROW_OK &&
                       count < (guint)(plan->warmup + MAX(plan->repetitions, 1))))
            return fail(err, "it said that it had finished, but runs of %s are missing",
                        variant->name);
    }
    return true;
}

static bool take_outcome(Mirror *mirror, const RecordingOutcome *given, GError **err)
{
    RecordingOutcome outcome = *given;

    outcome.sha256 = NULL;
    if (!outcome.stopped_by)
        return fail(err, "it did not say why its rounds ended");
    mirror->finished =
        mirror->finished || (check_whole(mirror, err) && journal_sync(mirror->journal, err) &&
                             points_derive(mirror->place, mirror->dir, &mirror->target, err) &&
                             recording_write_outcome(mirror->dir, &outcome, err));
    return mirror->finished;
}

bool mirror_take(void *self, const Message *message, GError **err)
{
    Mirror *mirror = self;

    if (message->header)
        return take_header(mirror, message->header, err);
    if (mirror->journal && message->trace)
        return take_trace(mirror, message->trace, message->attachment, err);
    if (mirror->journal && message->output)
        return take_output(mirror, message->output, message->attachment, err);
    if (mirror->journal && message->line)
        return take_line(mirror, message->line, err);
    if (mirror->journal && message->outcome)
        return take_outcome(mirror, message->outcome, err);
    return fail(err, "it sent a message that does not belong here");
}

bool mirror_sync(Mirror *mirror, GError **err)
{
    return !mirror->journal || journal_sync(mirror->journal, err);
}
