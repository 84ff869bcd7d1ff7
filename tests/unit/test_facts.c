#include <string.h>

#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "suites.h"
#include "table/facts.h"
#include "table/metrics.h"

static const char recorded[] =
    "{'id': 'r', 'directory': '/d', 'ckx_version': '1', 'cpus': '0-3', 'plan': {},"
    " 'machine': {'id': 'm', 'host': 'h', 'cpu': {'num_proc': 4}, 'memory_bytes': 2147483648},"
    " 'variables': {'LANG': 'C'},"
    " 'variants': [{'name': 'a', 'choices': {'cmd': 'x'}, 'files': {'in': '1'},"
    "               'libraries': {'libc': '/lib/libc-2.so'}}]}";

static cJSON *parse(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return json_parse(json, strlen(json), "test", NULL);
}

static RecordingHeader *header_with(const char *old, const char *new)
{
    g_autoptr(GString) text = g_string_new(recorded);

    g_assert_true(!old || g_string_replace(text, old, new, 1));

    g_autoptr(cJSON) json = parse(text->str);
    return header_read(json);
}

static void assert_json(const cJSON *actual, const char *expected)
{
    g_autoptr(cJSON) parsed = parse(expected);
    g_autofree char *left = json_print(actual, JSON_COMPACT),
                    *right = json_print(parsed, JSON_COMPACT);

    g_assert_cmpstr(left, ==, right);
}

/* Stored runs pool with new ones only while this holds. */
static void test_identity_is_the_hash_that_records_have(void)
{
    g_autoptr(RecordingHeader) header = header_with(NULL, NULL);
    g_autoptr(cJSON) envs = cJSON_CreateObject();
    g_autoptr(cJSON) parts =
        parse("{'choices': {'cmd': 'x'}, 'files': {'in': '1'}, 'dependencies': {}, 'machine': 'm',"
              " 'libraries': {'libc': '/lib/libc-2.so'}, 'variables': {'LANG': 'C'},"
              " 'cpus': '0-3', 'directory': '/d'}");
    g_autofree char *identity = facts_identity(header, header->variants->pdata[0], envs),
                    *expected = uid_from_json(parts);

    g_assert_cmpstr(identity, ==, expected);
}

static void test_what_splits_variants_and_what_stops_a_resume(void)
{
    static const struct {
        const char *old, *new;
        bool splits, resumes, resumes_if_forced;
    } cases[] = {
        {"'ckx_version': '1'", "'ckx_version': '2'", false, true, true},
        {"'id': 'm'", "'id': 'n'", true, false, false},
        {"0-3", "4-7", true, true, true},
        {"0-3", "0-1", true, false, false},
        {"'C'", "'POSIX'", true, false, false},
        {"'in': '1'", "'in': '2'", true, false, true},
        {"libc-2", "libc-3", true, true, true},
        {"'name': 'a'", "'name': 'a', 'build_key': 'k'", true, false, false},
        {"'name': 'a'", "'name': 'a', 'named_variables': {'N': '1'}", true, false, false},
        {"'plan': {}", "'plan': {}, 'sources': {'program:p': {'p.c': '1'}}", false, false, false},
        {"}}]", "}}, {}]", false, false, false},
    };
    g_autoptr(RecordingHeader) then = header_with(NULL, NULL);
    g_autofree char *before = facts_identity(then, then->variants->pdata[0], NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(RecordingHeader) now = header_with(cases[i].old, cases[i].new);
        g_autofree char *after = facts_identity(now, now->variants->pdata[0], NULL);
        g_test_message("%s", cases[i].new);
        g_assert_cmpint(strcmp(before, after) != 0, ==, cases[i].splits);
        g_assert_cmpint(facts_check_resume(then, now, false, NULL), ==, cases[i].resumes);
        g_assert_cmpint(facts_check_resume(then, now, true, NULL), ==, cases[i].resumes_if_forced);
    }
}

static void test_the_first_release_is_not_held_to_what_it_did_not_record(void)
{
    g_autoptr(RecordingHeader) then = header_with("'cpus': '0-3',", "");
    g_autoptr(RecordingHeader) now =
        header_with("'name': 'a'", "'name': 'a', 'named_variables': {'N': '1'}");

    g_assert_true(facts_check_resume(then, now, false, NULL));
}

static void test_comparisons_and_replays_see_their_own_facts(void)
{
    g_autoptr(Table) table = table_new();

    table_take_recording(table, NULL, header_with(NULL, NULL));
    table_take_recording(table, NULL, header_with("'h'", "'g'"));

    g_autoptr(cJSON) compared = variant_facts(table_variant(table, 0), true),
                     replayed = table_facts(table, true);
    assert_json(compared,
                "{'host': 'h', 'cpu count': 4, 'allowed cpus': '0-3', 'env.LANG': 'C', 'cmd': 'x',"
                " 'directory': '/d', 'library libc': '/lib/libc-2.so', 'file in': '1'}");
    assert_json(replayed,
                "{'host': 'h; g', 'cpu count': '4', 'allowed cpus': '0-3', 'env.LANG': 'C',"
                " 'cmd': 'x', 'library libc': 'libc-2.so', 'file in': '1', 'memory': '2.0 GiB',"
                " 'ckx': '1'}");
    g_assert_true(fact_is_optional("allowed cpus"));
    g_assert_false(fact_is_optional("host"));
    g_assert_cmpstr(facts_private_labels(), ==, "host|node");
}

static void test_a_replay_lists_the_files_of_borrowed_entries(void)
{
    g_autoptr(Table) table = table_new();

    table_take_recording(
        table, NULL,
        header_with("'plan': {}", "'sources': {'program:p': {'a.c': '1'}, 'package:k': {'b': '2'},"
                                  " 'script:tools': {'say': '3'}}"));

    g_autoptr(cJSON) replayed = table_facts(table, true);
    g_assert_cmpstr(json_text(replayed, "script:tools say"), ==, "3");
    g_assert_null(json_get(replayed, "program:p a.c"));
    g_assert_null(json_get(replayed, "package:k b"));
}

static void test_metrics_come_from_the_table_or_else_from_their_names(void)
{
    static const struct {
        const char *name, *unit;
        Direction better;
        bool known;
    } cases[] = {
        {"peak_rss", "B", DIRECTION_LOWER, true},
        {"cpu_frequency", "Hz", DIRECTION_UNKNOWN, true},
        {"parts.accuracy", "s", DIRECTION_LOWER, true},
        {"cycles_saved", "", DIRECTION_UNKNOWN, false},
        {"load_ms", "ms", DIRECTION_LOWER, false},
        {"requests_per_second", "/s", DIRECTION_HIGHER, false},
        {"opencl.calls", "", DIRECTION_LOWER, false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_cmpstr(unit_of_metric(cases[i].name), ==, cases[i].unit);
        g_assert_cmpint(direction_of_metric(cases[i].name), ==, cases[i].better);
        g_assert_cmpint(label_of_metric(cases[i].name) != NULL, ==, cases[i].known);
    }
}

UNIT_SUITE()
{
    g_test_add_func("/facts/identity", test_identity_is_the_hash_that_records_have);
    g_test_add_func("/facts/changes", test_what_splits_variants_and_what_stops_a_resume);
    g_test_add_func("/facts/first-release",
                    test_the_first_release_is_not_held_to_what_it_did_not_record);
    g_test_add_func("/facts/shown", test_comparisons_and_replays_see_their_own_facts);
    g_test_add_func("/facts/borrowed", test_a_replay_lists_the_files_of_borrowed_entries);
    g_test_add_func("/metrics/rows", test_metrics_come_from_the_table_or_else_from_their_names);
}
