/* Plans as structs: what each key is read as, and what it refuses. */
#include <math.h>
#include <string.h>

#include "base/json_parse.h"
#include "base/text.h"
#include "plan/command_line.h"
#include "plan/levels.h"
#include "plan/override.h"
#include "plan/trends.h"
#include "plan/variant.h"
#include "suites.h"

/* With ' for ". */
static cJSON *json_of(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    cJSON *json = json_parse(quoted, strlen(quoted), "test", NULL);

    g_assert_nonnull(json);
    return json;
}

static Plan *plan_of(const char *text)
{
    g_autoptr(cJSON) document = json_of(text);
    g_autoptr(GError) error = NULL;
    Plan *plan = plan_parse(document, NULL, &error);

    g_assert_no_error(error);
    return plan;
}

static void assert_variants(const Plan *plan, const char *expected)
{
    g_autoptr(GPtrArray) variants = plan_variants(plan, NULL);
    g_autoptr(GString) names = g_string_new(NULL);

    LIST_EACH (const Variant, variant, variants)
        g_string_append_printf(names, "%s%s", names->len ? "|" : "", variant->name);
    g_assert_cmpstr(names->str, ==, expected);
}

static void command_lines(void)
{
    static const char *const cases[][2] = {
        {"{'repetitions': 3, 'program': 'p', 'speed': 'yes', 'counters': false}",
         "program:p --repetitions=3 --counters=no --speed"},
        {"{'cmd': ['a  $b', 'c'], 'env': {'X': '1 2'}, 'gate': 5, 'revisions': {}}",
         "--env.X='1 2' --cmd='a  $b' --cmd=c --gate=5"},
        {"{'vary': {'n': [1, 2], 'm': ['a,b', 'c'], 'k': '1..4'}}",
         "--vary=n=1,2 --vary=m='a\\,b,c' --vary=k=1..4"},
        /* As flags, these would be a range, lose a space, and take two lines. */
        {"{'vary': {'n': [1, 2], 'm': ['1..2']}}",
         "@@@'{\"vary\":{\"n\":[1,2],\"m\":[\"1..2\"]}}'"},
        {"{'vary': {'m': ['a ', 'a']}}", "@@@'{\"vary\":{\"m\":[\"a \",\"a\"]}}'"},
        {"{'cmd': 'a\\nb', 'args': 'x', 'seed': 1}",
         "--seed=1 @@@'{\"args\":\"x\",\"cmd\":\"a\\nb\"}'"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(cJSON) document = json_of(cases[i][0]);
        g_autofree char *line = plan_command_line(document);
        g_assert_cmpstr(text_after(line, "ckx benchmark "), ==, cases[i][1]);
    }
}

static void defaults(void)
{
    g_autoptr(Plan) plan = plan_of("{'cmd': 'true'}"), fixed = plan_of("{'repetitions': ' 5'}");

    g_assert_cmpint(plan->repetitions, ==, 0);
    g_assert_cmpint(plan->warmup, ==, 1);
    g_assert_cmpint(plan->max_rounds, ==, 160);
    g_assert_cmpint(plan->seed, ==, PLAN_NO_SEED);
    g_assert_cmpfloat(plan->budget, ==, 60);
    g_assert_cmpfloat(plan->timeout, ==, 0);
    g_assert_cmpfloat(plan->margin, ==, 2);
    g_assert_true(isnan(plan->search_budget));
    g_assert_true(plan->counters && !plan->same_output && !plan->staged && !plan->pinned);
    g_assert_true(!*plan->metric && !plan->probe && !plan->gate && !plan->vary);

    g_assert_cmpint(fixed->repetitions, ==, 5);
    g_assert_cmpint(fixed->warmup, ==, 0);
    g_assert_cmpfloat(json_number(fixed->document, "repetitions"), ==, 5);
}

static void short_forms(void)
{
    g_autoptr(Plan) plan = plan_of(
        "{'cmd': 'a,b {n}', 'vary': {'n': '1..4..x2', 'env.T': [1, 2]}, 'baseline': 2, 'cpus': "
        "'0,2-3',"
        " 'metric': 'a, b', 'counters': 'no', 'tolerance': 0, 'static': 'YES', 'interval': 'BCa',"
        " 'claim': ['ratio<0.5', 'peak_rss >= 2'], 'fit': ['n', {'against': 'T', 'min': 1}]}");
    const PlanClaim *below = plan->claims->pdata[0], *above = plan->claims->pdata[1];
    const PlanTrend *bare = plan->fit->pdata[0], *whole = plan->fit->pdata[1];

    g_assert_cmpstrv(plan->cmd, WORDS("a,b {n}"));
    g_assert_cmpstrv(plan->metric, WORDS("a", "b"));
    g_assert_cmpstr(plan->baseline, ==, "2");
    g_assert_cmpint(plan->cpus[0], ==, 1 + 4 + 8);
    g_assert_true(plan->pinned && !plan->counters && plan->same_output && plan->link_static);
    g_assert_true(plan->same_output_asked == MAYBE_UNKNOWN && plan->interval == METHOD_BCA);
    g_assert_true(!below->metric && below->max == 0.5 && isnan(below->min));
    g_assert_true(text_equal(above->metric, "peak_rss") && above->min == 2);
    g_assert_cmpint(trend_find_factor(bare, plan->vary)->levels->len, ==, 3);
    g_assert_cmpstr(trend_find_factor(whole, plan->vary)->name, ==, "env.T");
    g_assert_true(plan_names_metric(plan, "peak_rss") && !plan_names_metric(plan, "user_time"));
}

static void gates(void)
{
    g_autoptr(Plan) plan = plan_of("{'gate': ['5%', 'a=b = 1', 'size=0', 7]}"),
                    one = plan_of("{'gate': ['5%']}");

    g_assert_cmpint(plan->gate->len, ==, 3);
    g_assert_cmpfloat(((Gate *)list_find(plan->gate, GATE_FOR_ALL))->percent, ==, 7);
    g_assert_cmpfloat(((Gate *)list_find(plan->gate, "a=b"))->percent, ==, 1);
    g_assert_cmpfloat(((Gate *)list_find(plan->gate, "size"))->percent, ==, 0);
    g_assert_cmpfloat(json_number(one->document, "gate"), ==, 5);
}

static void factors_cross(void)
{
    static const char *const cases[][2] = {
        {"{'cmd': 'x'}", "x"},
        {"{'program': 'p'}", "p"},
        {"{'cmd': ['x', 'x', 'x']}", "x|x #2|x #3"},
        {"{'cmd': ['x', 'y'], 'name': ['a', 'b'], 'vary': {'n': 1}}", "a, n=1|b, n=1"},
        {"{'vary': {'a': '1,2', 'b': 'x,y'}}", "a=1, b=x|a=1, b=y|a=2, b=x|a=2, b=y"},
        {"{'vary': {'a': '1..3', 'b': 'x,y'}, 'exclude': [{'a': [1, 2], 'b': 'y'}, {'a': 3}]}",
         "a=1, b=x|a=2, b=x"},
        {"{'vary': {'a': '1..3'}, 'only': [{'a': 3}, {'a': 1}]}", "a=1|a=3"},
        {"{'vary': {'a': '1..3'}, 'only': []}", ""},
        {"{'vary': {'a': '1..101', 'b': '1..100'}}", ""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Plan) plan = plan_of(cases[i][0]);
        assert_variants(plan, cases[i][1]);
    }
}

static void levels_change_settings(void)
{
    g_autoptr(Plan) plan =
        plan_of("{'flags': '-g', 'build': 'make', 'env.A': 1, 'vary': {'how': [{'name': 'fast', "
                "'set': {'flags': '-O3', 'env': {'A': 2}}}, {'name': 'plain'}]}}");
    g_autoptr(GPtrArray) variants = plan_variants(plan, NULL);
    Variant *fast = variants->pdata[0], *plain = variants->pdata[1];

    g_assert_cmpstr(fast->flags, ==, "-g -O3");
    g_assert_cmpstr(plain->flags, ==, "-g");
    g_assert_cmpstr(json_text(fast->settings, "env.A"), ==, "2");
    g_assert_cmpstr(json_text(plain->settings, "env.A"), ==, "1");
    g_assert_true(plan_varies(plan, "env.A") && !plan_varies(plan, "build"));
    variant_set(fast, "build", "ninja");
    g_assert_cmpstr(fast->build, ==, "ninja");
    g_assert_cmpstr(plain->build, ==, "make");
}

static void flags_override_a_saved_plan(void)
{
    static const char *const cases[][3] = {
        {"{'vary': {'n': '1,2'}}", "{'vary': {'n': '3'}}", "n=3"},
        {"{'vary': {'env.A': '1,2'}}", "{'env': {'A': '5'}}", "env.A=5"},
        {"{'env': {'A': '5'}}", "{'vary': {'env.A': '1,2'}}", "env.A=1|env.A=2"},
        {"{'vary': {'k': [{'name': 'a'}, {'name': 'b'}]}, 'exclude': [{'k': 'a'}]}",
         "{'vary': {'k': 'b'}}", "k=b"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(cJSON) document = json_of(cases[i][0]), flags = json_of(cases[i][1]);
        g_assert_true(plan_override(document, flags, NULL));

        g_autoptr(Plan) plan = plan_parse(document, NULL, NULL);
        assert_variants(plan, cases[i][2]);
    }
}

static void each_check_refuses(void)
{
    /* A key in a plan whose factor `n` has the levels 0 and 1, and a word of the error. */
    static const char *const cases[][2] = {
        {"'repetitons': 1", "unknown key"},
        {"'cpus': '3-1'", "cpus"},
        {"'exclude': [{'m': 1}]", "no factor"},
        {"'only': [{'n': 2}]", "no level"},
        {"'checks': [{'metric': 'a'}]", "check 1"},
        {"'checks': [{'metric': 'a', 'min': 1}, {'metric': 'a', 'min': '1'}]", "check 2"},
        {"'claim': 'ratio=1'", "claim"},
        {"'claims': [{'min': 2, 'max': 1}]", "bounds"},
        {"'claims': [{'min': 2, 'baseline': {'n': [0, 1]}}]", "one level"},
        {"'questions': [{'best': 'm'}]", "question 1"},
        {"'questions': [{'interaction': 'n'}]", "two factors"},
        {"'side_by_side': {'a': 1}", "pattern"},
        {"'extract': {'a': 'b'}", "brackets"},
        {"'extract': {'wall_time': '(b)'}", "itself"},
        {"'trace': 'nothing'", "trace"},
        {"'gpu_freq': 'a b'", "gpu_freq"},
        {"'leftovers': 'kill'", "leftovers"},
        {"'interval': 'z'", "interval"},
        {"'gate': '=5'", "gate"},
        {"'gate': [-1]", "gate"},
        {"'fit': 'm'", "no factor"},
        {"'fit': [{'min': 1}]", "against"},
        {"'scaling': 'n'", "above zero"},
        {"'samples': 5", "search"},
        {"'search': 'gcc'", "varied too"},
        {"'confirm': true, 'gate': 5", "one or the other"},
        {"'program': 'p', 'cmd': 'x'", "not both"},
        {"'cmd': 'x', 'name': ['a', 'b']", "2 names"},
        {"'env.A': 1, 'env': {'A': 2}", "twice"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("{'vary': {'n': '0,1'}, %s}", cases[i][0]);
        g_autoptr(cJSON) document = json_of(text);
        g_autoptr(GError) error = NULL;
        g_assert_null(plan_parse(document, NULL, &error));
        if (!strstr(error->message, cases[i][1]))
            g_error("%s: %s", text, error->message);
    }
}

static bool accepts(const PlanKey *key, double value)
{
    g_autoptr(cJSON) document = json_of("{'search': 'gcc', 'serve': 'x', 'same_arrays': 'x'}");

    json_set_number(document, key->option.name, value);

    g_autoptr(Plan) plan = plan_parse(document, NULL, NULL);
    return plan != NULL;
}

static void numbers_stay_in_range(void)
{
    PLAN_KEYS_EACH (key) {
        if (key->option.type != OPT_NUMBER)
            continue;
        g_assert_true(accepts(key, key->least) && accepts(key, key->most));
        g_assert_false(accepts(key, key->least - 1) || accepts(key, key->most + 1));
        g_assert_true(accepts(key, key->least + 0.5) == (key->option.field.kind == KIND_NUMBER));
    }
}

/* A stored plan may have been damaged. */
static void any_value_can_be_read(void)
{
    g_autoptr(cJSON) values =
        json_of("[null, true, -1e300, '', 'x', [], [null, [1], {'when': [1]}], {}, {'a': [{}]}]");

    PLAN_KEYS_EACH (key) {
        JSON_EACH (value, values) {
            g_autoptr(cJSON) document = cJSON_CreateObject();
            g_autoptr(GError) error = NULL;
            json_set_copy(document, key->option.name, value);

            g_autoptr(Plan) read = plan_read(document), parsed = plan_parse(document, NULL, &error);
            g_assert_true(read->metric && read->cmd && (parsed || error));
        }
    }
}

UNIT_SUITE()
{
    g_test_add_func("/plan-keys/command-lines", command_lines);
    g_test_add_func("/plan-keys/defaults", defaults);
    g_test_add_func("/plan-keys/short-forms", short_forms);
    g_test_add_func("/plan-keys/gates", gates);
    g_test_add_func("/plan-keys/factors", factors_cross);
    g_test_add_func("/plan-keys/settings", levels_change_settings);
    g_test_add_func("/plan-keys/override", flags_override_a_saved_plan);
    g_test_add_func("/plan-keys/checks", each_check_refuses);
    g_test_add_func("/plan-keys/ranges", numbers_stay_in_range);
    g_test_add_func("/plan-keys/damaged", any_value_can_be_read);
}
