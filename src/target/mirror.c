#include "target/mirror.h"

#include <math.h>
#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/text.h"
#include "bundle/bundle.h"
#include "record/checksums.h"
#include "record/experiment.h"
#include "record/point_files.h"
#include "record/traces.h"
#include "run/printed_secrets.h"
#include "target/order.h"

struct Mirror {
    const cJSON *order;
    Plan *plan;
    char *place, *dir;
    Fd lock;
    Journal *journal; /* NULL until there is a header */
    Table *table;
    JournalTarget target;
    GHashTable *known; /* the keys of its lines */
    Scratch *trace;    /* files that wait for their line */
    long runs;
    bool finished;
};

static char *key_of(const cJSON *line)
{
    return g_strdup_printf("%d %d %d %d", json_int(line, "variant", -1),
                           json_int(line, "round", -1), json_yes(line, "warmup"),
                           json_yes(line, "amends"));
}

static bool remember(const cJSON *line, void *data, GError **err)
{
    Mirror *mirror = data;

    g_hash_table_add(mirror->known, key_of(line));
    mirror->runs += !json_yes(line, "amends");
    return journal_add_to_table(line, &mirror->target, err);
}

static bool load(Mirror *mirror, GError **err)
{
    mirror->lock = fs_lock(mirror->dir, err);

    cJSON *header = mirror->lock >= 0 ? recording_read_header(mirror->dir, err) : NULL;
    if (!header)
        return false;
    mirror->target = journal_target(mirror->table, NULL, header);
    mirror->finished = recording_is_finished(mirror->dir);
    mirror->journal = journal_open(mirror->dir, err);
    return mirror->journal && journal_read(mirror->dir, remember, mirror, err);
}

Mirror *mirror_open(const cJSON *order, const char *place, GError **err)
{
    g_autoptr(Mirror) mirror = g_new(Mirror, 1);

    *mirror = (Mirror){.order = order,
                       .plan = plan_parse(json_at(order, "header", "plan", NULL), NULL, err),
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

static const char *machine_of(const cJSON *header)
{
    return json_text(json_get(header, "machine"), "id");
}

static bool has_package(const cJSON *dependencies)
{
    JSON_EACH (dependency, dependencies) {
        if (text_after(json_text(dependency, "source"), "package:") ||
            has_package(json_get(dependency, "deps")))
            return true;
    }
    return false;
}

/* A replay builds packages with the options that the header gives, and a host may give any. */
static bool is_ours(const cJSON *order, const cJSON *header)
{
    JSON_EACH (variant, json_yes(order, "remote") ? json_get(header, "variants") : NULL) {
        if (has_package(json_get(variant, "dependencies")))
            return false;
    }
    return true;
}

static bool take_header(Mirror *mirror, const cJSON *given, GError **err)
{
    g_autoptr(cJSON) header = json_copy(given);

    if (!order_stamp(mirror->order, header, err))
        return false;
    if (mirror->journal)
        return text_equal(machine_of(header), machine_of(mirror->target.recording->header)) ||
               fail(err, "its recording is not from the machine on which this one began");
    return order_begin_recording(mirror->order, mirror->place, header,
                                 is_ours(mirror->order, header), err) &&
           load(mirror, err);
}

static bool take_trace(Mirror *mirror, const char *name, const char *file, GError **err)
{
    if (!file || !plan_is_traced(mirror->plan->document) ||
        !g_regex_match_simple("^\\w[\\w.-]{0,99}\\z", name ? name : "", G_REGEX_RAW, 0))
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

static bool is_index(const cJSON *line, const char *key, int limit)
{
    double value = json_number(line, key);
    return value >= 0 && value < limit && value == floor(value);
}

static const TableVariant *variant_of(const Mirror *mirror, const cJSON *line)
{
    return mirror->table->variants->pdata[json_int(line, "variant", 0)];
}

static bool check_line(const Mirror *mirror, const cJSON *line, GError **err)
{
    const Plan *plan = mirror->plan;
    const cJSON *metrics = json_get(line, "metrics");
    RowStatus status = row_status_named(json_text(line, "status"));
    int rounds = plan->repetitions ? plan->repetitions : plan->max_rounds;

    /* A variant that turns out to be unavailable in a warm-up keeps that round's number. */
    if (status == ROW_UNAVAILABLE)
        rounds = MAX(rounds, plan->warmup);
    if (!text_equal(json_text(line, "recording"), order_id(mirror->order)) ||
        !text_equal(json_text(line, "machine"), machine_of(mirror->target.recording->header)))
        return fail(err, "it sent a run of another recording or machine");
    if (!is_index(line, "variant", (int)mirror->target.variant_count) ||
        !is_index(line, "round", json_yes(line, "warmup") ? plan->warmup : rounds))
        return fail(err, "it sent a run of a variant or round that the plan does not have");
    if (status == ROW_STATUSES || (metrics && !cJSON_IsObject(metrics)) ||
        (status == ROW_OK && (!metrics || json_yes(line, "amends"))))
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

static bool take_line(Mirror *mirror, const cJSON *line, GError **err)
{
    g_autoptr(Scratch) trace = g_steal_pointer(&mirror->trace);
    g_autofree char *key = key_of(line);

    if (!check_line(mirror, line, err))
        return false;
    if (g_hash_table_contains(mirror->known, key))
        return true;

    Row row = {.point = json_text(variant_of(mirror, line)->details, "point"),
               .round = json_int(line, "round", 0),
               .warmup = json_yes(line, "warmup")};
    if (mirror->finished ||
        !(json_yes(line, "amends") || comes_next(variant_of(mirror, line), &row)))
        return fail(err, "it sent a run out of order");
    return (!trace || traces_keep(trace, mirror->place, &row, err)) &&
           journal_append(mirror->journal, line, err) && remember(line, mirror, err);
}

/* Only a variant that cannot run, or keeps failing, ends before its count. */
static bool check_whole(const Mirror *mirror, GError **err)
{
    const Plan *plan = mirror->plan;

    for (guint i = 0; i < mirror->table->variants->len; i++) {
        const TableVariant *variant = mirror->table->variants->pdata[i];
        guint count = variant->rows->len;
        if (!count || (variant_row(variant, count - 1)->status == ROW_OK &&
                       count < (guint)(plan->warmup + MAX(plan->repetitions, 1))))
            return fail(err, "it said that it had finished, but runs of %s are missing",
                        variant->name);
    }
    return true;
}

static bool take_outcome(Mirror *mirror, const cJSON *given, GError **err)
{
    g_autoptr(cJSON) outcome = json_copy(given);

    json_remove(outcome, CHECKSUMS_KEY);
    if (!json_text(outcome, "stopped_by"))
        return fail(err, "it did not say why its rounds ended");
    mirror->finished =
        mirror->finished || (check_whole(mirror, err) && journal_sync(mirror->journal, err) &&
                             points_derive(mirror->place, mirror->dir, &mirror->target, err) &&
                             recording_finish(mirror->dir, outcome, err));
    return mirror->finished;
}

static bool take(void *self, const cJSON *message, const char *file, GError **err)
{
    Mirror *mirror = self;

    if (json_get(message, "header"))
        return take_header(mirror, json_get(message, "header"), err);
    if (mirror->journal && json_get(message, "trace"))
        return take_trace(mirror, json_text(message, "trace"), file, err);
    if (mirror->journal && json_get(message, "output"))
        return take_output(mirror, json_text(message, "output"), file, err);
    if (mirror->journal && json_get(message, "line")) {
        /* The host's ckx may be older, and has not heard of all the secrets here. */
        g_autoptr(cJSON) line = json_copy(json_get(message, "line"));
        conceal_line(line);
        return take_line(mirror, line, err);
    }
    if (mirror->journal && json_get(message, "outcome"))
        return take_outcome(mirror, json_get(message, "outcome"), err);
    return fail(err, "it sent a message that does not belong here");
}

Sink mirror_sink(Mirror *mirror)
{
    return (Sink){take, mirror};
}

const Plan *mirror_plan(const Mirror *mirror)
{
    return mirror->plan;
}

long mirror_runs(const Mirror *mirror)
{
    return mirror->runs;
}

bool mirror_is_finished(const Mirror *mirror)
{
    return mirror->finished;
}

bool mirror_sync(Mirror *mirror, GError **err)
{
    return !mirror->journal || journal_sync(mirror->journal, err);
}
