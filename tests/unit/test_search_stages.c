#include <string.h>

#include "base/json_parse.h"
#include "base/json_print.h"
#include "search/next_stage.h"
#include "suites.h"

static cJSON *parse(const char *text)
{
    return json_parse(text, strlen(text), "test", NULL);
}

/* Before any stage, over two flags that are each in half of the samples. */
static SearchHistory history_of(const char *plan)
{
    cJSON *document = parse(plan);

    return (SearchHistory){.document = document,
                           .space = parse("[{\"chance\": 0.5, \"choices\": [\"-a\"]},"
                                          " {\"chance\": 0.5, \"choices\": [\"-b\"]}]"),
                           .plan = plan_read(document),
                           .stages = g_ptr_array_new()};
}

static void history_clear(SearchHistory *history)
{
    cJSON_Delete(history->document);
    cJSON_Delete(history->space);
    plan_free(history->plan);
    g_ptr_array_unref(history->stages);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SearchHistory, history_clear)

static void baseline_meets_itself_first(void)
{
    g_auto(SearchHistory) history =
        history_of("{\"seed\": 1, \"search\": [\"-a\"], \"samples\": 9}");
    g_auto(Proposal) proposal = propose(&history);
    g_autoptr(Plan) plan = plan_read(proposal.plan);

    g_assert_cmpint(proposal.stage->kind, ==, STAGE_BASELINE);
    g_assert_cmpuint(proposal.candidates->len, ==, 2);
    g_assert_true(json_equal(proposal.stage->plan, history.document));
    g_assert_true(plan->same_output && !plan->staged);
    g_assert_cmpint(plan->repetitions, ==, 3);
    g_assert_cmpint(plan->seed, ==, 1);
}

static guint count_samples(const char *plan)
{
    g_auto(SearchHistory) history = history_of(plan);
    g_auto(Proposal) proposal = propose_preview(&history);
    return proposal.candidates->len - 1;
}

/* Two flags have three subsets besides the empty one, which is the baseline. */
static void samples_end_with_the_count_or_the_space(void)
{
    g_assert_cmpuint(count_samples("{\"seed\": 1, \"samples\": 2}"), ==, 2);
    g_assert_cmpuint(count_samples("{\"seed\": 1}"), ==, 3);
}

static int rounds_of(StageKind kind, int candidates)
{
    g_auto(SearchHistory) history = history_of("{\"sample_repetitions\": 5, \"repetitions\": 7}");
    g_auto(Proposal) proposal = {.stage = stage_info_new()};

    proposal.stage->kind = kind;
    while (candidates--)
        proposal_add(&proposal, NULL);
    proposal.plan = plan_for_candidates(&history, &proposal);
    return json_int(proposal.plan, "repetitions", 0);
}

static void later_stages_look_closer(void)
{
    g_assert_cmpint(rounds_of(STAGE_SAMPLE, 2), ==, 5);
    g_assert_cmpint(rounds_of(STAGE_FINAL, 2), ==, 4 * 5);
    g_assert_cmpint(rounds_of(STAGE_CONFIRM, 2), ==, 7);
    g_assert_cmpint(rounds_of(STAGE_CONFIRM, 1), ==, 5);
}

UNIT_SUITE()
{
    g_test_add_func("/search-stages/baseline", baseline_meets_itself_first);
    g_test_add_func("/search-stages/samples", samples_end_with_the_count_or_the_space);
    g_test_add_func("/search-stages/rounds", later_stages_look_closer);
}
