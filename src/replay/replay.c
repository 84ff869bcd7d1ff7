#include "replay/replay.h"

#include "analysis/cases.h"
#include "analysis/conclusions.h"
#include "base/fs.h"
#include "base/notice.h"
#include "base/placeholders.h"
#include "base/words.h"
#include "bundle/concealed.h"
#include "bundle/gather.h"
#include "bundle/lacking.h"
#include "bundle/stored.h"
#include "plan/levels.h"
#include "plan/target_factor.h"
#include "record/experiment.h"
#include "record/origin.h"
#include "replay/ck_plan.h"
#include "replay/recorded_software.h"
#include "run/expected_output.h"
#include "run/setup.h"
#include "store/find.h"

/* What the plan asks of variants that were left out cannot be asked now. */
static void narrow_plan(cJSON *plan, const Table *table)
{
    g_autoptr(Question) as_planned = question_new(table, NULL, NULL);

    if (!as_planned) {
        json_remove(plan, "baseline");
        json_remove(plan, "by");
    }
    WORDS_EACH (key, table->variants->len == 1 ? WORDS("gate", "by", "fit", "scaling") : NULL)
        json_remove(plan, key);
}

static bool apply_flags(Bundle *bundle, const cJSON *flags, GError **err)
{
    JSON_EACH (flag, flags) {
        bool is_setting = setting_is_built_in(flag->string) ||
                          g_strv_contains(WORDS("env", "deps"), flag->string);
        if (!is_setting)
            json_set_copy(bundle->plan, flag->string, flag);
        else if (!settings_add(bundle->overrides, flag->string, flag, err))
            return false;
    }
    if (json_get(flags, "cpus") && text_is_empty(json_text(flags, "cpus")))
        json_remove(bundle->plan, "cpus");
    if (json_get(flags, "same_output") && !json_yes(flags, "same_output"))
        json_remove(bundle->plan, "tolerance");

    g_autoptr(Plan) plan = bundle_plan(bundle, err);
    JSON_EACH (setting, plan ? bundle->overrides : NULL) {
        if (plan_varies(plan, setting->string))
            return fail_usage(err, "the plan varies %s, so a replay cannot fix it",
                              setting->string);
    }
    return plan != NULL;
}

/* Only the variants that were recorded, if the plan has more. */
static bool choose_variants(Bundle *bundle, const Table *table, GError **err)
{
    g_autoptr(Plan) plan = bundle_plan(bundle, err);
    g_autoptr(GPtrArray) all = plan ? plan_variants(plan, err) : NULL;

    cJSON_Delete(bundle->only);
    bundle->only = cJSON_CreateArray();
    LIST_EACH (const TableVariant, variant,
               list_length(all) > table->variants->len ? table->variants : NULL)
        json_push_text(bundle->only, variant->name);
    return all != NULL;
}

/* The mark and the journal must be those of the very header that will be run. */
static char *folder_of(const Entry *experiment, const char *id, GError **err)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);

    LIST_EACH (const char, dir, dirs) {
        if (text_equal(fs_last_part(dir), id))
            return g_strdup(dir);
    }
    error_set(err, CKX_FAILED, "%s: the recording %s is in a folder of another name",
              experiment->path, id);
    return NULL;
}

/* `names` is {a variant's new name: its old one}. */
static void rename_variants(Bundle *bundle, const cJSON *names)
{
    g_autoptr(cJSON) pins = bundle->pins;
    GPtrArray *expected = bundle->expected;

    bundle->pins = cJSON_CreateObject();
    bundle->expected = expected ? g_ptr_array_new() : NULL;
    JSON_EACH (name, names) {
        const ExpectedOutput *output = list_find(expected, name->valuestring);
        if (json_get(pins, name->valuestring))
            json_set_new(bundle->pins, name->string, json_copy(json_get(pins, name->valuestring)));
        if (output)
            list_add(&bundle->expected, struct_copy(&expected_output_type,
                                                    &(ExpectedOutput){name->string, output->sha256,
                                                                      output->every_round}));
    }
    list_free(&expected_output_type, expected);
    if (!bundle->restore)
        return;

    g_autoptr(cJSON) usages = bundle->restore->variants;
    bundle->restore->variants = cJSON_CreateObject();
    JSON_EACH (name, names)
        json_set_copy(bundle->restore->variants, name->string, json_get(usages, name->valuestring));
}

static char *name_without(const char *factor, const cJSON *factors, const char *program,
                          const cJSON *settings)
{
    g_autoptr(cJSON) others = json_copy(factors);

    json_remove(others, factor);
    return variant_name(others, program ? program : json_text_or(settings, "cmd", ""));
}

/* The first machine is no longer a factor, but what was set for it still holds. */
static void drop_target_factor(Bundle *bundle, Table *table)
{
    cJSON *plan = bundle->plan;
    const cJSON *level = json_first(json_at(plan, "vary", TARGET_FACTOR, NULL));
    g_autoptr(cJSON) names = cJSON_CreateObject();

    if (!level || !table_recording(table, 0)->header->shard)
        return;
    JSON_EACH (setting, json_get(level, "set"))
        settings_add(bundle->overrides, setting->string ? setting->string : "", setting, NULL);
    json_remove(json_get(plan, "vary"), TARGET_FACTOR);
    LIST_EACH (TableVariant, variant, table->variants) {
        g_autofree char *before = variant->name;
        variant->name = name_without(TARGET_FACTOR, variant->factors, json_text(plan, "program"),
                                     variant->choices);
        json_remove(variant->factors, TARGET_FACTOR);
        json_set_new(names, variant->name, cJSON_CreateString(before));
    }
    rename_variants(bundle, names);
}

static bool follow_factor(Bundle *bundle, const char *added, GError **err)
{
    g_autoptr(Plan) plan = plan_parse(bundle->plan, NULL, err);
    g_autoptr(GPtrArray) variants = plan ? plan_variants(plan, err) : NULL;
    g_autoptr(cJSON) names = cJSON_CreateObject();

    if (!variants)
        return false;

    g_autoptr(cJSON) only = bundle->only;
    bundle->only = cJSON_CreateArray();
    LIST_EACH (const Variant, variant, variants) {
        g_autofree char *before =
            name_without(added, variant->factors, plan->program, variant->settings);
        json_set_new(names, variant->name, cJSON_CreateString(before));
        if (json_has_text(only, before))
            json_push_text(bundle->only, variant->name);
    }

    const Factor *factor = list_find(plan->vary, added);
    LIST_EACH (const Level, level, factor ? factor->levels : NULL) {
        JSON_EACH (setting, level->set)
            json_remove(bundle->overrides, setting->string);
    }
    rename_variants(bundle, names);

    cJSON *means = text_equal(added, SOFTWARE_FACTOR) ? json_get(bundle->replay_of, "means") : NULL;
    JSON_EACH (name, means ? names : NULL)
        json_set_copy(means, name->string, json_get(means, name->valuestring));
    return true;
}

bool replay_follow_targets(Bundle *bundle, GError **err)
{
    return follow_factor(bundle, TARGET_FACTOR, err);
}

/* The shards of a divided plan have the same files, but each knows only its own variants. */
static bool add_recording(Bundle **bundle, const Entry *experiment, const Recording *recording,
                          bool *accepted, GError **err)
{
    g_autofree char *dir = folder_of(experiment, recording->header->id, err);
    g_autoptr(RecordingHeader) header = dir ? recording_load_header(dir, err) : NULL;
    g_autoptr(Bundle) shard = header ? bundle_from_header(experiment, header, err) : NULL;

    if (!shard)
        return false;
    *accepted = origin_is_accepted(experiment, dir) && (!*bundle || *accepted);
    if (*bundle) {
        json_merge((*bundle)->pins, shard->pins);
        json_merge((*bundle)->references, shard->references);
    } else {
        *bundle = g_steal_pointer(&shard);
        list_free(&expected_output_type, g_steal_pointer(&(*bundle)->expected));
        json_remove((*bundle)->files, BUNDLE_OUTPUTS);
        /* The same order of runs, and the same values of {seed}. */
        if (header->seed != NO_NUMBER)
            json_set_number((*bundle)->plan, "seed", header->seed);
        else /* one that is no number is the plan's to refuse */
            json_set_copy((*bundle)->plan, "seed", json_get(header->extra, "seed"));
    }
    return outputs_expect(*bundle, dir, header, err);
}

static Bundle *from_recordings(Entry *experiment, Table *table, bool *accepted, GError **err)
{
    g_autoptr(Bundle) bundle = NULL;

    LIST_EACH (const Recording, recording, table->recordings) {
        if (!add_recording(&bundle, experiment, recording, accepted, err))
            return NULL;
    }
    if (!bundle)
        return NULL;
    drop_target_factor(bundle, table);

    /* The original's findings are those of the plan as it will now be run. */
    narrow_plan(bundle->plan, table);
    LIST_EACH (Recording, recording, table->recordings) {
        cJSON_Delete(recording->header->plan);
        recording->header->plan = json_copy(bundle->plan);
    }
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

Bundle *replay_bundle(Entry *experiment, const ReplayChoice *choice, bool *accepted, GError **err)
{
    g_autoptr(Table) table = replay_choose(experiment, choice, err);

    if (!table)
        return NULL;

    g_autoptr(Bundle) bundle = (recording_is_imported(table->recordings->pdata[0])
                                    ? from_ck_points
                                    : from_recordings)(experiment, table, accepted, err);
    g_autoptr(cJSON) asked = cJSON_CreateObject();
    if (!bundle)
        return NULL;
    json_set_copy(asked, "metric", json_get(bundle->plan, "metric"));
    WORDS_EACH (key, WORDS("leftovers", "higher_is_better", "lower_is_better"))
        json_set_copy(asked, key, json_get(choice->flags, key));

    g_autoptr(Table) cases = table_of_cases(table, asked);
    g_autoptr(Question) question = question_new(cases ? cases : table, asked, err);
    if (!question || !choose_variants(bundle, table, err) ||
        !apply_flags(bundle, choice->flags, err))
        return NULL;

    g_autoptr(Original) original = summarise_original(cases ? cases : table, question);
    original->data_uid = g_strdup(entry_uid(experiment));
    original->narrowed = json_first(bundle->only) != NULL;
    cJSON_Delete(bundle->replay_of);
    bundle->replay_of = original_json(original);
    if (!recorded_software_take(bundle, table, question->metric, choice->restore, err) ||
        (choice->restore == RESTORE_BOTH && !follow_factor(bundle, SOFTWARE_FACTOR, err)))
        return NULL;
    return bundle_conceal(bundle, err) ? g_steal_pointer(&bundle) : NULL;
}

cJSON *replay_lacking_files(const Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);
    cJSON *lacking = cJSON_CreateObject();

    LIST_EACH (const char, dir, dirs) {
        g_autoptr(RecordingHeader) header = recording_load_header(dir, NULL);
        g_autoptr(Bundle) bundle = header ? bundle_from_header(experiment, header, NULL) : NULL;
        if (bundle)
            bundle_add_lacking(bundle, lacking);
    }
    return lacking;
}

/* A shell would take one that is not set for an empty one. */
static bool check_secrets(const Bundle *bundle, GError **err)
{
    g_autoptr(cJSON) names = cJSON_CreateObject(), values = bundle_secrets(bundle, err);

    JSON_EACH (variable, bundle->inherited) {
        if (!settings_variable(bundle->overrides, variable->string))
            json_set_bool(names, variable->string, true);
    }
    return values && placeholders_check(names, err);
}

bool replay_check_machine(Bundle *bundle, const Store *store, SessionOptions options, GError **err)
{
    g_autoptr(cJSON) reasons = cJSON_CreateObject();
    guint blocked = 0;

    if (!check_secrets(bundle, err))
        return false;
    options.dry_run = options.makes_environments = true;

    g_autoptr(Session) session = session_from_bundle(bundle, store, options, NULL, err);
    LIST_EACH (const Workload, workload, session ? session->workloads : NULL) {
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
    if (blocked && recorded_software_offer(bundle))
        notice("%s", recorded_software_offer(bundle));
    return session != NULL;
}
