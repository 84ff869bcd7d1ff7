/* What is concluded from duets and their serial rounds, on tables that are made up. */
#include <math.h>
#include <string.h>

#include "analysis/analyse.h"
#include "base/text.h"
#include "suites.h"

#define ROUNDS 20

typedef struct {
    bool duet;
    double in_duets, in_serial; /* the candidate's times, where the baseline's is 1 */
    double waits;               /* of the candidate, in each run */
    double parallel;            /* likewise */
    double cpus;                /* that a run keeps busy */
    double untimed;             /* wall time beyond its own clock */
    double slow_run;            /* a factor on the candidate's first run */
} Case;

/* The machine's mood moves both sides of a duet alike, and each serial run by itself. */
static void add_side(Table *table, int side, Case given)
{
    static const double moods[] = {0.04, -0.04, 0.02, -0.02};
    const Recording *recording = table_recording(table, 0);
    VariantDescription *description = description_new();

    description->name = g_strdup(side ? "n=2" : "n=1");
    json_set_text(json_object_at(&description->factors), "n", side ? "2" : "1");

    TableVariant *variant = table_take_variant(table, recording, description);
    for (int round = 0; round < ROUNDS; round++) {
        bool duet = given.duet && round % 5;
        double mood =
            moods[round % 4] * (duet || !side ? 1 : -1) + side * moods[round / 2 % 4] / 20;
        double time = (1 + mood) *
                      (!side  ? 1
                       : duet ? given.in_duets
                              : given.in_serial) *
                      (side && !round && given.slow_run ? given.slow_run : 1);
        guint row = variant_add_row(
            variant, (Row){.recording = recording, .round = round, .duet = duet, .step = NAN});
        columns_set(&variant->metrics, "execution_time", row, time);
        columns_set(&variant->metrics, "wall_time", row, time + given.untimed);
        columns_set(&variant->metrics, "user_time", row, time * (given.duet ? 1 : given.cpus));
        columns_set(&variant->metrics, "system_time", row, 0);
        columns_set(&variant->metrics, "parallel_time", row, side * given.parallel);
        columns_set(&variant->metrics, "wait_time", row, side * given.waits);
    }
}

static Comparison *compare(Case given)
{
    g_autoptr(Table) table = table_new();
    RecordingHeader *header = header_new();

    header->plan = cJSON_Parse("{\"cmd\": \"work {n}\", \"vary\": {\"n\": \"1,2\"}}");
    header->cpus = g_strdup("0");
    header->duet = given.duet;

    Recording *recording = table_take_recording(table, NULL, header);
    recording->outcome = recording_outcome_new();
    recording->rounds = ROUNDS;
    add_side(table, 0, given);
    add_side(table, 1, given);

    g_autoptr(Question) question = question_new(table, NULL, NULL);
    g_autoptr(Findings) findings = analyse(table, question);
    return struct_copy(&comparison_type, findings->comparisons->pdata[0]);
}

static void test_duets_see_what_serial_rounds_cannot(void)
{
    g_autoptr(Comparison) duet =
                              compare((Case){.duet = true, .in_duets = 1.025, .in_serial = 1.025}),
                          serial = compare((Case){.in_serial = 1.025, .cpus = 1});

    g_assert_cmpint(duet->verdict, ==, VERDICT_WORSE);
    g_assert_cmpfloat_with_epsilon(duet->ratio.value, 1.025, 0.001);
    g_assert_false(duet->duet->serial_decided);
    g_assert_cmpint(serial->verdict, ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpstr(serial->duet_command, ==, "ckx benchmark --cmd='work {n}' --vary=n=1,2 --duet");
}

static void test_no_duet_is_offered_for_waits_or_threads(void)
{
    g_autoptr(Comparison) waits = compare((Case){.in_serial = 1, .cpus = 0.6}),
                          threads = compare((Case){.in_serial = 1, .cpus = 1.8});

    g_assert_cmpint(waits->verdict, ==, VERDICT_INCONCLUSIVE);
    g_assert_null(waits->duet_command);
    g_assert_null(threads->duet_command);

    g_autoptr(Comparison) scaled = compare((Case){.in_serial = 1, .cpus = 0.48, .untimed = -0.5});
    g_assert_null(scaled->duet_command);
}

static void test_serial_rounds_decide_a_disagreement(void)
{
    g_autoptr(Comparison) found = compare((Case){.duet = true, .in_duets = 1, .in_serial = 1.3});

    g_assert_true(found->duet->serial_decided);
    g_assert_cmpint(found->verdict, ==, VERDICT_WORSE);
    g_assert_cmpfloat_with_epsilon(found->ratio.value, 1.3, 0.002);
}

static void test_unlike_programs_keep_the_serial_ratio_in_reach(void)
{
    g_autoptr(Comparison) found =
        compare((Case){.duet = true, .in_duets = 0.708, .in_serial = 0.685});

    g_assert_cmpfloat(found->ratio.low, <, 0.686);
    g_assert_cmpfloat(found->ratio.high, >, 0.708);
}

static void test_what_duets_cannot_see_is_no_equivalence(void)
{
    g_autoptr(Comparison) same = compare((Case){.duet = true, .in_duets = 1, .in_serial = 1}),
                          waits = compare(
                              (Case){.duet = true, .in_duets = 1, .in_serial = 1, .waits = 0.04}),
                          rare = compare(
                              (Case){.duet = true, .in_duets = 1, .in_serial = 1, .slow_run = 20});

    g_autoptr(Comparison) threads =
        compare((Case){.duet = true, .in_duets = 1, .in_serial = 1, .parallel = 0.05});

    g_assert_cmpfloat(threads->ratio.low, <, 0.951);
    g_assert_cmpint(same->verdict, ==, VERDICT_EQUIVALENT);
    g_assert_cmpfloat(waits->ratio.high, >, 1.039);
    g_assert_cmpint(rare->verdict, ==, VERDICT_INCONCLUSIVE);
}

UNIT_SUITE()
{
    g_test_add_func("/duets/sharp", test_duets_see_what_serial_rounds_cannot);
    g_test_add_func("/duets/offer", test_no_duet_is_offered_for_waits_or_threads);
    g_test_add_func("/duets/disagreement", test_serial_rounds_decide_a_disagreement);
    g_test_add_func("/duets/unlike", test_unlike_programs_keep_the_serial_ratio_in_reach);
    g_test_add_func("/duets/unseen", test_what_duets_cannot_see_is_no_equivalence);
}
