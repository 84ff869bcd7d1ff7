#include "import/harness/catch2_cases.h"

#include "base/text.h"

Catch2Test catch2_test_of(Suite *suite)
{
    return (Catch2Test){suite, g_string_new(NULL), g_ptr_array_new()};
}

void catch2_test_clear(Catch2Test *test)
{
    g_string_free(test->path, true);
    g_ptr_array_unref(test->measured);
}

void catch2_test_start(Catch2Test *test, const char *path)
{
    g_string_assign(test->path, path);
    g_ptr_array_set_size(test->measured, 0);
}

void catch2_open_benchmark(Catch2Test *test, const char *name)
{
    bool within = test->path->len && !text_equal(test->path->str, name);
    g_autofree char *whole =
        within ? g_strconcat(test->path->str, "/", name, NULL) : g_strdup(name);
    g_autoptr(cJSON) parameters = cJSON_CreateObject();

    json_set_text(parameters, "test_case", within ? test->path->str : NULL);
    case_open_once(test->suite, name, parameters, whole);
    if (test->suite->variant)
        g_ptr_array_add(test->measured, test->suite->variant);
}

void catch2_test_failed(Catch2Test *test, const char *reason)
{
    if (!test->measured->len && test->path->len) {
        case_open(test->suite, test->path->str, NULL, test->path->str);
        case_add_failure(test->suite, reason);
    }
    LIST_EACH (TableVariant, variant, test->measured) {
        test->suite->variant = variant;
        case_reject(test->suite, reason);
    }
    catch2_test_start(test, "");
}
