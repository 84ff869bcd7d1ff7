#include "import/harness/catch2_xml.h"

#include <string.h>

#include "base/text.h"
#include "import/harness/catch2_cases.h"

#define MARKER "<BenchmarkResults "

typedef struct {
    Catch2Test *test;
    GArray *path_lengths; /* before each section that is open */
    int depth;
    bool awaits_mean, closed;
} Report;

static const char *attribute(const char **names, const char **values, const char *name)
{
    for (; *names; names++, values++) {
        if (text_equal(*names, name))
            return *values;
    }
    return "";
}

static void start_element(GMarkupParseContext *context, const char *element, const char **names,
                          const char **values, void *data, GError **err)
{
    Report *report = data;
    Catch2Test *test = report->test;
    const char *name = attribute(names, values, "name");

    (void)context, (void)err;
    report->depth++;
    if (text_equal(element, "TestCase")) {
        catch2_test_start(test, name);
    } else if (text_equal(element, "Section")) {
        g_array_append_val(report->path_lengths, test->path->len);
        g_string_append_printf(test->path, "/%s", name);
    } else if (text_equal(element, "BenchmarkResults")) {
        catch2_open_benchmark(test, name);
        report->awaits_mean = true;
    } else if (text_equal(element, "mean") && report->awaits_mean) {
        case_add_seconds(test->suite, word_number(attribute(names, values, "value")) * NANOSECOND);
        report->awaits_mean = false;
    } else if (text_equal(element, "failed") && report->awaits_mean) {
        case_add_failure(test->suite, attribute(names, values, "message"));
        report->awaits_mean = false;
    } else if (text_equal(element, "OverallResult")) {
        if (text_equal(attribute(names, values, "success"), "false"))
            catch2_test_failed(test, "its test case failed");
        else if (word_number(attribute(names, values, "skips")) > 0 && !test->measured->len)
            catch2_test_failed(test, "skipped");
    }
}

static void end_element(GMarkupParseContext *context, const char *element, void *data, GError **err)
{
    Report *report = data;
    GArray *lengths = report->path_lengths;

    (void)context, (void)err;
    report->closed = !--report->depth;
    if (text_equal(element, "Section")) {
        g_string_truncate(report->test->path, g_array_index(lengths, gsize, lengths->len - 1));
        g_array_set_size(lengths, lengths->len - 1);
    } else if (text_equal(element, "BenchmarkResults") && report->awaits_mean) {
        case_add_failure(report->test->suite, "it gave no mean");
        report->awaits_mean = false;
    }
}

/* Version 2 calls the root Catch. */
static const char *next_root(const char *text)
{
    while ((text = strstr(text, "<Catch")) && !text_after(text, "<Catch2TestRun") &&
           !text_after(text, "<Catch "))
        text++;
    return text;
}

/* Fed a tag at a time, so that it stops where the root closes. Returns that place. */
static const char *read_report(Suite *suite, const char *text)
{
    static const GMarkupParser parser = {.start_element = start_element,
                                         .end_element = end_element};
    g_auto(Catch2Test) test = catch2_test_of(suite);
    g_autoptr(GArray) lengths = g_array_new(false, false, sizeof(gsize));
    Report report = {.test = &test, .path_lengths = lengths};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &report, NULL);
    g_autoptr(GError) syntax = NULL;

    while (*text && !report.closed && !suite->error) {
        const char *end = text + strcspn(text, ">");
        end += *end == '>';
        for (const char *p = text; p < end; p++)
            suite->line += *p == '\n';
        if (!g_markup_parse_context_parse(context, text, end - text, &syntax))
            suite_fail(suite, "it is not well-formed XML: %s", syntax->message);
        text = end;
    }
    suite->variant = NULL;
    if (!report.closed)
        suite_fail(suite, "the XML ends before its root is closed; it may have been cut short");
    return text;
}

bool catch2_xml_recognise(const ImportInput *input)
{
    const char *root = input->json ? NULL : next_root(input->text);
    return root && strstr(root, MARKER);
}

bool catch2_xml_read(Importer *importer, const ImportInput *input, GError **err)
{
    g_auto(Suite) suite = suite_of(importer);
    const char *text = input->text;

    suite.line = 1;
    for (const char *root; !suite.error && (root = next_root(text));) {
        for (; text < root; text++)
            suite.line += *text == '\n';
        suite_next_process(&suite);
        text = read_report(&suite, root);
    }
    return suite_finish(&suite, err);
}

char *catch2_xml_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS(MARKER));
}
