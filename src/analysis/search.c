/* Only the confirmation of a search, which the findings hold already, shows a gain. */
#include "analysis/search.h"

#include <math.h>

#include "analysis/candidates.h"
#include "analysis/comparable.h"
#include "analysis/pareto.h"
#include "analysis/values.h"
#include "base/text.h"

/* An imported sweep of this many sets of flags was a search. */
#define FEWEST_IMPORTED_SAMPLES 10

static void set_flags(cJSON **member, GStrv flags)
{
    if (!flags)
        return;
    cJSON_Delete(*member);
    *member = json_from_words(AS_WORDS(flags));
}

static void add_samples(SearchSummary *search, GPtrArray *candidates, const Question *question)
{
    g_autoptr(GPtrArray) ranked = candidates_rank(candidates, question);

    search->measured = (int)ranked->len;
    LIST_EACH (const Candidate, candidate, candidates) {
        const SearchCandidate *built = candidate->variant->description->candidate;
        if (candidate->is_baseline)
            continue;

        SearchSample *sample = list_add(&search->samples, search_sample_new());
        *sample = (SearchSample){.name = g_strdup(candidate->variant->name),
                                 .value = candidate->value,
                                 .discarded = g_strdup(candidate->discarded),
                                 .reason = g_strdup(candidate->reason),
                                 .rank = candidate->rank};
        set_flags(&sample->flags, built ? built->flags : NULL);
        if (candidate->discarded)
            json_set_number(search->discarded, candidate->discarded,
                            json_int(search->discarded, candidate->discarded, 0) + 1);
    }
}

static const Recording *find_confirmation(const Table *table)
{
    LIST_EACH (const Recording, recording, table->recordings)
        if (header_stage(recording->header) == STAGE_CONFIRM)
            return recording;
    return NULL;
}

static void add_stage(SearchSummary *search, const Recording *recording)
{
    const StageInfo *about = recording->header->stage;
    StageSummary *stage = list_add(&search->stages, stage_summary_new());

    *stage = (StageSummary){g_strdup(stage_kind_name(about->kind)), g_strdup(recording->header->id),
                            recording->outcome != NULL};
    if (about->sampling_stopped_by) {
        g_free(search->sampling_stopped_by);
        search->sampling_stopped_by = g_strdup(about->sampling_stopped_by);
    }
    set_flags(&search->refused, about->refused);
    set_flags(&search->winner, about->winner);
    set_flags(&search->flags, about->flags);
}

/* The variance of a run's logarithm, pooled over all the variants; NaN if none ran twice. */
static double run_variance(const GPtrArray *stages, const char *metric)
{
    double squares = 0, freedom = 0;

    LIST_EACH (const SearchStage, stage, stages) {
        LIST_EACH (const TableVariant, variant, stage->variants) {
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

/* The gain, in percent, that is two standard errors of the difference between two candidates. */
static double resolution(const GPtrArray *stages, const GPtrArray *candidates, const char *metric)
{
    double runs = INFINITY;

    LIST_EACH (const Candidate, candidate, candidates) {
        const TableVariant *variant = candidate->variant;
        g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric);
        if (!candidate->discarded && values->len)
            runs = fmin(runs, values->len);
    }
    return -100 * expm1(-2 * sqrt(2 * run_variance(stages, metric) / runs));
}

/* That the chosen one is no better says little of the others, if noise may have chosen it. */
static bool rules_out_gain(const SearchSummary *search, const Question *question, Verdict verdict)
{
    return (verdict == VERDICT_EQUIVALENT || verdict == VERDICT_WORSE) &&
           (search->measured == (int)search->confirmations->len ||
            search->resolution <= question->margin * 100);
}

static SearchOutcome conclude(SearchSummary *search, const Findings *findings,
                              const Question *question, const Recording *confirmation)
{
    SearchOutcome outcome = SEARCH_NO_GAIN;

    if (!confirmation || !confirmation->outcome)
        return SEARCH_UNFINISHED;
    LIST_EACH (const Comparison, comparison, findings->comparisons)
        if (text_equal(comparison->metric, search->metric))
            list_add(&search->confirmations, struct_copy(&comparison_type, comparison));
    LIST_EACH (const Comparison, comparison, search->confirmations) {
        if (comparison->verdict == VERDICT_BETTER)
            return SEARCH_GAIN;
        if (!rules_out_gain(search, question, comparison->verdict))
            outcome = SEARCH_INCONCLUSIVE;
    }
    return search->confirmations->len ? outcome : SEARCH_NO_CANDIDATE;
}

static void summarise_search(Findings *findings, const Table *table, const Question *question)
{
    g_autoptr(GPtrArray) stages = table_stages(table->choosing);

    if (!stages->len)
        return;

    g_autoptr(GPtrArray) candidates = stages_candidates(stages, question);
    const StageInfo *first = ((SearchStage *)stages->pdata[0])->recording->header->stage;
    const Recording *confirmation = find_confirmation(table);
    const Row *fault = stages_fault(stages);
    SearchSummary *search = findings->search = search_summary_new();

    *search =
        (SearchSummary){.kind = first->kind == STAGE_SWEEP ? SEARCH_OF_SWEEP : SEARCH_OF_FLAGS,
                        .plan = json_copy(first->plan),
                        .metric = g_strdup(question->metric),
                        .unit = g_strdup(metric_unit(question, question->metric)),
                        .dimensions = json_length(first->space),
                        .samples = g_ptr_array_new(),
                        .discarded = cJSON_CreateObject(),
                        .resolution = resolution(stages, candidates, question->metric),
                        .confirmations = g_ptr_array_new(),
                        .reason = fault ? g_strdup(fault->reason) : NULL};
    LIST_EACH (const SearchStage, stage, stages)
        add_stage(search, stage->recording);
    if (confirmation)
        add_stage(search, confirmation);
    add_samples(search, candidates, question);
    search->outcome =
        fault ? SEARCH_BAD_BASELINE : conclude(search, findings, question, confirmation);
    if (search->measured)
        findings->pareto = pareto_front(candidates, question, search->kind == SEARCH_OF_FLAGS);
}

static void add_plain_pareto(Findings *findings, const Table *table, const Question *question)
{
    const Comparison *first = findings->comparisons->len ? findings->comparisons->pdata[0] : NULL;
    bool searched = recording_is_imported(table_recording(table, 0)) &&
                    table->variants->len >= FEWEST_IMPORTED_SAMPLES &&
                    list_has_text(findings->factors, "flags");

    if (!searched && !question->plan->pareto)
        return;

    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
    LIST_EACH (const TableVariant, variant, table->variants) {
        double mean = trusted_mean(variant, question->metric, question);
        if (!isnan(mean))
            candidates_add(candidates, variant, mean)->is_baseline =
                first && text_equal(variant->name, first->baseline);
    }
    findings->pareto = pareto_front(candidates, question, searched);
}

static void warn_of_selection(Findings *findings, const Table *table)
{
    LIST_EACH (const Recording, recording, table->recordings) {
        if (header_stage(recording->header) >= STAGE_CONFIRM)
            continue;

        Warning *warning =
            findings_warn(findings, "selection",
                          g_strdup("These runs served to choose a winner, so the best of them look "
                                   "better than they are."),
                          "Only the confirmation shows a gain: leave out --recording.");
        warning->variants = g_ptr_array_new();
        return;
    }
}

/* Filtered, joined by later runs or compared another way, they are no longer the confirmation. */
static bool is_as_recorded(const Table *table, const Question *question)
{
    return question->as_planned && table->recordings->len == 1 &&
           header_stage(table_recording(table, 0)->header) != STAGE_NONE;
}

void add_search(Findings *findings, const Table *table, const Question *question)
{
    if (table->choosing && (is_as_recorded(table, question) || !table_rows(table))) {
        summarise_search(findings, table, question);
        return;
    }
    add_plain_pareto(findings, table, question);
    warn_of_selection(findings, table);
}
