#include "replay/choose.h"

#include "base/notice.h"
#include "base/text.h"
#include "record/experiment.h"
#include "table/pool.h"
#include "table/stages.h"

#define MOST_LISTED 10

static bool has_point(const cJSON *header, const char *point)
{
    JSON_EACH (variant, json_get(header, "variants")) {
        if (text_equal(json_text(variant, "point"), point))
            return true;
    }
    return false;
}

/* A plan that was divided between machines has a recording for each shard. */
static const char *whole_of(const cJSON *header)
{
    return json_text_or(json_get(header, "share"), "of", json_text(header, "id"));
}

typedef struct {
    GString *listing;
    cJSON *latest; /* a header */
    guint count;
    bool several_plans;
} Choices;

static void choices_clear(Choices *choices)
{
    g_string_free(choices->listing, true);
    cJSON_Delete(choices->latest);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choices, choices_clear)

/* Takes the header. */
static void add_choice(Choices *choices, cJSON *header)
{
    g_autoptr(cJSON) before = choices->latest;
    const cJSON *variants = json_get(header, "variants");

    choices->latest = header;
    if (before && text_equal(whole_of(before), whole_of(header)))
        return;
    choices->several_plans |=
        before && !json_equal(json_get(before, "plan"), json_get(header, "plan"));
    if (++choices->count <= MOST_LISTED)
        g_string_append_printf(choices->listing, "\n  --recording=%u  %.19s  %s%s", choices->count,
                               json_text_or(header, "started", ""),
                               json_text_or(json_first(variants), "name", ""),
                               json_length(variants) > 1 ? " and others" : "");
}

static bool is_point_of(const Entry *experiment, const char *point)
{
    g_autoptr(GPtrArray) points = experiment_points(experiment);
    return g_ptr_array_find_with_equal_func(points, point, g_str_equal, NULL);
}

/* A search's finding is its confirmation; to search again would choose another winner. */
static char *choose_confirmation(const Entry *experiment, const cJSON *last, GError **err)
{
    if (stage_kind_of(last) != STAGE_CONFIRM) {
        error_set(err, CKX_FAILED,
                  "experiment:%s stopped before its confirmation, so it has no finding to replay; "
                  "--recording=N replays one of its stages",
                  experiment->name);
        return NULL;
    }
    notice("experiment:%s chose a winner; this replays its confirmation.", experiment->name);
    return g_strdup("last");
}

/* Of several recordings of one plan the latest is as good as any; between plans the user chooses.
 */
static char *choose_recording(const Entry *experiment, const char *point, GError **err)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);
    g_auto(Choices) choices = {.listing = g_string_new(NULL)};

    for (guint i = 0; i < dirs->len; i++) {
        cJSON *header = recording_read_header(dirs->pdata[i], err);
        if (!header)
            return NULL;
        add_choice(&choices, header);
        if (point && has_point(header, point))
            return g_strdup_printf("%u", choices.count);
    }
    if (point || !dirs->len)
        return g_strdup(!dirs->len ? "" : is_point_of(experiment, point) ? "ck" : "last");
    if (stage_kind_of(choices.latest) != STAGE_NONE)
        return choose_confirmation(experiment, choices.latest, err);
    if (choices.several_plans) {
        error_set(err, CKX_USAGE,
                  "experiment:%s has %u recordings, of different plans; choose one:%s",
                  experiment->name, choices.count, choices.listing->str);
        return NULL;
    }
    if (choices.count > 1) {
        notice("experiment:%s has %u recordings of one plan; this is the last (see --recording).",
               experiment->name, choices.count);
    }
    return g_strdup("last");
}

static bool is_of_point(const TableVariant *variant, const char *point)
{
    for (guint i = 0; i < variant->rows->len; i++) {
        if (text_equal(variant_row(variant, i)->point, point))
            return true;
    }
    return text_equal(json_text(variant->details, "point"), point);
}

static bool keep_points(Table *table, const Entry *experiment, const char *const *points,
                        GError **err)
{
    g_autofree bool *kept = g_new0(bool, table->variants->len);

    for (const char *const *point = points; *point; point++) {
        guint i = 0;
        while (i < table->variants->len && !is_of_point(table->variants->pdata[i], *point))
            i++;
        if (i == table->variants->len) {
            error_set(err, CKX_NOT_FOUND,
                      "there is no point %s in that recording of experiment:%s; `ckx list_points` "
                      "lists an entry's",
                      *point, experiment->name);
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
    return json_text_or(json_get(variant->recording->header, "share"), "target", "local");
}

/* One machine's findings are compared with the replay's. */
static bool keep_one_target(Table *table, const char *wanted, GError **err)
{
    g_autoptr(cJSON) targets = cJSON_CreateArray();

    for (guint i = 0; i < table->variants->len; i++)
        json_push_unique(targets, target_of(table->variants->pdata[i]));

    g_autofree char *names = json_join(targets, ", ");
    if (wanted ? !json_has_text(targets, wanted) : json_length(targets) > 1)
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
    const cJSON *header = ((Recording *)table->recordings->pdata[0])->header;
    const cJSON *source = json_first(json_get(header, "imported"));

    return !json_get(header, "imported") || !json_get(header, "format") ||
           fail(err,
                "experiment:%s was imported from a file (%s), which says what was measured but not "
                "how; only what `ckx benchmark`, `ckx run` or CK recorded can be replayed",
                experiment->name, json_text_or(source, "format", "of results"));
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
