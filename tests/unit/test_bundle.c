#include <string.h>

#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/text.h"
#include "bundle/adapt.h"
#include "bundle/commands.h"
#include "bundle/stored.h"
#include "suites.h"

#define SUM "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

/* Single quotes stand for double ones. */
static cJSON *parse(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return json_parse(json, strlen(json), "the test", NULL);
}

static void assert_json(const cJSON *actual, const char *expected)
{
    g_autoptr(cJSON) json = parse(expected);
    g_autofree char *left = json_print(actual, JSON_SORTED), *right = json_print(json, JSON_SORTED);

    g_assert_cmpstr(left, ==, right);
}

static Bundle *from_header(const char *text, GError **err)
{
    g_autoptr(cJSON) json = parse(text);
    g_autoptr(RecordingHeader) header = header_read(json);

    return bundle_from_header(&(Entry){.path = "/nowhere"}, header, err);
}

static void test_a_header_gets_back_what_it_gave(void)
{
    g_autoptr(Bundle) bundle = from_header("{'id': '1', 'directory': '/w', 'plan': {'cmd': 'x'}, "
                                           "'sources': {'program:p': {'m.c': '" SUM "'}},"
                                           " 'bundle': {'files': {'included': {'in': '" SUM
                                           "'}}, 'tools': ['x'], 'later': 1}}",
                                           NULL);
    g_autoptr(RecordingHeader) header = header_new();

    bundle_to_header(bundle, header);
    assert_json(header->sources, "{'program:p': {'m.c': '" SUM "'}}");
    assert_json(header->bundle, "{'directory': '/w', 'files': {'included': {'in': '" SUM "'}},"
                                " 'tools': ['x'], 'references': {}, 'later': 1}");
}

static void test_an_older_record_names_the_files_of_its_command(void)
{
    g_autoptr(Bundle) bundle =
        from_header("{'id': '1', 'plan': {}, 'variants': [{'choices': {'cmd': 'gzip data /bin/sh'},"
                    " 'files': {'gzip': '" SUM "', 'data': '" SUM "', '/bin/sh': '" SUM "'}}]}",
                    NULL);

    assert_json(bundle->files, "{'named': {'data': '" SUM "'}}");
    g_assert_true(bundle->modes_unlisted);
}

static void test_packages_are_pinned_unless_a_name_means_two(void)
{
    g_autoptr(Bundle) bundle =
        from_header("{'id': '1', 'plan': {}, 'variants': [{'name': 'v', 'choices': {'program': "
                    "'p'}, 'dependencies': {"
                    "'cc': {'uoa': '1', 'source': 'soft:gcc'},"
                    "'blas': {'uoa': '2', 'source': 'package:blas'},"
                    "'lib': {'uoa': '3', 'source': 'package:lib', 'variations': ['fast'], "
                    "'install_env': {'N': '4'},"
                    " 'deps': {'blas': {'uoa': '4', 'source': 'package:other'}}}}}]}",
                    NULL);

    assert_json(bundle->pins, "{'v': {'deps.lib': 'package:lib,fast,=', 'deps.lib.env.N': '4'}}");
}

static void test_a_damaged_bundle_is_refused(void)
{
    const char *const *damaged =
        WORDS("{'id': '1', 'plan': []}",
              ("{'id': '1', 'plan': {}, 'sources': {'program:p': {'../x': '" SUM "'}}}"),
              "{'id': '1', 'plan': {}, 'sources': {'program:p': {'x': 1}}}",
              "{'id': '1', 'plan': {}, 'sources': {'program:*': {}}}");

    for (; *damaged; damaged++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(from_header(*damaged, &error));
        g_assert_nonnull(error);
    }
}

static void test_a_map_of_another_type_counts_as_empty(void)
{
    g_autoptr(Bundle) bundle = from_header(
        "{'id': '1', 'plan': {}, 'bundle': {'only': 3, 'inherited': ['x'], 'expected': 'x',"
        " 'overrides': {'env.A': '1', 'env.B': []}}}",
        NULL);

    assert_json(bundle->only, "[]");
    assert_json(bundle->inherited, "{}");
    assert_json(bundle->overrides, "{'env.A': '1'}");
    g_assert_null(bundle->expected);
}

static void test_variants_are_pointed_at_the_placed_files(void)
{
    g_autoptr(cJSON) document = parse("{'cmd': 'cat /w/in {n} /w/inner', 'vary': {'n': [1, 2]}}");
    g_autoptr(Bundle) bundle = bundle_new(document, "/w");
    g_autoptr(Plan) plan = bundle_plan(bundle, NULL);

    json_push_text(bundle->only, "n=2");
    json_set_text(bundle->overrides, "env.A", "1");
    bundle->placed = parse("{'/w/in': '/cache/w/in'}");

    g_autoptr(GPtrArray) variants = bundle_variants(bundle, plan, NULL);
    g_autoptr(GPtrArray) asked = bundle_adapt_variants(bundle, variants);
    g_assert_cmpuint(variants->len, ==, 1);
    g_assert_cmpstr(((Variant *)variants->pdata[0])->cmd, ==, "cat /cache/w/in {n} /w/inner");
    assert_json(asked->pdata[0], "{'cmd': 'cat /w/in {n} /w/inner', 'n': '2', 'env.A': '1'}");
}

static void test_only_programs_that_must_start_are_needed(void)
{
    g_auto(GStrv) sure = started_programs("A=1 gzip -c f | wc -c && ./own x; make");
    g_auto(GStrv) unsure = started_programs("pigz f || gzip f");

    g_assert_true(g_strv_equal(AS_WORDS(sure), WORDS("gzip", "wc", "make")));
    g_assert_null(unsure[0]);
}

UNIT_SUITE()
{
    g_test_add_func("/bundle/header", test_a_header_gets_back_what_it_gave);
    g_test_add_func("/bundle/older", test_an_older_record_names_the_files_of_its_command);
    g_test_add_func("/bundle/pins", test_packages_are_pinned_unless_a_name_means_two);
    g_test_add_func("/bundle/damaged", test_a_damaged_bundle_is_refused);
    g_test_add_func("/bundle/wrong-type", test_a_map_of_another_type_counts_as_empty);
    g_test_add_func("/bundle/adapt", test_variants_are_pointed_at_the_placed_files);
    g_test_add_func("/bundle/programs", test_only_programs_that_must_start_are_needed);
}
