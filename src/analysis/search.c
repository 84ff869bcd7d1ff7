/* The story of a search. Only its confirmation, which the findings hold already, shows a gain. */
#include "analysis/search.h"

#include <math.h>

#include "analysis/analysis.h"
#include "analysis/candidates.h"
#include "analysis/comparable.h"
#include "analysis/pareto.h"
#include "analysis/summary.h"
#include "base/text.h"
#include "stats/verdict.h"

/* An imported sweep of this many sets of flags was a search. */
#define FEWEST_IMPORTED_SAMPLES 10

static void add_entrants(cJSON *search, const GArray *entrants, const Question *question)
{
    g_autoptr(GArray) ranked = entrants_ranked(entrants, question);
    g_autofree cJSON **listed = g_new(cJSON *, entrants->len + 1);
    cJSON *samples = json_list_in(search, "samples"),
          *discarded = json_object_in(search, "discarded");

    for (guint i = 0; i < entrants->len; i++) {
        const Entrant *entrant = &g_array_index(entrants, Entrant, i);
        if (entrant->is_baseline)
            continue;

        cJSON *sample = listed[i] = json_push_object(samples);
        json_set_text(sample, "name", entrant->variant->name);
        json_set_copy(sample, "flags", json_get(variant_candidate(entrant->variant), "flags"));
        json_set_number(sample, "value", entrant->value);
        json_set_text(sample, "discarded", entrant->discarded);
        json_set_text(sample, "reason", entrant->reason);
        if (entrant->discarded)
            json_set_number(discarded, entrant->discarded,
                            json_int(discarded, entrant->discarded, 0) + 1);
    }
    for (guint i = 0; i < ranked->len; i++)
        json_set_number(listed[g_array_index(ranked, guint, i)], "rank", i + 1);
    json_set_number(search, "measured", ranked->len);
}

static const Recording *find_confirmation(const Table *table)
{
    for (guint i = 0; i < table->recordings->len; i++) {
        const Recording *recording = table->recordings->pdata[i];
        if (stage_kind_of(recording->header) == STAGE_CONFIRM)
            return recording;
    }
    return NULL;
}

static void add_stage(cJSON *search, const Recording *recording)
{
    const cJSON *about = json_get(recording->header, "stage");
    cJSON *stage = json_push_object(json_list_in(search, "stages"));

    json_set_copy(stage, "kind", json_get(about, "kind"));
    json_set_copy(stage, "recording", json_get(recording->header, "id"));
    json_set_bool(stage, "complete", recording->outcome != NULL);
    for (const char *const *key = WORDS("sampling_stopped_by", "refused", "winner", "flags"); *key;
         key++)
        json_set_copy(search, *key, json_get(about, *key));
}

/* The variance of a run's logarithm, pooled over all the variants; NaN if none ran twice. */
static double run_variance(const GPtrArray *stages, const char *metric)
{
    double squares = 0, freedom = 0;

    for (guint s = 0; s < stages->len; s++) {
        const SearchStage *stage = stages->pdata[s];
        for (guint v = 0; v < stage->variants->len; v++) {
            const TableVariant *variant = stage->variants->pdata[v];
            g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric);
            for (guint i = 0; i < values->len; i++)
                g_array_index(values, double, i) = log(g_array_index(values, double, i));

            double variance = values->len > 1 ? sample_variance(sample_of(values)) : NAN;
            if (isfinite(variance)) {
                squares += variance * (values->len - 1);
                freedom += values->len - 1;
            }
        }
    }
    return freedom > 0 ? squares / freedom : NAN;
}

/* The gain, in percent, that is two standard errors of the difference between two entrants. */
static double resolution(const GPtrArray *stages, const GArray *entrants, const char *metric)
{
    double runs = INFINITY;

    for (guint i = 0; i < entrants->len; i++) {
        const Entrant *entrant = &g_array_index(entrants, Entrant, i);
        const TableVariant *variant = entrant->variant;
        g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric);
        if (!entrant->discarded && values->len)
            runs = fmin(runs, values->len);
    }
    return -100 * expm1(-2 * sqrt(2 * run_variance(stages, metric) / runs));
}

/* That the chosen one is no better says little of the others, if noise may have chosen it. */
static bool rules_out_gain(const cJSON *search, const Question *question, const char *verdict)
{
    return (text_equal(verdict, verdict_name(VERDICT_EQUIVALENT)) ||
            text_equal(verdict, verdict_name(VERDICT_WORSE))) &&
           (json_int(search, "measured", 0) == json_length(json_get(search, "confirmations")) ||
            json_number(search, "resolution") <= question->margin * 100);
}

static const char *conclude(cJSON *search, const cJSON *findings, const Question *question,
                            const Recording *confirmation)
{
    const char *metric = json_text(search, "metric"), *outcome = "no_gain";

    if (!confirmation || !confirmation->outcome)
        return "unfinished";
    JSON_EACH (comparison, json_get(findings, "comparisons")) {
        if (text_equal(json_text(comparison, "metric"), metric))
            json_push(json_list_in(search, "confirmations"), json_copy(comparison));
    }
    JSON_EACH (comparison, json_get(search, "confirmations")) {
        const char *verdict = json_text(comparison, "verdict");
        if (text_equal(verdict, verdict_name(VERDICT_BETTER)))
            return "gain";
        if (!rules_out_gain(search, question, verdict))
            outcome = "inconclusive";
    }
    return json_first(json_get(search, "confirmations")) ? outcome : "no_candidate";
}

static void tell_story(cJSON *findings, const Table *table, const Question *question)
{
    g_autoptr(GPtrArray) stages = table_stages(table->choosing);

    if (!stages->len)
        return;

    g_autoptr(GArray) entrants = stages_entrants(stages, question);
    const SearchStage *first = stages->pdata[0];
    const Recording *confirmation = find_confirmation(table);
    const cJSON *plan = json_get(first->about, "plan");
    const Row *fault = stages_fault(stages);
    const char *against = pareto_metric(entrants, question, first->kind != STAGE_SWEEP);
    cJSON *search = json_object_in(findings, "search");

    json_set_text(search, "kind", first->kind == STAGE_SWEEP ? "sweep" : "flags");
    json_set_copy(search, "plan", plan);
    json_set_copy(search, "metric", json_first(question->metrics));
    json_set_text(search, "unit", metric_unit(question, json_text(search, "metric")));
    json_set_number(search, "dimensions", json_length(json_get(first->about, "space")));
    for (guint i = 0; i < stages->len; i++)
        add_stage(search, ((SearchStage *)stages->pdata[i])->recording);
    if (confirmation)
        add_stage(search, confirmation);
    add_entrants(search, entrants, question);
    json_set_number(search, "resolution",
                    resolution(stages, entrants, json_text(search, "metric")));
    json_list_in(search, "confirmations");
    json_set_text(search, "outcome",
                  fault ? "bad_baseline" : conclude(search, findings, question, confirmation));
    json_set_text(search, "reason", fault ? fault->reason : NULL);
    if (against && json_int(search, "measured", 0))
        add_pareto(findings, entrants, question, against);
}

static void add_plain_pareto(cJSON *findings, const Table *table, const Question *question)
{
    const cJSON *comparisons = json_get(findings, "comparisons");
    bool searched = recording_is_imported(table->recordings->pdata[0]) &&
                    table->variants->len >= FEWEST_IMPORTED_SAMPLES &&
                    json_has_text(json_get(findings, "factors"), "flags");

    if (!searched && !json_text(question->options, "pareto"))
        return;

    g_autoptr(GArray) entrants = g_array_new(false, false, sizeof(Entrant));
    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *variant = table->variants->pdata[i];
        Entrant entrant = {
            .variant = variant,
            .value = trusted_mean(variant, json_first(question->metrics)->valuestring, question),
            .is_baseline =
                text_equal(variant->name, json_text(json_first(comparisons), "baseline"))};
        if (!isnan(entrant.value))
            g_array_append_val(entrants, entrant);
    }

    const char *against = pareto_metric(entrants, question, searched);
    if (against)
        add_pareto(findings, entrants, question, against);
}

static void warn_of_selection(cJSON *findings, const Table *table)
{
    for (guint i = 0; i < table->recordings->len; i++) {
        if (stage_kind_of(((Recording *)table->recordings->pdata[i])->header) >= STAGE_CONFIRM)
            continue;

        cJSON *warning = json_push_object(json_list_in(findings, "warnings"));
        json_set_text(warning, "kind", "selection");
        json_set_text(warning, "text",
                      "These runs served to choose a winner, so the best of them look better than "
                      "they are.");
        json_set_text(warning, "remedy",
                      "Only the confirmation shows a gain: leave out --recording.");
        json_list_in(warning, "variants");
        return;
    }
}

/* Filtered, joined by later runs or compared another way, they are no longer the confirmation. */
static bool is_as_recorded(const Table *table, const Question *question)
{
    const cJSON *header = ((Recording *)table->recordings->pdata[0])->header;

    for (const char *const *key = WORDS("where", "group", "by", "baseline"); *key; key++) {
        const cJSON *asked = json_get(question->options, *key);
        if (asked && !json_equal(asked, json_at(header, "plan", *key, NULL)))
            return false;
    }
    return table->recordings->len == 1 && stage_kind_of(header) != STAGE_NONE;
}

void add_search(cJSON *findings, const Table *table, const Question *question)
{
    if (table->choosing && (is_as_recorded(table, question) || !table_rows(table))) {
        tell_story(findings, table, question);
        return;
    }
    add_plain_pareto(findings, table, question);
    warn_of_selection(findings, table);
}
