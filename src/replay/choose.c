#include "replay/choose.h"

#include "base/json_print.h"
#include "base/notice.h"
#include "base/words.h"
#include "record/experiment.h"
#include "table/pool.h"

#define MOST_LISTED 10

static bool has_point(const RecordingHeader *header, const char *point)
{
    LIST_EACH (const VariantDescription, variant, header->variants) {
        if (text_equal(variant->point, point))
            return true;
    }
    return false;
}

/* A plan that was divided between machines has a recording for each shard. */
static const char *whole_of(const RecordingHeader *header)
{
    return header->shard && header->shard->of ? header->shard->of : header->id;
}

static void list_recording(GString *listing, guint number, const RecordingHeader *header)
{
    guint count = list_length(header->variants);
    const VariantDescription *first = count ? header->variants->pdata[0] : NULL;

    g_string_append_printf(listing, "\n  --recording=%u  %.19s  %s%s", number,
                           header->started ? header->started : "",
                           first && first->name ? first->name : "", count > 1 ? " and others" : "");
}

/* A search's finding is its confirmation; to search again would choose another winner. */
static char *choose_confirmation(const Entry *experiment, const RecordingHeader *last, GError **err)
{
    if (header_stage(last) != STAGE_CONFIRM) {
        error_set(err, CKX_FAILED,
                  "experiment:%s stopped before its confirmation, so it has no finding to replay; "
                  "--recording=N replays one of its stages",
                  experiment->name);
        return NULL;
    }
    notice("experiment:%s chose a winner; this replays its confirmation.", experiment->name);
    return g_strdup("last");
}

/* Of recordings of one plan the latest is as good as any; between plans the user chooses. */
static char *choose_recording(const Entry *experiment, const char *point, GError **err)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);
    g_autoptr(GString) listing = g_string_new(NULL);
    g_autoptr(RecordingHeader) latest = NULL;
    bool several_plans = false;
    guint count = 0;

    LIST_EACH (const char, dir, dirs) {
        g_autoptr(RecordingHeader) before = latest;
        if (!(latest = recording_load_header(dir, err)))
            return NULL;
        if (!before || !text_equal(whole_of(before), whole_of(latest))) {
            several_plans |= before && !json_equal(before->plan, latest->plan);
            if (++count <= MOST_LISTED)
                list_recording(listing, count, latest);
        }
        if (point && has_point(latest, point))
            return g_strdup_printf("%u", count);
    }
    if (!latest)
        return g_strdup("");
    if (point) {
        g_autoptr(GPtrArray) points = experiment_points(experiment);
        return g_strdup(list_has_text(points, point) ? "ck" : "last");
    }
    if (header_stage(latest) != STAGE_NONE)
        return choose_confirmation(experiment, latest, err);
    if (several_plans) {
        error_set(err, CKX_USAGE,
                  "experiment:%s has %u recordings, of different plans; choose one:%s",
                  experiment->name, count, listing->str);
        return NULL;
    }
    if (count > 1)
        notice("experiment:%s has %u recordings of one plan; this is the last (see --recording).",
               experiment->name, count);
    return g_strdup("last");
}

static bool is_of_point(const TableVariant *variant, const char *point)
{
    for (guint i = 0; i < variant->rows->len; i++) {
        if (text_equal(variant_row(variant, i)->point, point))
            return true;
    }
    return text_equal(variant->description->point, point);
}

static bool keep_points(Table *table, const Entry *experiment, const char *const *points,
                        GError **err)
{
    g_autofree bool *kept = g_new0(bool, table->variants->len);

    WORDS_EACH (point, points) {
        guint i = 0;
        while (i < table->variants->len && !is_of_point(table->variants->pdata[i], point))
            i++;
        if (i == table->variants->len) {
            error_set(err, CKX_NOT_FOUND,
                      "there is no point %s in that recording of experiment:%s; `ckx list_points` "
                      "lists an entry's",
                      point, experiment->name);
            return false;
        }
        kept[i] = true;
    }
    for (guint i = *points ? table->variants->len : 0; i-- > 0;) {
        if (!kept[i])
            g_ptr_array_remove_index(table->variants, i);
    }
    return true;
}

static const char *target_of(const TableVariant *variant)
{
    const ShardInfo *shard = variant->recording->header->shard;
    return shard && shard->target ? shard->target : "local";
}

/* One machine's findings are compared with the replay's. */
static bool keep_one_target(Table *table, const char *wanted, GError **err)
{
    g_auto(GStrv) targets = g_new0(char *, 1);

    LIST_EACH (const TableVariant, variant, table->variants)
        words_merge(&targets, WORDS(target_of(variant)));

    g_autofree char *names = g_strjoinv(", ", targets);
    if (wanted ? !words_have(targets, wanted) : g_strv_length(targets) > 1)
        return fail_usage(
            err, "it was recorded on %s; say whose findings to replay with --from=TARGET", names);
    for (guint i = wanted ? table->variants->len : 0; i-- > 0;) {
        if (!text_equal(target_of(table->variants->pdata[i]), wanted))
            g_ptr_array_remove_index(table->variants, i);
    }
    return true;
}

static bool check_replayable(const Entry *experiment, const Table *table, GError **err)
{
    const RecordingHeader *header = table_recording(table, 0)->header;
    const ImportedFile *source = list_length(header->imported) ? header->imported->pdata[0] : NULL;

    return !header->imported || !header->format ||
           fail(err,
                "experiment:%s was imported from a file (%s), which says what was measured but not "
                "how; only what `ckx benchmark`, `ckx run` or CK recorded can be replayed",
                experiment->name, source && source->format ? source->format : "of results");
}

Table *replay_choose(Entry *experiment, const ReplayChoice *choice, GError **err)
{
    if (text_equal(choice->recording, "all")) {
        error_set(err, CKX_USAGE, "a replay repeats one recording, so --recording cannot be all");
        return NULL;
    }

    g_autofree char *which = choice->recording ? g_strdup(choice->recording)
                                               : choose_recording(experiment, *choice->points, err);
    g_autoptr(Table) table = which ? experiment_read(experiment, *which ? which : NULL, err) : NULL;
    if (!table || !check_replayable(experiment, table, err) ||
        !keep_points(table, experiment, choice->points, err))
        return NULL;
    if (!table->variants->len) {
        error_set(err, CKX_FAILED, "experiment:%s holds no runs", experiment->name);
        return NULL;
    }
    if (!keep_one_target(table, choice->from, err))
        return NULL;
    table_drop_unused_recordings(table);
    return g_steal_pointer(&table);
}
