#include "analysis/question.h"

#include <math.h>
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/defaults.h"
#include "analysis/select.h"
#include "analysis/summary.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "import/cell.h"
#include "plan/gates.h"

#define DEFAULT_MARGIN_PERCENT 2

/* The level as the table spells it, which may be another Unicode form; NULL if there is none. */
static const char *find_level(const Table *table, const char *factor, const char *wanted)
{
    g_autofree char *composed = text_compose(wanted);
    const char *found = NULL;

    for (guint i = 0; i < table->variants->len; i++) {
        const char *level = json_text(table_variant(table, i)->factors, factor);
        g_autofree char *same = level && !g_str_is_ascii(level) ? text_compose(level) : NULL;
        if (text_equal(level, wanted))
            return level;
        found = text_equal(same, composed) ? level : found;
    }
    return found;
}

static bool varies(const Table *table, const char *factor)
{
    for (guint i = 1; i < table->variants->len; i++) {
        if (!text_equal(json_text(table_variant(table, i)->factors, factor),
                        json_text(table_variant(table, 0)->factors, factor)))
            return true;
    }
    return false;
}

/* The baseline may be given as LEVEL or as FACTOR=LEVEL. NULL if it is not one of this factor's. */
static const char *baseline_level(const Question *question, const Table *table, const char *factor)
{
    const char *rest = text_after(question->baseline, factor);
    const char *level = question->baseline ? find_level(table, factor, question->baseline) : NULL;

    return !level && rest && *rest == '=' ? find_level(table, factor, rest + 1) : level;
}

static bool has_imports(const Table *table)
{
    for (guint i = 0; i < table->recordings->len; i++) {
        if (recording_is_imported(table->recordings->pdata[i]))
            return true;
    }
    return false;
}

static bool choose_factors(Question *question, const Table *table, GError **err)
{
    g_auto(GStrv) asked = json_words(json_get(question->options, "by"));
    g_autoptr(cJSON) factors = table_factors(table);
    g_autofree char *known = json_join(factors, ", ");
    bool baseline_found = !question->baseline;

    for (char **name = asked; *name; name++) {
        const char *factor = factor_named(factors, *name);
        if (!factor)
            return fail_usage(err, "--by: there is no factor \"%s\"%s%s", *name,
                              *known ? "; there are " : "", known);
        json_push_unique(question->by, factor);
    }

    const char *natural = !*asked && !question->baseline && has_imports(table)
                              ? default_factor(table, question, factors)
                              : NULL;
    if (natural)
        json_push_text(question->by, natural);
    JSON_EACH (factor, factors) {
        const char *name = factor->valuestring;
        if (!json_first(question->by) &&
            (question->baseline ? baseline_level(question, table, name) != NULL
                                : varies(table, name)))
            json_push_text(question->by, name);
    }
    JSON_EACH (factor, question->by)
        baseline_found = baseline_found || baseline_level(question, table, factor->valuestring);
    return baseline_found || fail_usage(err, "--baseline: \"%s\" is not a level of %s",
                                        question->baseline, *asked ? asked[0] : "any factor");
}

/* An imported column goes by one spelling, however the user writes it. */
static void respell_metrics(cJSON *options, const Table *table)
{
    for (const char *const *key = WORDS("metric", "higher_is_better", "lower_is_better"); *key;
         key++) {
        g_auto(GStrv) names = json_words(json_get(options, *key));
        cJSON *list = *names ? json_set(options, *key, cJSON_CreateArray()) : NULL;
        for (char **name = names; *name; name++) {
            g_autofree char *known = table_metric_named(table, *name);
            json_push_unique(list, known ? known : *name);
        }
    }

    g_autoptr(cJSON) units = json_copy(json_get(options, "unit"));
    JSON_EACH (unit, cJSON_IsObject(units) ? units : NULL) {
        g_autofree char *known = table_metric_named(table, unit->string);
        if (known && !text_equal(known, unit->string))
            json_set_copy(json_get(options, "unit"), known, unit);
    }
}

static void choose_metrics(Question *question, const Table *table)
{
    if (has_imports(table))
        respell_metrics(question->options, table);

    g_auto(GStrv) asked = json_words(json_get(question->options, "metric"));
    const char *usual = has_imports(table) ? default_metric(table, question) : "execution_time";
    question->metrics = json_from_words(*asked ? AS_WORDS(asked) : WORDS(usual));
    JSON_EACH (extractor, *asked ? NULL : json_get(question->options, "extract")) {
        if (extractor->string)
            json_push_unique(question->metrics, extractor->string);
    }
}

/* A metric that has a gate of its own is compared, whether or not it was asked for. */
static void add_gated_metrics(Question *question, const Table *table)
{
    g_autoptr(cJSON) given = g_steal_pointer(&question->gates);

    question->gates = cJSON_CreateObject();
    JSON_EACH (gate, given) {
        g_autofree char *known = *gate->string ? table_metric_named(table, gate->string) : NULL;
        const char *metric = known ? known : gate->string;
        json_set_copy(question->gates, metric, gate);
        if (*metric)
            json_push_unique(question->metrics, metric);
    }
}

static const char *stated_unit(const TableVariant *variant, const char *metric)
{
    const char *unit =
        cJSON_GetStringValue(json_first(json_at(variant->details, "units", metric, NULL)));

    if (!unit && variant_reading(variant, metric) == READ_CLOCK && !*unit_of_name(metric))
        return "s";
    return text_is_empty(unit) ? NULL : unit;
}

static cJSON *stated_units(const Table *table)
{
    cJSON *units = cJSON_CreateObject();

    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *variant = table_variant(table, i);
        for (const char *const *key = WORDS("units", "readings"); *key; key++) {
            JSON_EACH (metric, json_get(variant->details, *key)) {
                if (metric->string && !json_get(units, metric->string))
                    json_set_text(units, metric->string, stated_unit(variant, metric->string));
            }
        }
    }
    return units;
}

/* A later word on one metric leaves the others as they were. */
static void note_directions(cJSON *directions, const cJSON *options)
{
    for (int higher = 0; higher <= 1; higher++) {
        g_auto(GStrv) metrics =
            json_words(json_get(options, higher ? "higher_is_better" : "lower_is_better"));
        for (char **metric = metrics; *metric; metric++)
            json_set_bool(directions, *metric, higher);
    }
}

/* --where and --group can take away what the plan compared, and then the defaults apply. */
static void forget_what_is_gone(cJSON *plan, const Table *table, const cJSON *factors)
{
    g_auto(GStrv) by = json_words(json_get(plan, "by"));
    g_autofree char *baseline = json_scalar_text(json_get(plan, "baseline"));
    bool baseline_found = false;

    for (char **name = by; *name; name++) {
        if (!factor_named(factors, *name) || !varies(table, factor_named(factors, *name)))
            json_remove(plan, "by");
    }
    JSON_EACH (factor, factors) {
        baseline_found = baseline_found || (varies(table, factor->valuestring) &&
                                            baseline_level(&(Question){.baseline = baseline}, table,
                                                           factor->valuestring));
    }
    if (!baseline_found)
        json_remove(plan, "baseline");
}

static cJSON *inherit_options(const Table *table, const cJSON *options)
{
    const Recording *latest = table->recordings->pdata[table->recordings->len - 1];
    g_autoptr(cJSON) factors = table_factors(table);
    cJSON *all = cJSON_CreateObject();

    json_merge(all, json_get(latest->header, "plan"));
    if (json_get(options, "where") || json_get(options, "group"))
        forget_what_is_gone(all, table, factors);
    /* What the plan compared says nothing about how to compare whole entries. */
    if (table->by_entry) {
        json_remove(all, "by");
        json_remove(all, "gate");
    }
    if (table->by_entry || json_get(options, "by"))
        json_remove(all, "baseline");
    if (json_get(options, "baseline") && json_length(factors) > 1 && !json_get(options, "by"))
        json_remove(all, "by");
    cJSON *directions = cJSON_CreateObject();
    note_directions(directions, all);
    note_directions(directions, options);
    json_merge(all, options);
    json_set(all, "directions", directions);
    json_set_copy(all, "given_unit", json_get(options, "unit"));
    return all;
}

Question *question_new(const Table *table, const cJSON *options, GError **err)
{
    g_autoptr(Question) question = g_new0(Question, 1);

    question->options = inherit_options(table, options);
    question->by = cJSON_CreateArray();
    question->baseline = json_scalar_text(json_get(question->options, "baseline"));
    question->gates = gates_parse(json_get(question->options, "gate"), err);
    question->suspects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    question->stated_units = stated_units(table);
    question->survivors = selects_survivors(options);
    question->ignores_leftovers = text_equal(json_text(question->options, "leftovers"), "ignore");
    question->margin = json_number(question->options, "margin") / 100;
    if (isnan(question->margin))
        question->margin = DEFAULT_MARGIN_PERCENT / 100.0;
    question->looks = 1;
    for (guint i = 0; i < table->recordings->len; i++)
        question->looks =
            MAX(question->looks,
                json_int(((Recording *)table->recordings->pdata[i])->header, "looks", 1));
    if (!question->gates)
        return NULL;
    choose_metrics(question, table);
    add_gated_metrics(question, table);

    const char *interval = json_text_or(question->options, "interval", "t");
    question->bca = g_ascii_strcasecmp(interval, "bca") == 0;
    if (!question->bca && !text_equal(interval, "t")) {
        error_set(err, CKX_USAGE, "--interval must be t or bca, not \"%s\"", interval);
        return NULL;
    }
    question->order = sort_keys_new(table, options, err);
    return question->order && choose_factors(question, table, err) ? g_steal_pointer(&question)
                                                                   : NULL;
}

void question_free(Question *question)
{
    cJSON_Delete(question->options);
    cJSON_Delete(question->metrics);
    cJSON_Delete(question->by);
    cJSON_Delete(question->gates);
    cJSON_Delete(question->stated_units);
    g_hash_table_unref(question->suspects);
    g_free(question->baseline);
    g_clear_pointer(&question->order, g_array_unref);
    g_free(question);
}

bool question_check_metrics(const Question *question, const Table *table, GError **err)
{
    g_autoptr(GPtrArray) known = table_metrics(table);

    if (!known->len)
        return true; /* nothing ran, and the failures say why */
    g_ptr_array_add(known, NULL);
    JSON_EACH (direction, json_get(question->options, "directions")) {
        if (!g_strv_contains(AS_WORDS(known->pdata), direction->string))
            warn("a direction is given for \"%s\", but no run has that metric", direction->string);
    }
    JSON_EACH (metric, question->metrics) {
        if (g_strv_contains(AS_WORDS(known->pdata), metric->valuestring))
            continue;

        g_autofree char *suggestion =
            text_suggestion(metric->valuestring, "", AS_WORDS(known->pdata));
        return fail(err, "no run has the metric \"%s\"%s", metric->valuestring, suggestion);
    }
    return true;
}

/* A number taken from a program's output could be in any unit, unless its name spells one. */
static const char *unit_by_name(const cJSON *plan, const char *metric)
{
    const char *unit = unit_of_name(metric);
    bool spelt = !text_equal(unit, "s") ||
                 name_has_word(metric, WORDS("s", "sec", "secs", "second", "seconds"));

    return spelt || !json_at(plan, "extract", metric, NULL) || text_equal(metric, "execution_time")
               ? unit
               : "";
}

const char *planned_unit(const cJSON *plan, const char *metric)
{
    return json_text_or(json_get(plan, "unit"), metric, unit_by_name(plan, metric));
}

const char *metric_unit(const Question *question, const char *metric)
{
    const char *declared = json_text(json_get(question->options, "unit"), metric),
               *stated = json_text(question->stated_units, metric);
    return declared ? declared : stated ? stated : unit_by_name(question->options, metric);
}

const char *variant_unit(const TableVariant *variant, const char *metric, const Question *question)
{
    const cJSON *plan = json_get(variant->recording->header, "plan");
    const char *unit = stated_unit(variant, metric);

    unit = unit ? unit : json_text(json_get(plan, "unit"), metric);
    unit = unit ? unit : json_text(json_get(question->options, "given_unit"), metric);
    return unit ? unit : unit_by_name(plan, metric);
}

Direction metric_direction(const Question *question, const char *metric)
{
    const cJSON *declared = json_at(question->options, "directions", metric, NULL);
    const char *unit = metric_unit(question, metric);
    Direction named = direction_of_name(metric);

    if (declared)
        return cJSON_IsTrue(declared) ? DIRECTION_HIGHER : DIRECTION_LOWER;
    if (text_equal(unit, unit_of_name(metric)))
        return named;

    Direction by_unit = name_defies_unit(metric) ? DIRECTION_UNKNOWN : direction_of_unit(unit);
    return named == DIRECTION_UNKNOWN                         ? by_unit
           : by_unit == DIRECTION_UNKNOWN || by_unit == named ? named
                                                              : DIRECTION_UNKNOWN;
}

double metric_sign(const Question *question, const char *metric)
{
    return metric_direction(question, metric) == DIRECTION_HIGHER ? -1 : 1;
}

double metric_gate(const Question *question, const char *metric)
{
    return json_number(question->gates, json_get(question->gates, metric) ? metric : GATE_FOR_ALL);
}

bool question_check_directions(const Question *question, bool chooses, GError **err)
{
    const char *against = json_text(question->options, "pareto"), *unknown = NULL;

    JSON_EACH (metric, question->metrics) {
        bool needed = !isnan(metric_gate(question, metric->valuestring)) ||
                      ((chooses || against) && metric == json_first(question->metrics));
        if (!unknown && needed &&
            metric_direction(question, metric->valuestring) == DIRECTION_UNKNOWN)
            unknown = metric->valuestring;
    }
    if (!unknown && against && metric_direction(question, against) == DIRECTION_UNKNOWN)
        unknown = against;
    if (!unknown)
        return true;

    g_autofree char *name = shell_quote(unknown);
    return fail_usage(err,
                      "it is not known whether more %s is better or worse; give "
                      "--higher_is_better=%s or --lower_is_better=%s%s",
                      unknown, name, name,
                      json_get(question->gates, GATE_FOR_ALL) && json_length(question->metrics) > 1
                          ? ", or gate only the others with --gate=METRIC=PERCENT"
                          : "");
}

static void group_free(void *data)
{
    Group *group = data;

    cJSON_Delete(group->within);
    g_ptr_array_unref(group->members);
    g_free(group);
}

/* The first, unless it is an import that measured other things altogether. */
static const TableVariant *default_baseline(const Question *question, const Table *table)
{
    const char *metric = json_first(question->metrics)->valuestring;

    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *variant = table_variant(table, i);
        if (!recording_is_imported(variant->recording) || columns_find(&variant->metrics, metric) ||
            variant_status(variant, NULL) != ROW_OK)
            return variant;
    }
    return table_variant(table, 0);
}

GPtrArray *question_groups(const Question *question, const Table *table, const char *factor)
{
    g_autoptr(GHashTable) by_levels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    const char *asked = baseline_level(question, table, factor);
    const char *baseline =
        asked ? asked : json_text(default_baseline(question, table)->factors, factor);

    for (guint i = 0; i < table->variants->len; i++) {
        g_autoptr(cJSON) within = json_copy(table_variant(table, i)->factors);
        json_remove(within, factor);

        g_autofree char *levels = json_print(within, JSON_COMPACT);
        Group *group = g_hash_table_lookup(by_levels, levels);
        if (!group) {
            group = g_new(Group, 1);
            *group = (Group){.within = g_steal_pointer(&within), .members = g_ptr_array_new()};
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_levels, g_steal_pointer(&levels), group);
        }

        bool is_baseline =
            text_equal(json_text(table_variant(table, i)->factors, factor), baseline);
        g_ptr_array_insert(group->members, is_baseline ? 0 : -1, GUINT_TO_POINTER(i));
        group->has_baseline = group->has_baseline || is_baseline;
    }
    return groups;
}
