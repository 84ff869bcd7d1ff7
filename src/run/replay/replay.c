#include "run/replay/replay.h"

#include <string.h>

#include "analysis/conclusions.h"
#include "base/notice.h"
#include "base/text.h"
#include "record/experiment.h"
#include "record/origin.h"
#include "record/stages.h"
#include "run/replay/contents.h"
#include "run/replay/outputs.h"

#define MOST_LISTED 10

static bool has_point(const cJSON *header, const char *point)
{
    JSON_EACH (variant, json_get(header, "variants")) {
        if (text_equal(json_text(variant, "point"), point))
            return true;
    }
    return false;
}

static void list_recording(GString *listing, guint number, const cJSON *header)
{
    const cJSON *variants = json_get(header, "variants");
    g_autofree char *first = text_printable(json_text_or(json_first(variants), "name", ""), false);

    if (number <= MOST_LISTED)
        g_string_append_printf(listing, "\n  --recording=%u  %.19s  %s%s", number,
                               json_text_or(header, "started", ""), first,
                               json_length(variants) > 1 ? " and others" : "");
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
static char *choose_recording(const Entry *experiment, const ReplayChoice *choice, GError **err)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);
    g_autoptr(GString) listing = g_string_new(NULL);
    g_autoptr(cJSON) first_plan = NULL;
    bool one_plan = true;

    if (choice->recording)
        return g_strdup(choice->recording);
    for (guint i = 0; i < dirs->len; i++) {
        g_autoptr(cJSON) header = recording_read_header(dirs->pdata[i], err);
        if (!header)
            return NULL;
        if (*choice->points && has_point(header, *choice->points))
            return g_strdup_printf("%u", i + 1);
        if (!*choice->points && i + 1 == dirs->len && stage_kind_of(header) != STAGE_NONE)
            return choose_confirmation(experiment, header, err);
        first_plan = i ? first_plan : json_copy(json_get(header, "plan"));
        one_plan = one_plan && json_equal(first_plan, json_get(header, "plan"));
        list_recording(listing, i + 1, header);
    }
    if (*choice->points && dirs->len) {
        g_autoptr(GPtrArray) points = experiment_points(experiment);
        if (g_ptr_array_find_with_equal_func(points, *choice->points, g_str_equal, NULL))
            return g_strdup("ck");
    } else if (!one_plan) {
        error_set(err, CKX_USAGE,
                  "experiment:%s has %u recordings, of different plans; choose one:%s",
                  experiment->name, dirs->len, listing->str);
        return NULL;
    } else if (dirs->len > 1) {
        notice("experiment:%s has %u recordings of one plan; this is the last (see --recording).",
               experiment->name, dirs->len);
    }
    return dirs->len ? g_strdup("last") : g_strdup("");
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
    table_drop_unused_recordings(table);
    return true;
}

/* What the plan asks of variants that were left out cannot be asked now. */
static void narrow_plan(cJSON *plan, const Table *table)
{
    g_autoptr(Question) as_planned = question_new(table, NULL, NULL);

    if (!as_planned)
        json_remove(plan, "baseline");
    for (const char *const *key = WORDS("gate", "by", "fit", "scaling"); *key; key++) {
        if (table->variants->len == 1)
            json_remove(plan, *key);
    }
}

static bool is_varied(const Plan *plan, const char *key)
{
    JSON_EACH (factor, plan->factors) {
        JSON_EACH (level, factor) {
            if (json_at(level, "set", key, NULL))
                return true;
        }
    }
    return false;
}

static bool apply_flags(Bundle *bundle, const cJSON *flags, GError **err)
{
    cJSON *document = json_get(bundle->description, "plan");

    JSON_EACH (flag, flags) {
        bool is_setting = setting_is_built_in(flag->string) ||
                          g_strv_contains(WORDS("env", "deps"), flag->string);
        if (!is_setting)
            json_set_copy(document, flag->string, flag);
        else if (!settings_add(bundle->overrides, flag->string, flag, err))
            return false;
    }
    if (json_get(flags, "cpus") && text_is_empty(json_text(flags, "cpus")))
        json_remove(document, "cpus");
    if (json_get(flags, "same_output") && !json_yes(flags, "same_output"))
        json_remove(document, "tolerance");

    g_autoptr(Plan) plan = plan_parse(document, "the recorded plan", err);
    JSON_EACH (setting, plan ? bundle->overrides : NULL) {
        if (is_varied(plan, setting->string))
            return fail_usage(err, "the plan varies %s, so a replay cannot fix it",
                              setting->string);
    }
    return plan != NULL;
}

/* Only the variants that were recorded, if the plan has more. */
static bool choose_variants(Bundle *bundle, const Table *table, GError **err)
{
    g_autoptr(Plan) plan =
        plan_parse(json_get(bundle->description, "plan"), "the recorded plan", err);
    g_autoptr(GPtrArray) all = plan ? plan_variants(plan, err) : NULL;

    cJSON_Delete(bundle->only);
    bundle->only = cJSON_CreateArray();
    for (guint i = 0; all && all->len > table->variants->len && i < table->variants->len; i++)
        json_push_text(bundle->only, ((TableVariant *)table->variants->pdata[i])->name);
    return all != NULL;
}

/* The mark and the journal must be those of the very header that will be run. */
static char *folder_of(const Entry *experiment, const char *id, GError **err)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);

    for (guint i = 0; i < dirs->len; i++) {
        if (text_equal(strrchr(dirs->pdata[i], '/') + 1, id))
            return g_strdup(dirs->pdata[i]);
    }
    error_set(err, CKX_FAILED, "%s: the recording %s is in a folder of another name",
              experiment->path, id);
    return NULL;
}

static Bundle *from_recording(Entry *experiment, const Table *table, bool narrowed, bool *accepted,
                              GError **err)
{
    const Recording *recording = table->recordings->pdata[0];
    g_autofree char *dir = folder_of(experiment, json_text(recording->header, "id"), err);
    g_autoptr(cJSON) header = dir ? recording_read_header(dir, err) : NULL;

    if (!header)
        return NULL;
    *accepted = origin_is_accepted(experiment, dir);
    if (narrowed) {
        narrow_plan(json_get(header, "plan"), table);
        json_set_copy(recording->header, "plan", json_get(header, "plan"));
    }

    g_autoptr(Bundle) bundle = bundle_from_recording(experiment, header, err);
    if (!bundle || !outputs_expect(bundle, dir, header, err))
        return NULL;
    /* The same order of runs, and the same values of {seed}. */
    json_set_copy(json_get(bundle->description, "plan"), "seed", json_get(header, "seed"));
    return g_steal_pointer(&bundle);
}

/* CK keeps no sources, so the program is the one that is here now. */
static Bundle *from_ck_points(Entry *experiment, Table *table, bool *accepted, GError **err)
{
    g_autoptr(cJSON) document = plan_from_ck_points(table, err);
    g_autoptr(Plan) plan = document ? plan_parse(document, "CK's point", err) : NULL;
    g_autoptr(GError) absence = NULL;
    g_autoptr(Entry) program =
        plan ? store_find_in(experiment->store, "program", plan->program, &absence) : NULL;
    g_autofree char *here = g_get_current_dir();

    if (absence)
        error_set(err, error_code(absence),
                  "CK's records hold no sources, and %s; add the repo that has it with `ckx add "
                  "repo:NAME --path=DIR`",
                  absence->message);
    if (!program)
        return NULL;

    Bundle *bundle = bundle_from_plan(experiment->store, plan, here, true, err);
    *accepted = origin_is_accepted(experiment, NULL) && bundle && !bundle->has_untrusted;
    return bundle;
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

Bundle *replay_bundle(Entry *experiment, const ReplayChoice *choice, bool *accepted, GError **err)
{
    g_autofree char *which = choose_recording(experiment, choice, err);
    g_autoptr(Table) table = which ? experiment_read(experiment, *which ? which : NULL, err) : NULL;

    if (!table || !check_replayable(experiment, table, err) ||
        !keep_points(table, experiment, choice->points, err))
        return NULL;

    g_autoptr(Bundle) bundle =
        recording_is_imported(table->recordings->pdata[0])
            ? from_ck_points(experiment, table, accepted, err)
            : from_recording(experiment, table, *choice->points, accepted, err);
    g_autoptr(cJSON) asked = cJSON_CreateObject();
    if (!bundle)
        return NULL;
    json_set_copy(asked, "metric", json_at(bundle->description, "plan", "metric", NULL));

    g_autoptr(Question) question = question_new(table, asked, err);
    if (!question || !choose_variants(bundle, table, err) ||
        !apply_flags(bundle, choice->flags, err))
        return NULL;

    const cJSON *plan = json_get(bundle->description, "plan");
    cJSON *link = json_set(bundle->description, "replay_of", describe_original(table, question));
    json_set_text(link, "data_uid", entry_uid(experiment));
    json_set_bool(link, "outputs_checked",
                  json_get(bundle->description, "expected") &&
                      (json_yes(plan, "same_output") || json_get(plan, "tolerance")));
    return g_steal_pointer(&bundle);
}

cJSON *replay_lacking_files(const Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);
    cJSON *lacking = cJSON_CreateObject();

    for (guint i = 0; i < dirs->len; i++) {
        g_autoptr(cJSON) header = recording_read_header(dirs->pdata[i], NULL);
        g_autoptr(Bundle) bundle = header ? bundle_from_recording(experiment, header, NULL) : NULL;
        if (bundle)
            bundle_add_lacking(bundle, lacking);
    }
    return lacking;
}

bool replay_check_machine(Bundle *bundle, const Store *store, SessionOptions options, GError **err)
{
    g_autoptr(cJSON) reasons = cJSON_CreateObject();
    guint blocked = 0;

    options.dry_run = true;

    g_autoptr(Session) session = bundle_open(bundle, store, options, NULL, err);
    for (guint i = 0; session && i < session->workloads->len; i++) {
        const Workload *workload = session->workloads->pdata[i];
        if (workload->blocked)
            json_push_text(json_list_in(reasons, workload->reason), workload->variant->name);
        blocked += workload->blocked != ROW_OK;
    }
    if (session && blocked == session->workloads->len) {
        error_set(err, CKX_NOT_FOUND, "nothing can run here:");
        JSON_EACH (reason, reasons)
            error_append(err, "%s%s", json_length(reasons) > 1 ? "\n  " : " ", reason->string);
        return false;
    }
    JSON_EACH (reason, reasons) {
        int others = json_length(reason) - 1;
        g_autofree char *more = g_strdup_printf(" and %d more", others);
        warn("%s%s cannot run here: %s", json_first(reason)->valuestring, others ? more : "",
             reason->string);
    }
    return session != NULL;
}
