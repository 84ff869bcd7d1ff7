#include "replay/ck_plan.h"

#include "base/json_print.h"
#include "base/notice.h"
#include "base/words.h"
#include "plan/variant.h"

#define SOLE_FACTOR "point"

/* These describe the first machine, or CK's own bookkeeping. */
static bool is_about_the_setup(const char *key)
{
    return g_regex_match_simple(
        "^(program|compiler_version|compiler_description_uoa|device_cfg.*|"
        "compile_type|tmp_dir|target|"
        "(host|target)_os.*|device_id|compute_.*_id|.*_freq|no_.*|skip_.*)$",
        key, 0, 0);
}

/* Some choices belong to a whole plan, so they are carried only if all points share them. */
static void take_common_choices(cJSON *plan, const Table *points)
{
    const TableVariant *first = points->variants->pdata[0];
    g_autoptr(cJSON) shared = json_copy(first->choices);

    JSON_EACH (choice, shared) {
        const char *key = choice->string, *define = text_after(key, "compiler_vars.");
        bool common = define || g_strv_contains(WORDS("repeat", "speed", "size", "static",
                                                      "calibration_time", "calibration_max"),
                                                key);
        LIST_EACH (const TableVariant, variant, points->variants)
            common = common && json_equal(choice, json_get(variant->choices, key));
        if (!common)
            continue;
        json_set_copy(define ? json_object_in(plan, "compiler_vars") : plan, define ? define : key,
                      choice);
        LIST_EACH (const TableVariant, variant, points->variants)
            json_remove(variant->choices, key);
    }
}

static cJSON *settings_of(const TableVariant *variant, GStrv *dropped)
{
    cJSON *settings = cJSON_CreateObject();

    JSON_EACH (choice, variant->choices) {
        const char *key = choice->string;
        bool carried = setting_is_built_in(key) && !text_after(key, "deps.") &&
                       !g_strv_contains(WORDS("cmd", "args", "build", "prepare", "device", "serve",
                                              "ready", "stdin", "cold"),
                                        key);
        if (carried)
            json_set_copy(settings, key, choice);
        else if (!is_about_the_setup(key) && !text_equal(choice->valuestring, "no"))
            words_merge(dropped, WORDS(key));
    }
    return settings;
}

static int counted_rows(const TableVariant *variant)
{
    int count = 0;

    for (guint i = 0; i < variant->rows->len; i++)
        count += row_counts(variant_row(variant, i));
    return count;
}

/* CK's points need not fill a grid, so whatever tells them apart becomes one factor. */
static void add_level(cJSON *plan, TableVariant *variant, cJSON *settings)
{
    const cJSON *sole = json_length(variant->factors) == 1 ? json_first(variant->factors) : NULL;
    g_autofree char *factor = g_strdup(sole ? sole->string : SOLE_FACTOR);
    g_autofree char *name = g_strdup(sole ? sole->valuestring : variant->name);
    cJSON *level = json_push_object(json_list_in(json_object_in(plan, "vary"), factor));

    json_set_text(level, "name", name);
    json_set(level, "set", settings);
    cJSON_Delete(variant->factors);
    variant->factors = cJSON_CreateObject();
    json_set_text(variant->factors, factor, name);
    g_free(variant->name);
    variant->name = variant_name(variant->factors, "");
}

cJSON *plan_from_ck_points(Table *points, GError **err)
{
    TableVariant *first = points->variants->pdata[0];
    const char *program = json_text(first->choices, "program");
    g_autoptr(cJSON) plan = cJSON_CreateObject();
    g_auto(GStrv) dropped = g_new0(char *, 1);
    int repetitions = 1;

    take_common_choices(plan, points);
    LIST_EACH (TableVariant, variant, points->variants) {
        if (!program || !text_equal(json_text(variant->choices, "program"), program)) {
            error_set(err, program ? CKX_USAGE : CKX_FAILED,
                      program ? "these points are of several programs; choose with --point"
                              : "CK did not record which program these points ran");
            return NULL;
        }
        repetitions = MAX(repetitions, counted_rows(variant));
        if (points->variants->len > 1)
            add_level(plan, variant, settings_of(variant, &dropped));
    }
    if (points->variants->len == 1) {
        g_autoptr(cJSON) settings = settings_of(first, &dropped);
        json_merge(plan, settings);
        g_free(first->name);
        first->name = g_strdup(program);
    }
    json_set_text(plan, "program", program);
    json_set_text(plan, "metric", "execution_time");
    json_set_number(plan, "repetitions", repetitions);

    g_autofree char *names = g_strjoinv(", ", dropped);
    if (*names)
        warn("ckx has no counterpart for these of CK's choices, and leaves them out: %s", names);
    return g_steal_pointer(&plan);
}
