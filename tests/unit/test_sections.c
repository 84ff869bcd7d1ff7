#include <string.h>

#include "report/sections/context.h"
#include "report/sections/replay.h"
#include "report/sections/warnings.h"
#include "report/writers/terminal.h"
#include "suites.h"

static void check_says(const Findings *findings, void (*section)(Composer *c), bool full,
                       const char *expected)
{
    g_auto(Composer) c = composer_new(findings, (Detail){.full = full, .width = G_MAXINT});
    g_autoptr(GString) out = g_string_new(NULL);

    section(&c);
    write_terminal(out, c.document, G_MAXINT);
    g_assert_nonnull(strstr(out->str, expected));
}

static Findings *findings_of_time(void)
{
    Findings *findings = findings_new();

    list_add(&findings->compared_metrics, g_strdup("time"));
    return findings;
}

static void a_report_gives_the_device_beside_the_programs_own_words(void)
{
    g_autoptr(Findings) findings = findings_of_time();
    VariantSummary *variant = list_add(&findings->variants, variant_summary_new());

    variant->name = g_strdup("only");
    variant->ran_on = g_strdup("two compute units");
    variant->device = device_new();
    variant->device->type = g_strdup("CPU");
    check_says(findings, compose_context, true, "a CPU, not a GPU");
    check_says(findings, compose_context, true, "two compute units");
}

static void a_long_reason_leaves_room_for_the_gates_last_words(void)
{
    g_autoptr(Findings) findings = findings_of_time();

    findings->gate = gate_result_new();
    findings->gate->outcome = GATE_UNDECIDED;
    findings->gate->reason = g_strnfill(5000, 'x');
    check_says(findings, compose_gate, true, "This is not a pass.");
    check_says(findings, compose_gate, false, findings->gate->reason);
}

static void a_terminal_names_a_replays_difference_in_full(void)
{
    g_autoptr(Findings) findings = findings_of_time();
    ReplayDifference *difference = list_add(&findings->differences, replay_difference_new());

    findings->replay_of = replay_of_new();
    difference->key = g_strnfill(400, 'k');
    check_says(findings, compose_replay, false, difference->key);
}

UNIT_SUITE()
{
    g_test_add_func("/sections/device", a_report_gives_the_device_beside_the_programs_own_words);
    g_test_add_func("/sections/gate", a_long_reason_leaves_room_for_the_gates_last_words);
    g_test_add_func("/sections/replay", a_terminal_names_a_replays_difference_in_full);
}
