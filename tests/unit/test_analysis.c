/* Findings from tables that are small enough to work out by hand. */
#include <math.h>
#include <string.h>

#include "analysis/analyse.h"
#include "analysis/conclusions.h"
#include "analysis/evidence.h"
#include "analysis/status.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/text.h"
#include "suites.h"

#define ROUNDS 4
#define TIME "execution_time"
/* Student's t for 3 degrees of freedom at 95%. */
#define T3 3.182446305284263

#define assert_near(a, b) g_assert_cmpfloat_with_epsilon(a, b, 1e-9)
#define assert_says(text, words) g_assert_nonnull(strstr(text, words))

/* With single quotes for double ones. */
static cJSON *parse(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return json_parse(json, strlen(json), "test", NULL);
}

/* One finished recording of this plan. */
static Table *table_of(const char *plan)
{
    Table *table = table_new();
    RecordingHeader *header = header_new();

    header->plan = parse(plan);
    header->cpus = g_strdup("0");

    Recording *recording = table_take_recording(table, NULL, header);
    recording->outcome = recording_outcome_new();
    recording->rounds = ROUNDS;
    return table;
}

/* A level of the factor n. */
static TableVariant *add_level(Table *table, const char *level, const double times[ROUNDS])
{
    VariantDescription *description = description_new();
    const Recording *recording = table_recording(table, 0);

    description->name = g_strconcat("n=", level, NULL);
    json_set_text(json_object_at(&description->factors), "n", level);

    TableVariant *variant = table_take_variant(table, recording, description);
    for (int round = 0; round < ROUNDS; round++) {
        guint row =
            variant_add_row(variant, (Row){.recording = recording, .round = round, .step = NAN});
        columns_set(&variant->metrics, TIME, row, times[round]);
    }
    return variant;
}

static TableVariant *add_steady(Table *table, const char *level, double time)
{
    return add_level(table, level, (double[]){time, time, time, time});
}

/* The candidate takes `ratio` times as long in every round, so the interval is that one point. */
static Table *pair_of(const char *plan, double ratio)
{
    Table *table = table_of(plan);

    add_steady(table, "1", 1);
    add_steady(table, "2", ratio);
    return table;
}

/* The rounds differ by -0.1, 0.1, -0.1 and 0.1 of the mean. */
static Table *noisy_pair_of(const char *plan)
{
    Table *table = table_of(plan);

    add_steady(table, "1", 1);
    add_level(table, "2", (double[]){0.9, 1.1, 0.9, 1.1});
    return table;
}

/* Takes the table, to show that the findings outlive it. */
static Findings *findings_of(Table *taken)
{
    g_autoptr(Table) table = taken;
    g_autoptr(Question) question = question_new(table, NULL, NULL);
    Findings *findings = analyse(table, question);

    add_evidence(findings, table, question);
    return findings;
}

static const Comparison *first_comparison(const Findings *findings)
{
    return findings->comparisons->pdata[0];
}

static CkxCode status_of(const Findings *findings)
{
    g_autofree char *error = NULL;
    return analysis_status(findings, true, &error);
}

static void test_a_summary_has_the_t_interval(void)
{
    Table *table = table_of("{}");

    add_level(table, "1", (double[]){4, 1, 3, 2});

    g_autoptr(Findings) findings = findings_of(table);
    const VariantSummary *variant = findings->variants->pdata[0];
    const MetricSummary *time = summary_metric(variant, TIME);
    g_assert_cmpint(variant->runs.by_status[ROW_OK], ==, ROUNDS);
    assert_near(time->mean.value, 2.5);
    assert_near(time->median, 2.5);
    assert_near(time->sd, sqrt(5.0 / 3));
    assert_near(time->mean.high, 2.5 + T3 * sqrt(5.0 / 3) / 2);
    g_assert_cmpint(findings->headline->kind, ==, HEADLINE_SINGLE);
}

static void test_a_verdict_follows_the_direction_and_the_margin(void)
{
    static const struct {
        const char *plan;
        double ratio;
        Verdict verdict;
    } cases[] = {
        {"{}", 0.5, VERDICT_BETTER},
        {"{}", 1.03, VERDICT_WORSE},
        {"{}", 1.01, VERDICT_EQUIVALENT},
        {"{'margin': 5}", 1.03, VERDICT_EQUIVALENT},
        {"{'higher_is_better': '" TIME "'}", 1.03, VERDICT_BETTER},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Findings) findings = findings_of(pair_of(cases[i].plan, cases[i].ratio));
        assert_near(first_comparison(findings)->ratio.value, cases[i].ratio);
        g_assert_cmpint(first_comparison(findings)->verdict, ==, cases[i].verdict);
    }
}

static void test_noise_leaves_a_comparison_open(void)
{
    g_autoptr(Table) table = noisy_pair_of("{}");
    g_autoptr(Question) question = question_new(table, NULL, NULL);
    g_autoptr(Findings) findings = analyse(table, question);
    const Comparison *comparison = first_comparison(findings);

    g_assert_true(comparison->paired);
    assert_near(comparison->ratio.high, exp(T3 * sqrt(0.04 / 3) / 2));
    g_assert_cmpint(comparison->verdict, ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpfloat(comparison->more_rounds, >, 0);
    g_assert_false(analysis_is_settled(table, question));
}

static void test_candidates_divide_the_error_rate(void)
{
    Table *table = pair_of("{'baseline': '2'}", 2);

    add_steady(table, "3", 4);

    g_autoptr(Findings) findings = findings_of(table);
    g_assert_cmpuint(findings->comparisons->len, ==, 2);
    g_assert_cmpstr(first_comparison(findings)->baseline, ==, "n=2");
    assert_near(first_comparison(findings)->confidence, 1 - 0.05 / 2);
    g_assert_cmpint(findings->headline->kind, ==, HEADLINE_WINNER);
    g_assert_cmpstr(findings->headline->best, ==, "n=1");
}

/* Four runs, the highest confidence and this much noise put the interval's end beyond a double. */
static void test_an_end_that_overflows_is_not_known(void)
{
    Table *table = table_of("{}");

    table_recording(table, 0)->header->looks = G_MAXINT;
    add_steady(table, "1", 1);
    add_level(table, "2", (double[]){1, 1, 1, 1000});

    g_autoptr(Findings) findings = findings_of(table);
    assert_near(first_comparison(findings)->ratio.value, 1003.0 / 4);
    g_assert_true(isnan(first_comparison(findings)->ratio.high));
}

static void assert_no_ratio(Table *table, const char *reason)
{
    g_autoptr(Findings) findings = findings_of(table);

    g_assert_true(isnan(first_comparison(findings)->ratio.value));
    g_assert_cmpint(first_comparison(findings)->verdict, ==, VERDICT_FAILED);
    assert_says(first_comparison(findings)->reason, reason);
}

static void test_evidence_that_is_not_whole_gives_no_ratio(void)
{
    Table *table = pair_of("{}", 2);
    variant_row(table_variant(table, 1), 2)->status = ROW_TIMEOUT;
    assert_no_ratio(table, "n=2 timed out in 1 of 4 runs");

    table = table_of("{}");
    add_steady(table, "1", 1);
    add_level(table, "2", (double[]){1, NAN, 1, 1});
    assert_no_ratio(table, "no value of " TIME " in 1 of 4 runs");

    table = pair_of("{}", 2);
    variant_row(table_variant(table, 0), 0)->left_processes = true;
    assert_no_ratio(table, "--leftovers=ignore");

    table = pair_of("{}", 2);
    table_recording(table, 0)->rounds++;
    assert_no_ratio(table, "lacks 1 of the runs");

    table = pair_of("{}", 2);
    g_clear_pointer(&table_recording(table, 0)->outcome, recording_outcome_free);
    assert_no_ratio(table, "ckx resume");

    table = pair_of("{}", 2);
    variant_note_unit(table_variant(table, 1), TIME, "cycles");
    assert_no_ratio(table, "in cycles");
}

static void assert_gate(Table *table, GateOutcome outcome, CkxCode status)
{
    g_autoptr(Findings) findings = findings_of(table);

    g_assert_cmpint(findings->gate->outcome, ==, outcome);
    g_assert_cmpint(status_of(findings), ==, status);
}

static void test_a_gate_passes_only_on_evidence(void)
{
    Table *alone = table_of("{'gate': 5}");

    add_steady(alone, "1", 1);
    assert_gate(alone, GATE_FAILED, CKX_FAILED);
    assert_gate(pair_of("{'gate': 5}", 1.04), GATE_PASSED, CKX_OK);
    assert_gate(pair_of("{'gate': 5}", 1.06), GATE_TRIPPED, CKX_VERDICT);
    assert_gate(pair_of("{'gate': ['5', '" TIME "=10']}", 1.06), GATE_PASSED, CKX_OK);
    assert_gate(noisy_pair_of("{'gate': 5}"), GATE_UNDECIDED, CKX_NOT_SHOWN);
}

static void assert_claim(Table *table, ClaimOutcome outcome, CkxCode status)
{
    g_autoptr(Findings) findings = findings_of(table);

    g_assert_cmpuint(findings->claims->len, ==, 1);
    g_assert_nonnull(findings_claim(findings, outcome));
    g_assert_cmpint(status_of(findings), ==, status);
}

static void test_a_claim_holds_only_if_its_whole_interval_does(void)
{
    const char *plan = "{'claims': [{'candidate': {'n': '2'}, 'max': 0.9}]}";

    assert_claim(pair_of(plan, 0.8), CLAIM_HELD, CKX_OK);
    assert_claim(pair_of(plan, 0.95), CLAIM_BROKEN, CKX_VERDICT);
    assert_claim(noisy_pair_of(plan), CLAIM_UNDECIDED, CKX_NOT_SHOWN);
    assert_claim(pair_of("{'claims': [{'candidate': {'n': '7'}, 'max': 1}]}", 0.8), CLAIM_UNTESTED,
                 CKX_NOT_SHOWN);
}

/* The time is n squared, at 1, 2 and 4. */
static Table *squares_of(const char *plan)
{
    Table *table = pair_of(plan, 4);

    add_steady(table, "4", 16);
    return table;
}

static void test_trends_find_the_slope_and_the_exponent(void)
{
    g_autoptr(Findings) findings = findings_of(squares_of("{'fit': 'n', 'scaling': 'n'}"));
    const LineFit *fit = findings->fits->pdata[0];
    const PowerLaw *law = findings->scaling->pdata[0];

    /* The sums of products about the means are 24 and 14/3. */
    assert_near(fit->slope.value, 24 / (14.0 / 3));
    g_assert_cmpint(fit->trend, ==, SLOPE_RISES);
    g_assert_cmpint(fit->as_expected, ==, MAYBE_UNKNOWN);
    g_assert_cmpuint(findings->exponents->len, ==, 2);
    LIST_EACH (const LocalExponent, step, findings->exponents)
        assert_near(step->exponent.value, 2);
    assert_near(law->exponent.value, 2);
    assert_near(((PowerLawPoint *)law->points->pdata[2])->fitted, 16);
    g_assert_cmpint(findings->headline->kind, ==, HEADLINE_SCALING);
}

static void test_a_trend_out_of_bounds_leaves_no_ratio_and_no_rank(void)
{
    g_autoptr(Findings) findings =
        findings_of(squares_of("{'scaling': [{'against': 'n', 'max': 1.5}]}"));

    g_assert_cmpint(((LocalExponent *)findings->exponents->pdata[0])->as_expected, ==, MAYBE_NO);
    g_assert_nonnull(list_find(findings->warnings, "unexpected_trend"));
    g_assert_cmpint(first_comparison(findings)->verdict, ==, VERDICT_FAILED);
    g_assert_cmpuint(findings->scaling->len, ==, 0);
    LIST_EACH (const VariantSummary, variant, findings->variants)
        g_assert_true(variant->unranked);
}

static void assert_winner(Table *taken, const char *options, const char *answer)
{
    g_autoptr(Table) table = taken;
    g_autoptr(cJSON) given = parse(options);
    g_autoptr(Question) question = question_new(table, given, NULL);
    g_autoptr(Findings) findings = analyse(table, question);

    g_assert_cmpstr(((StudyAnswer *)findings->answers->pdata[0])->answer, ==, answer);
}

static void test_a_winner_is_judged_as_the_comparisons_are(void)
{
    const char *plan = "{'questions': [{'ask': '?', 'best': 'n'}]}";
    Table *table = squares_of(plan);

    assert_winner(squares_of(plan), "{}", "1, ahead of 2 (4×), 4 (16×).");
    assert_winner(squares_of(plan),
                  "{'scaling': [{'against': 'n', 'max': 1.5, 'when': {'n': [2, 4]}}]}", "1.");

    variant_row(table_variant(table, 1), 0)->left_processes = true;
    assert_winner(table, "{'leftovers': 'ignore'}", "1, ahead of 2 (4×), 4 (16×).");

    table = pair_of(plan, 4);
    add_level(table, "4", (double[]){16, NAN, 16, 16});
    assert_winner(table, "{'where': ['status=ok']}", "1, ahead of 2 (4×), 4 (16×).");
}

static void test_the_front_leaves_out_what_is_beaten_on_both(void)
{
    static const double sizes[] = {30, 10, 20};
    Table *table = squares_of("{'pareto': 'peak_rss'}");

    for (guint v = 0; v < G_N_ELEMENTS(sizes); v++)
        for (guint row = 0; row < ROUNDS; row++)
            columns_set(&table_variant(table, v)->metrics, "peak_rss", row, sizes[v]);

    g_autoptr(Findings) findings = findings_of(table);
    g_assert_cmpuint(findings->pareto->points->len, ==, 3);
    LIST_EACH (const ParetoPoint, point, findings->pareto->points)
        g_assert_cmpint(point->on_front, ==, !text_equal(point->name, "n=4"));
}

static void test_a_replay_is_judged_against_its_original(void)
{
    static const struct {
        double then, now;
        ConclusionOutcome outcome;
        CkxCode status;
    } cases[] = {
        {4, 3, CONCLUSION_HELD, CKX_OK},
        {4, 1.9, CONCLUSION_WEAKENED, CKX_OK}, /* half the effect is a ratio of 2 */
        {4, 1, CONCLUSION_VANISHED, CKX_VERDICT},
        {4, 0.5, CONCLUSION_REVERSED, CKX_VERDICT},
        {1, 2, CONCLUSION_APPEARED, CKX_OK},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Table) before = pair_of("{}", cases[i].then);
        g_autoptr(Question) question = question_new(before, NULL, NULL);
        g_autoptr(Original) original = summarise_original(before, question);
        Table *replay = pair_of("{}", cases[i].now);
        table_recording(replay, 0)->header->replay_of = original_json(original);

        g_autoptr(Findings) findings = findings_of(replay);
        g_assert_cmpint(((Conclusion *)findings->conclusions->pdata[0])->outcome, ==,
                        cases[i].outcome);
        g_assert_cmpint(status_of(findings), ==, cases[i].status);
    }
}

/* `ckx report` takes secrets out of the JSON, and reads it back. */
static void test_findings_read_back_as_they_were_written(void)
{
    g_autoptr(Findings) findings =
        findings_of(squares_of("{'fit': 'n', 'scaling': 'n', 'gate': 5, 'claims': [{'min': 2}], "
                               "'side_by_side': {'T': '*'}}"));
    g_autoptr(cJSON) written = findings_json(findings);
    g_autoptr(Findings) read = findings_read(written);
    g_autoptr(cJSON) again = findings_json(read);

    g_assert_true(json_equal(written, again));
}

UNIT_SUITE()
{
    g_test_add_func("/analysis/summary", test_a_summary_has_the_t_interval);
    g_test_add_func("/analysis/verdicts", test_a_verdict_follows_the_direction_and_the_margin);
    g_test_add_func("/analysis/noise", test_noise_leaves_a_comparison_open);
    g_test_add_func("/analysis/candidates", test_candidates_divide_the_error_rate);
    g_test_add_func("/analysis/overflow", test_an_end_that_overflows_is_not_known);
    g_test_add_func("/analysis/no-ratio", test_evidence_that_is_not_whole_gives_no_ratio);
    g_test_add_func("/analysis/gate", test_a_gate_passes_only_on_evidence);
    g_test_add_func("/analysis/claims", test_a_claim_holds_only_if_its_whole_interval_does);
    g_test_add_func("/analysis/trends", test_trends_find_the_slope_and_the_exponent);
    g_test_add_func("/analysis/bounds", test_a_trend_out_of_bounds_leaves_no_ratio_and_no_rank);
    g_test_add_func("/analysis/winner", test_a_winner_is_judged_as_the_comparisons_are);
    g_test_add_func("/analysis/pareto", test_the_front_leaves_out_what_is_beaten_on_both);
    g_test_add_func("/analysis/replay", test_a_replay_is_judged_against_its_original);
    g_test_add_func("/analysis/json", test_findings_read_back_as_they_were_written);
}
