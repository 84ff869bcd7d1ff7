#include <string.h>

#include "base/json_parse.h"
#include "base/random.h"
#include "base/shell.h"
#include "base/text.h"
#include "plan/levels.h"
#include "plan/override.h"
#include "plan/schedule.h"
#include "plan/variant.h"
#include "suites.h"

static void lists_and_ranges_expand(void)
{
    static const char *const cases[][2] = {
        {"a,b\\,c", "a|b,c"},       {"1..4", "1|2|3|4"}, {"0..10..5,x", "0|5|10|x"},
        {"1..9..x2", "1|2|4|8"},    {"-1..1", "-1|0|1"}, {",-v", "|-v"},
        {"../a,a..b", "../a|a..b"}, {"1, 2", "1|2"},     {"4..1", NULL},
        {"1..4..0", NULL},          {"0..8..x2", NULL},  {"0.1..0.5", NULL},
        {"1..2000000000", NULL},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) levels = levels_split(cases[i][0], NULL);
        g_autofree char *joined = levels ? g_strjoinv("|", levels) : NULL;
        g_assert_cmpstr(joined, ==, cases[i][1]);
    }
}

static void all_orders_are_equally_likely(void)
{
    enum { ROUNDS = 60000, ORDERS = 6 };
    int counts[27] = {0}, order[3], seen = 0;
    double chi_square = 0, expected = (double)ROUNDS / ORDERS;

    for (int round = 0; round < ROUNDS; round++) {
        schedule_round(7, (Round){round, false}, order, 3);
        counts[order[0] * 9 + order[1] * 3 + order[2]]++;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        seen += counts[i] > 0;
        chi_square += counts[i] ? (counts[i] - expected) * (counts[i] - expected) / expected : 0;
    }
    g_assert_cmpint(seen, ==, ORDERS);
    g_assert_cmpfloat(chi_square, <, 20.52); /* the 99.9% point for five degrees of freedom */
}

/* A real shell is the judge of whether a value stayed text. */
static void values_stay_text_in_any_quotes(void)
{
    static const char letters[] = "a '\"$`\\;*&|(){}#~\n!";
    static const char *const templates[] = {"printf %s x{v}", "printf %s 'x{v}'",
                                            "printf %s \"x{v}\"",
                                            "x=\"$(printf %s x{v} .)\"; printf %s \"${x%.}\""};
    uint64_t state = 3;

    for (int i = 0; i < 150; i++) {
        char value[8] = "x";
        for (size_t c = 1; c + 1 < sizeof value; c++)
            value[c] = letters[random_below(&state, sizeof letters - 1)];

        g_autoptr(cJSON) settings = cJSON_CreateObject();
        json_set_text(settings, "v", value + 1);

        g_autofree char *line = variant_fill(&(Variant){.settings = settings},
                                             templates[i % G_N_ELEMENTS(templates)], true, 0, NULL);
        g_auto(GStrv) direct = shell_command_argv(line, "sh");
        for (int through_shell = 0; through_shell < 2; through_shell++) {
            g_autofree char *printed = NULL;
            g_assert_true(
                g_spawn_sync(NULL, through_shell ? (char **)WORDS("sh", "-c", line) : direct, NULL,
                             G_SPAWN_SEARCH_PATH, NULL, NULL, &printed, NULL, NULL, NULL));
            g_assert_cmpstr(printed, ==, value);
        }
    }
}

static void overriding_factors_must_have_names(void)
{
    static const char text[] = "{\"vary\": [{}]}";
    g_autoptr(cJSON) document = cJSON_CreateObject();
    g_autoptr(cJSON) overrides = json_parse(text, strlen(text), "flags", NULL);
    g_autoptr(GError) error = NULL;

    g_assert_false(plan_override(document, overrides, &error));
    g_assert_cmpstr(error->message, ==, "vary must be an object, {...}");
    g_assert_cmpint(json_length(document), ==, 0);
}

UNIT_SUITE()
{
    g_test_add_func("/plan/override", overriding_factors_must_have_names);
    g_test_add_func("/plan/levels", lists_and_ranges_expand);
    g_test_add_func("/plan/shuffle", all_orders_are_equally_likely);
    g_test_add_func("/plan/quoting", values_stay_text_in_any_quotes);
}
