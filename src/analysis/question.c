#include "analysis/question.h"

#include <math.h>

#include "analysis/logs.h"
#include "analysis/suite.h"
#include "analysis/values.h"
#include "base/notice.h"
#include "base/shell_syntax.h"
#include "base/words.h"
#include "table/tails.h"

#define MOST_MAIN_METRICS 8

static bool varies(const Table *table, const char *factor)
{
    LIST_EACH (const TableVariant, variant, table->variants)
        if (!text_equal(json_text(variant->factors, factor),
                        json_text(table_variant(table, 0)->factors, factor)))
            return true;
    return false;
}

static bool has_imports(const Table *table)
{
    LIST_EACH (const Recording, recording, table->recordings)
        if (recording_is_imported(recording))
            return true;
    return false;
}

void question_add_factor(Question *question, const char *factor)
{
    texts_add_unique(&question->factors, factor);
    question->factor = question->factors->pdata[0];
}

static bool choose_factors(Question *question, const Table *table, GError **err)
{
    char **asked = question->plan->by;
    const char *baseline = question->baseline;
    g_autoptr(GPtrArray) factors = table_factor_names(table);
    g_autofree char *known = list_names(factors);
    bool baseline_found = !baseline;

    for (char **name = asked; *name; name++) {
        const char *factor = factor_named(factors, *name);
        if (!factor)
            return fail_usage(err, "--by: there is no factor \"%s\"%s%s", *name,
                              *known ? "; there are " : "", known);
        question_add_factor(question, factor);
    }

    const char *natural = !*asked && !baseline && has_imports(table)
                              ? default_factor(table, question->metric, factors)
                              : NULL;
    if (natural)
        question_add_factor(question, natural);
    LIST_EACH (const char, name, factors) {
        if (!question->factor && (baseline || !list_has_text(table->case_factors, name)) &&
            (baseline ? baseline_level(table, name, baseline) != NULL : varies(table, name)))
            question_add_factor(question, name);
    }
    LIST_EACH (const char, factor, question->factors)
        baseline_found = baseline_found || baseline_level(table, factor, baseline);
    return baseline_found || fail_usage(err, "--baseline: \"%s\" is not a level of %s", baseline,
                                        *asked ? asked[0] : "any factor");
}

/* An imported column goes by one spelling, however the user writes it. */
static void respell_metrics(cJSON *options, const Table *table)
{
    WORDS_EACH (key, WORDS("metric", "higher_is_better", "lower_is_better")) {
        g_auto(GStrv) names = json_words(json_get(options, key));
        cJSON *list = *names ? json_set(options, key, cJSON_CreateArray()) : NULL;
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

/* A clock reading is no duration. */
static bool holds_timestamps(const Table *table, const char *name)
{
    LIST_EACH (const TableVariant, variant, table->variants) {
        double first = columns_get(&variant->metrics, name, 0);
        if (variant_reading(variant, name) == READ_CLOCK)
            return true;
        if (!isnan(first))
            return first > EARLIEST_TIMESTAMP;
    }
    return false;
}

static int merit_as_default(const Table *table, const Question *question, const char *name)
{
    const char *unit = metric_unit(question, name);

    if (text_equal(name, "execution_time"))
        return 6;
    if (g_strv_contains(WORDS("epoch", "step", "iteration", "iter", "run", "repetition", "trial",
                              "round", "position", "seed", "index", "id", "n", "size", "timestamp",
                              "date"),
                        name) ||
        (text_equal(unit, "s") && holds_timestamps(table, name)))
        return 1;
    if (g_strv_contains(WORDS("elapsed", "time", "duration", "runtime", "wall_time", "real_time"),
                        name))
        return 5;
    if (is_time_unit(unit) ||
        metric_has_word(name, WORDS("time", "elapsed", "duration", "latency")))
        return 4;
    return metric_direction(question, name) == DIRECTION_HIGHER ||
                   metric_has_word(name, WORDS("loss"))
               ? 3
               : 2;
}

/* Results from elsewhere come with no plan, so what to compare is read off the table. */
static const char *default_metric(const Table *table, const Question *question)
{
    g_autoptr(GPtrArray) names = has_imports(table) ? table_metrics(table) : NULL;
    const char *chosen = "execution_time";
    int best = 0;

    LIST_EACH (const char, name, names) {
        int merit = merit_as_default(table, question, name);
        if (merit > best) {
            best = merit;
            chosen = name;
        }
    }
    return chosen;
}

/* Cases that are set against each other are variants like any others. */
static bool compares_cases(const Question *question)
{
    LIST_EACH (const char, factor, question->factors)
        if (list_has_text(question->case_factors, factor))
            return true;
    return false;
}

/* A suite may rank some cases by their time, and others by a rate. */
static void choose_main_metrics(Question *question, const Table *table)
{
    question->by_main_metrics = true;
    LIST_EACH (const TableVariant, variant, table->variants)
        if (columns_find(&variant->metrics, main_metric_of(variant)))
            texts_add_unique(&question->compared, main_metric_of(variant));
    if (question->compared->len)
        question->leading = question->compared->len;
    else
        question->by_main_metrics = false;
}

static void note_whole_runs(Question *question, const Table *table)
{
    LIST_EACH (const TableVariant, variant, table->variants)
        LIST_EACH (const char, metric, variant->whole_run ? variant->metrics.names : NULL)
            g_hash_table_add(question->of_whole_runs, g_strdup(metric));
}

/* A harness may state its metric for results that are no suite. */
static void choose_stated_metrics(Question *question, const Table *table)
{
    LIST_EACH (const TableVariant, variant, table->variants) {
        const char *stated = variant->description->main_metric;
        if (!variant->description->directions && !stated)
            continue;
        if (recording_is_imported(variant->recording) &&
            question->compared->len < MOST_MAIN_METRICS)
            texts_add_unique(&question->compared, stated ? stated : "execution_time");
    }
}

static void choose_metrics(Question *question, const Table *table)
{
    const Plan *plan = question->plan;

    for (char **name = plan->metric; *name; name++)
        list_add(&question->compared, g_strdup(*name));
    if (!*plan->metric && question->case_factors)
        choose_main_metrics(question, table);
    else if (!*plan->metric)
        choose_stated_metrics(question, table);
    if (!question->compared->len)
        texts_add_unique(&question->compared, default_metric(table, question));
    JSON_EACH (extractor, *plan->metric ? NULL : plan->extract)
        texts_add_unique(&question->compared, extractor->string);
    /* A metric that has a gate of its own is compared, whether or not it was asked for. */
    LIST_EACH (Gate, gate, plan->gate) {
        char *known = *gate->metric ? table_metric_named(table, gate->metric) : NULL;
        if (known) {
            g_free(gate->metric);
            gate->metric = known;
        }
        if (*gate->metric)
            texts_add_unique(&question->compared, gate->metric);
    }
    question->metric = question->compared->pdata[0];
}

static const char *stated_unit(const TableVariant *variant, const char *metric)
{
    const char *unit =
        cJSON_GetStringValue(json_first(json_get(variant->description->units, metric)));

    if (!unit && variant_reading(variant, metric) == READ_CLOCK && !*unit_of_metric(metric))
        return "s";
    return text_is_empty(unit) ? NULL : unit;
}

static void note_stated_units(cJSON *units, const TableVariant *variant, const cJSON *by_metric)
{
    JSON_EACH (metric, by_metric)
        if (metric->string && !json_get(units, metric->string))
            json_set_text(units, metric->string, stated_unit(variant, metric->string));
}

/* A later word on one metric leaves the others as they were. */
static void note_directions(cJSON *directions, const Plan *plan)
{
    for (char **metric = plan->lower_is_better; *metric; metric++)
        json_set_bool(directions, *metric, false);
    for (char **metric = plan->higher_is_better; *metric; metric++)
        json_set_bool(directions, *metric, true);
}

/* --where and --group can take away what the plan compared, and then the defaults apply. */
static void forget_what_is_gone(const Table *table, const GPtrArray *factors, const Plan *planned,
                                bool *keeps_by, bool *keeps_baseline)
{
    *keeps_baseline = false;
    for (char **name = planned->by; *name; name++)
        *keeps_by &= factor_named(factors, *name) && varies(table, factor_named(factors, *name));
    LIST_EACH (const char, factor, factors)
        *keeps_baseline |=
            varies(table, factor) && baseline_level(table, factor, planned->baseline);
}

static void inherit_options(Question *question, const Table *table, const cJSON *options)
{
    const Recording *latest = table_recording(table, table->recordings->len - 1);
    const Plan *planned = plan_of_recording(question->plans, latest);
    g_autoptr(Plan) given = plan_read(options);
    g_autoptr(GPtrArray) factors = table_factor_names(table);
    bool selected = question->selection->where || question->selection->group;
    bool gives_by = json_get(options, "by"), keeps_by = true, keeps_baseline = true;

    json_merge(question->options, latest->header->plan);
    if (selected)
        forget_what_is_gone(table, factors, planned, &keeps_by, &keeps_baseline);
    /* What the plan compared says nothing about how to compare whole entries. */
    if (table->by_entry)
        json_remove(question->options, "gate");
    if (table->by_entry || !keeps_by || (given->baseline && factors->len > 1))
        json_remove(question->options, "by");
    if (table->by_entry || !keeps_baseline || gives_by)
        json_remove(question->options, "baseline");
    json_merge(question->options, options);

    note_directions(question->directions, planned);
    note_directions(question->directions, given);
    question->given_units = json_copy(given->unit);
    question->as_planned =
        !selected && (!gives_by || g_strv_equal(AS_WORDS(given->by), AS_WORDS(planned->by))) &&
        (!given->baseline || text_equal(given->baseline, planned->baseline));
}

Question *question_new(const Table *table, const cJSON *options, GError **err)
{
    g_autoptr(Question) question = g_new(Question, 1);

    *question =
        (Question){.options = cJSON_CreateObject(),
                   .selection = selection_read(options),
                   .compared = g_ptr_array_new_with_free_func(g_free),
                   .factors = g_ptr_array_new_with_free_func(g_free),
                   .case_factors = suite_factors(table),
                   .leading = 1,
                   .of_whole_runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .looks = 1,
                   .directions = cJSON_CreateObject(),
                   .stated_directions = cJSON_CreateObject(),
                   .stated_units = cJSON_CreateObject(),
                   .named_units = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .plans = plan_cache_new(),
                   .suspects = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    inherit_options(question, table, options);
    if (!plan_check_analysis(question->options, err))
        return NULL;
    if (has_imports(table))
        respell_metrics(question->options, table);
    question->plan = plan_read(question->options);
    question->baseline = g_strdup(question->plan->baseline);
    question->margin = question->plan->margin / 100;
    question->survivors = selects_survivors(question->selection);
    LIST_EACH (const Recording, recording, table->recordings)
        question->looks = MAX(question->looks, recording->header->looks);
    LIST_EACH (const TableVariant, variant, table->variants) {
        note_stated_units(question->stated_units, variant, variant->description->units);
        note_stated_units(question->stated_units, variant, variant->description->readings);
        if (cJSON_IsObject(variant->description->directions))
            json_merge(question->stated_directions, variant->description->directions);
    }
    choose_metrics(question, table);
    question->order = sort_keys_new(table, options, err);
    if (!question->order || !choose_factors(question, table, err))
        return NULL;
    note_whole_runs(question, table);
    if (compares_cases(question))
        g_clear_pointer(&question->case_factors, g_ptr_array_unref);
    return g_steal_pointer(&question);
}

Question *question_like(const Question *model, const Table *table)
{
    g_autoptr(cJSON) options = cJSON_CreateObject();

    json_list_in(options, "by");

    Question *question = question_new(table, options, NULL);
    if (!question)
        return NULL;
    g_ptr_array_set_size(question->factors, 0);
    question->factor = NULL;
    LIST_EACH (const char, factor, model->factors)
        question_add_factor(question, factor);
    question->baseline = g_strdup(model->baseline);
    question->fewest_candidates = model->fewest_candidates;
    return question;
}

void question_free(Question *question)
{
    cJSON_Delete(question->options);
    g_clear_pointer(&question->plan, plan_free);
    selection_free(question->selection);
    g_ptr_array_unref(question->compared);
    g_ptr_array_unref(question->factors);
    g_clear_pointer(&question->case_factors, g_ptr_array_unref);
    g_hash_table_unref(question->of_whole_runs);
    g_free(question->baseline);
    g_clear_pointer(&question->order, g_array_unref);
    cJSON_Delete(question->directions);
    cJSON_Delete(question->stated_directions);
    cJSON_Delete(question->given_units);
    cJSON_Delete(question->stated_units);
    g_hash_table_unref(question->named_units);
    g_hash_table_unref(question->plans);
    g_hash_table_unref(question->suspects);
    g_free(question);
}

bool metric_leads(const Question *question, const TableVariant *variant, const char *metric)
{
    return text_equal(metric,
                      question->by_main_metrics ? main_metric_of(variant) : question->metric);
}

static bool is_named(const Question *question, const char *metric)
{
    guint place;

    return !question->by_main_metrics || list_find(question->plan->gate, metric) ||
           !g_ptr_array_find_with_equal_func(question->compared, metric, g_str_equal, &place) ||
           place >= question->leading;
}

bool metric_applies(const Question *question, const TableVariant *variant, const char *metric)
{
    bool has_it = columns_find(&variant->metrics, metric);

    if (!question->case_factors)
        return true;
    if (variant->whole_run)
        return has_it;
    if (question->by_main_metrics && metric_leads(question, variant, metric))
        return true;
    /* A case that never gave a figure owes every metric that the cases have. */
    return is_named(question, metric) &&
           (has_it || (!variant->metrics.names->len &&
                       !g_hash_table_contains(question->of_whole_runs, metric)));
}

bool question_check_metrics(const Question *question, const Table *table, GError **err)
{
    g_autoptr(GPtrArray) known = table_metrics(table);

    if (!known->len)
        return true; /* nothing ran, and the failures say why */
    g_ptr_array_add(known, NULL);
    JSON_EACH (direction, question->directions) {
        if (!g_strv_contains(AS_WORDS(known->pdata), direction->string))
            warn("a direction is given for \"%s\", but no run has that metric", direction->string);
    }
    LIST_EACH (const char, metric, question->compared) {
        if (g_strv_contains(AS_WORDS(known->pdata), metric))
            continue;

        g_autofree char *suggestion = text_suggestion(metric, "", AS_WORDS(known->pdata));
        return tails_check(table, metric, err) &&
               fail(err, "no run has the metric \"%s\"%s", metric, suggestion);
    }
    return true;
}

/* A number taken from a program's output could be in any unit, unless its name spells one. */
static const char *unless_extracted(const Plan *plan, const char *metric, const char *named)
{
    bool in_doubt = text_equal(named, "s") && json_get(plan->extract, metric) &&
                    !text_equal(metric, "execution_time");
    return in_doubt && !metric_has_word(metric, WORDS("s", "sec", "secs", "second", "seconds"))
               ? ""
               : named;
}

static const char *unit_by_name(const Question *question, const Plan *plan, const char *metric)
{
    const char *named = g_hash_table_lookup(question->named_units, metric);

    if (!named) {
        named = unit_of_metric(metric);
        g_hash_table_insert(question->named_units, g_strdup(metric), (void *)named);
    }
    return unless_extracted(plan, metric, named);
}

const char *planned_unit(const Plan *plan, const char *metric)
{
    g_autofree char *base = json_get(plan->unit, metric) ? NULL : tail_base(metric);

    metric = base ? base : metric;
    return json_text_or(plan->unit, metric, unless_extracted(plan, metric, unit_of_metric(metric)));
}

const char *metric_unit(const Question *question, const char *metric)
{
    const char *declared = json_text(question->plan->unit, metric),
               *stated = json_text(question->stated_units, metric);
    g_autofree char *base = declared ? NULL : tail_base(metric);

    if (base && (!stated || json_get(question->plan->unit, base)))
        return metric_unit(question, base);
    return declared ? declared : stated ? stated : unit_by_name(question, question->plan, metric);
}

const char *variant_unit(const TableVariant *variant, const char *metric, const Question *question)
{
    const Plan *plan = plan_of_recording(question->plans, variant->recording);
    const char *unit = stated_unit(variant, metric);

    unit = unit ? unit : json_text(plan->unit, metric);
    unit = unit ? unit : json_text(question->given_units, metric);

    g_autofree char *base = unit ? NULL : tail_base(metric);
    return unit   ? unit
           : base ? variant_unit(variant, base, question)
                  : unit_by_name(question, plan, metric);
}

Direction metric_direction(const Question *question, const char *metric)
{
    const cJSON *declared = json_get(question->directions, metric);
    const char *unit = metric_unit(question, metric);
    Direction named = direction_of_metric(metric);

    if (!declared)
        declared = json_get(question->stated_directions, metric);
    if (declared)
        return cJSON_IsTrue(declared) ? DIRECTION_HIGHER : DIRECTION_LOWER;

    g_autofree char *base = tail_base(metric);
    if (base && metric_direction(question, base) != DIRECTION_UNKNOWN)
        return metric_direction(question, base);
    if (text_equal(unit, unit_of_metric(metric)))
        return named;

    Direction by_unit = metric_defies_unit(metric) ? DIRECTION_UNKNOWN : direction_from_unit(unit);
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
    const Gate *gate = list_find(question->plan->gate, metric);

    gate = gate ? gate : list_find(question->plan->gate, GATE_FOR_ALL);
    return gate ? gate->percent : NAN;
}

bool question_check_directions(const Question *question, bool chooses, GError **err)
{
    const char *against = question->plan->pareto, *unknown = NULL;

    LIST_EACH (const char, metric, question->compared) {
        bool needed = !isnan(metric_gate(question, metric)) ||
                      ((chooses || against) && metric == question->metric);
        if (!unknown && needed && metric_direction(question, metric) == DIRECTION_UNKNOWN)
            unknown = metric;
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
                      list_find(question->plan->gate, GATE_FOR_ALL) && question->compared->len > 1
                          ? ", or gate only the others with --gate=METRIC=PERCENT"
                          : "");
}

GPtrArray *question_groups(const Question *question, const Table *table, const char *factor)
{
    return table_groups(table, factor, question->baseline, question->metric);
}
