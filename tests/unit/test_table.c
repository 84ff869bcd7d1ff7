#include <string.h>

#include "base/json_parse.h"
#include "base/json_print.h"
#include "record/journal.h"
#include "suites.h"
#include "table/pool.h"

static cJSON *parse(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return json_parse(json, strlen(json), "test", NULL);
}

static void assert_round_trip(const StructType *type, const char *text)
{
    g_autoptr(cJSON) given = parse(text);
    void *object = struct_read(type, given);
    g_autoptr(cJSON) written = struct_json(type, object);
    g_autofree char *left = json_print(written, JSON_SORTED),
                    *right = json_print(given, JSON_SORTED);

    struct_free(type, object);
    g_assert_cmpstr(left, ==, right);
}

static void test_what_is_read_is_written_again(void)
{
    assert_round_trip(&header_type, "{}");
    assert_round_trip(&header_type,
                      "{'format': 1, 'seed': 0, 'later': [1], 'load': 'wrong type',"
                      " 'git': {'commit': null, 'dirty': null},"
                      " 'share': {'of': 'w', 'number': 0, 'count': 2, 'target': 't'},"
                      " 'machine': {'cpu': {'num_proc': 2, 'later': 1}, 'host': 'h'},"
                      " 'variants': [{'number': 0, 'argv': ['a', '', 'b,c'], 'later': {},"
                      "   'dependencies': {'cc': {'version': '1', 'deps': {'as': {}}}}}]}");
    assert_round_trip(&recording_outcome_type, "{}");
    assert_round_trip(&recording_outcome_type,
                      "{'stopped_by': 'count', 'seconds': 0, 'other_cpu_load': null}");
    assert_round_trip(&run_type, "{'variant': 0, 'round': 0, 'status': 'ok', 'metrics': {}}");
    assert_round_trip(&run_type, "{'recording': 'r', 'warmup': false, 'position': 0, 'seed': 0,"
                                 " 'return_code': -1, 'memory_samples': 0, 'stdout': 'd'}");
}

static JournalTarget add_recording(Table *table, const char *header)
{
    g_autoptr(cJSON) json = parse(header);
    return journal_target_of(table, NULL, header_read(json));
}

static bool add_run(JournalTarget target, const char *line)
{
    g_autoptr(cJSON) json = parse(line);
    g_autoptr(GArray) fields = run_fields_of(json);

    return run_lend(fields, json, journal_add_run, &target, NULL);
}

static void test_runs_become_rows(void)
{
    g_autoptr(Table) table = table_new();
    JournalTarget target = add_recording(table, "{'variants': [{'factors': {'n': 1, 'x': []}}]}");
    const TableVariant *variant = table_variant(table, 0);

    g_assert_true(add_run(target, "{'variant': 0, 'round': 0, 'status': 'ok', 'stdout': 'a'}"));
    g_assert_true(add_run(target, "{'variant': 0, 'round': 1, 'status': 'ok', 'stdout': 'b',"
                                  " 'metrics': {'t': 2}, 'timer': {'t': 3}}"));
    g_assert_true(
        add_run(target, "{'variant': 0, 'round': 0, 'status': 'failed', 'amends': true}"));
    g_assert_false(add_run(target, "{'variant': 1, 'round': 2, 'status': 'ok'}"));
    g_assert_false(add_run(target, "{'variant': 0, 'round': 2, 'status': 'fine'}"));
    g_assert_false(add_run(target, "{'variant': 0, 'round': '2', 'status': 'ok'}"));

    g_assert_cmpint(json_length(variant->factors), ==, 1);
    g_assert_cmpstr(json_text(variant->factors, "n"), ==, "1");
    g_assert_cmpuint(variant->rows->len, ==, 2);
    g_assert_cmpint(variant_row(variant, 0)->status, ==, ROW_FAILED);
    g_assert_true(isnan(columns_get(&variant->metrics, "t", 0)));
    g_assert_cmpfloat(columns_get(&variant->metrics, "t", 1), ==, 2);
    g_assert_cmpfloat(columns_get(&variant->metrics, "timer.t", 1), ==, 3);
    g_assert_cmpstr(variant->description->output, ==, OUTPUT_VARIES);
}

static void test_only_equal_identities_are_pooled(void)
{
    for (int alike = 0; alike <= 1; alike++) {
        g_autoptr(Table) table = table_new();
        add_recording(table, "{'variants': [{'identity': 'a'}]}");
        add_recording(table, alike ? "{'variants': [{'identity': 'a'}]}"
                                   : "{'variants': [{'identity': 'b'}]}");
        table_settle(table);
        g_assert_cmpuint(table->variants->len, ==, alike ? 1 : 2);
        g_assert_cmpint(table->by_recording, ==, !alike);
    }
}

static void test_a_group_keeps_what_its_variants_share(void)
{
    g_autoptr(Table) table = table_new();
    g_autoptr(GPtrArray) none = g_ptr_array_new();

    add_recording(table, "{'variants': [{'factors': {'n': '1'}, 'command': 'c', 'point': 'p'},"
                         " {'factors': {'n': '2'}, 'command': 'c', 'doubts': {'t': 'why'}}]}");
    table_group(table, none);

    const VariantDescription *group = table_variant(table, 0)->description;
    g_assert_cmpuint(table->variants->len, ==, 1);
    g_assert_true(group->pooled);
    g_assert_cmpstr(group->command, ==, "c");
    g_assert_null(group->point);
    g_assert_cmpstr(json_text(group->doubts, "t"), ==, "why");
}

/* From a few columns to many, since they are then found in another way. */
static void test_columns_are_found_by_name(void)
{
    Columns columns = columns_new();

    for (int count = 1; count <= 40; count++) {
        g_autofree char *name = g_strdup_printf("m%d", count),
                        *old = g_strconcat("old", name, NULL);
        columns_set(&columns, old, 1, count);
        g_assert_true(columns_rename(&columns, count - 1, name));
        g_assert_false(columns_rename(&columns, count - 1, "m1"));
        g_assert_null(columns_find(&columns, old));
        g_assert_cmpfloat(columns_get(&columns, name, 1), ==, count);
        g_assert_cmpfloat(columns_get(&columns, "m1", 1), ==, 1);
    }
    g_assert_cmpuint(columns.gaps, ==, 40);
    columns_keep_rows(&columns, (bool[]){false, true});
    g_assert_cmpfloat(columns_get(&columns, "m7", 0), ==, 7);
    columns_clear(&columns);
}

UNIT_SUITE()
{
    g_test_add_func("/table/round-trip", test_what_is_read_is_written_again);
    g_test_add_func("/table/runs", test_runs_become_rows);
    g_test_add_func("/table/identity", test_only_equal_identities_are_pooled);
    g_test_add_func("/table/group", test_a_group_keeps_what_its_variants_share);
    g_test_add_func("/table/columns", test_columns_are_found_by_name);
}
