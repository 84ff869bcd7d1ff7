#include <string.h>

#include "base/json_print.h"
#include "base/text.h"
#include "import/cell.h"
#include "import/formats.h"
#include "import/live.h"
#include "suites.h"

static Importer *read_text(const char *text, const ImportOptions *options, const char *format)
{
    Importer *importer = importer_new(header_new(), options);
    g_autoptr(GError) error = NULL;

    importer->label = "log";

    const Format *found = formats_read(importer, text, strlen(text), &error);
    g_assert_cmpstr(found ? found->name : NULL, ==, format);
    g_assert_true(!found == !!error);
    return importer;
}

static void test_each_format_is_known_by_its_content(void)
{
    static const char *const cases[][2] = {
        {"{\"results\": [{\"command\": \"a\", \"times\": [2]}]}", "hyperfine"},
        {"{\"context\": {}, \"benchmarks\": [{\"name\": \"a\", \"real_time\": 2e9}]}",
         "Google Benchmark"},
        {"[a title]\n\nexecution_time\n2\n", "CSV"},
        {"{\"rows\": []}", NULL},
        {"{\"results\": [\ntime\n2\n", NULL},
    };
    const ImportOptions none = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Importer) importer = read_text(cases[i][0], &none, cases[i][1]);
        g_assert_cmpuint(importer->rows, ==, cases[i][1] != NULL);
        if (cases[i][1])
            g_assert_cmpfloat_with_epsilon(
                columns_get(&table_variant(importer->table, 0)->metrics, "execution_time", 0), 2,
                1e-12);
    }
}

static void test_options_choose_factors_and_rows(void)
{
    const ImportOptions options = {.by = (char *[]){"Side", NULL},
                                   .skip = (char *[]){"mean", NULL}};
    g_autoptr(Importer) importer =
        read_text("side;time\na;1,5\nb;4\na;2,5\nMean;2,67\n", &options, "CSV");
    const TableVariant *first = table_variant(importer->table, 0);

    g_assert_cmpuint(importer->table->variants->len, ==, 2);
    g_assert_cmpstr(first->name, ==, "side=a");
    g_assert_cmpfloat(columns_get(&first->metrics, "time", 0), ==, 1.5);
    g_assert_cmpfloat(columns_get(&first->metrics, "time", 1), ==, 2.5);
}

static void test_files_stay_apart_without_factors_of_their_own(void)
{
    const ImportOptions options = {0};
    g_autoptr(Importer) importer = importer_new(header_new(), &options);
    g_autoptr(cJSON) of_file = cJSON_CreateObject();

    importer->file_factors = of_file;
    for (const char *const *file = WORDS("a", "b", "a"); *file; file++) {
        importer->label = *file;
        json_set_text(of_file, "file", *file);
        g_assert_cmpstr(json_text(importer_variant(importer, NULL, NULL, NULL)->factors, "file"),
                        ==, *file);
    }
    g_assert_cmpuint(importer->table->variants->len, ==, 2);
}

static Run *run_of(const char *rows, GError **err)
{
    g_autofree char *output =
        g_strdup_printf("starting\n{\"context\": {}, \"benchmarks\": [%s]}\ndone\n", rows);
    g_autoptr(Importer) importer = NULL;
    Run *run = run_new();

    if (live_read_output(&importer, output, strlen(output), err))
        run->cases = live_cases(importer, err);
    return run;
}

static void test_a_runs_output_gives_the_mean_of_each_case(void)
{
    g_autoptr(Run) run = run_of(
        "{\"name\": \"a\", \"real_time\": 1, \"time_unit\": \"s\", \"items\": 10},"
        "{\"name\": \"a\", \"real_time\": 3, \"time_unit\": \"s\", \"items\": 20, \"threads\": 1},"
        "{\"run_name\": \"a\", \"run_type\": \"aggregate\", \"real_time\": 9},"
        "{\"name\": \"a/repeats:2\", \"real_time\": 500, \"time_unit\": \"ms\"},"
        "{\"name\": \"b\", \"skipped\": true}, {\"name\": \"c\", \"error_occurred\": true}",
        NULL);
    const RunCase *a = list_find(run->cases, "a"), *twice = list_find(run->cases, "a/repeats:2"),
                  *b = list_find(run->cases, "b"), *c = list_find(run->cases, "c");
    g_autofree char *printed = json_print(a->metrics, JSON_COMPACT);

    g_assert_cmpstr(printed, ==,
                    "{\"execution_time\":2,\"real_time\":2,\"items\":15,"
                    "\"execution_time:p50\":2,\"execution_time:min\":1}");
    g_assert_cmpfloat(json_number(twice->metrics, "execution_time"), ==, 0.5);
    g_assert_false(json_equal(a->factors, twice->factors));
    g_assert_cmpint(b->status, ==, ROW_UNAVAILABLE);
    g_assert_cmpint(c->status, ==, ROW_FAILED);
}

static void test_a_run_fails_unless_a_case_went_well(void)
{
    for (const char *const *rows =
             WORDS("", "{\"name\": \"a\", \"skipped\": true}", "{\"name\": \"a\"}",
                   "{\"name\": \"b\", \"error_occurred\": true}");
         *rows; rows++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Run) run = run_of(*rows, &error);
        g_assert_null(run->cases);
        g_assert_nonnull(error);
    }
}

static void test_other_output_is_in_no_format(void)
{
    for (const char *const *output = WORDS("time\n1\n", "{\"context\": 1}", "{\"context\": {");
         *output; output++) {
        Importer *importer = NULL;
        g_assert_true(live_read_output(&importer, *output, strlen(*output), NULL));
        g_assert_null(importer);
    }
}

static void test_a_cell_is_read_under_both_marks(void)
{
    CellNumber number;

    g_assert_true(cell_number("1,234", &number));
    g_assert_cmpfloat(number.as[DECIMAL_POINT], ==, 1234);
    g_assert_cmpfloat(number.as[DECIMAL_COMMA], ==, 1.234);
    g_assert_true(cell_number("1h2m3.5s", &number));
    g_assert_cmpfloat(number.as[DECIMAL_POINT], ==, 3600 + 2 * 60 + 3.5);
    g_assert_false(cell_number("7B", &number));
}

static void assert_decodes(const char *bytes, size_t length, const char *encoding,
                           const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_memdup2(bytes, length + 1);
    bool decoded = text_decode(&text, &length, encoding, &error);

    g_assert_cmpstr(decoded ? text : error->message, ==, expected);
    g_assert_true(!decoded || length == strlen(expected));
}

static void test_text_is_decoded_and_never_guessed(void)
{
    assert_decodes("", 0, NULL, "");
    assert_decodes("\xef\xbb\xbfz", 4, NULL, "z");
    assert_decodes("\xff\xfez\0", 4, "UTF-16LE", "z");
    assert_decodes("\xe9", 1, "LATIN1", "é");
    assert_decodes("a\r\nb\r\xe9", 6, NULL, "line 3 is not UTF-8 text");
    assert_decodes("a\0\n\0", 4, NULL, "line 1 is not UTF-8 text");
    assert_decodes("a\n\x81", 3, "WINDOWS-1252", "line 2 is not WINDOWS-1252 text");
    assert_decodes("a\0\n\0b", 5, "UTF-16LE", "line 2 is not UTF-16LE text");
}

UNIT_SUITE()
{
    g_test_add_func("/import/formats", test_each_format_is_known_by_its_content);
    g_test_add_func("/import/options", test_options_choose_factors_and_rows);
    g_test_add_func("/import/no-factors", test_files_stay_apart_without_factors_of_their_own);
    g_test_add_func("/import/output", test_a_runs_output_gives_the_mean_of_each_case);
    g_test_add_func("/import/failed-output", test_a_run_fails_unless_a_case_went_well);
    g_test_add_func("/import/other-output", test_other_output_is_in_no_format);
    g_test_add_func("/import/cell", test_a_cell_is_read_under_both_marks);
    g_test_add_func("/import/decode", test_text_is_decoded_and_never_guessed);
}
