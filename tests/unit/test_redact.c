#include <string.h>

#include "base/json_parse.h"
#include "base/json_print.h"
#include "redact/conceal.h"
#include "redact/filter_struct.h"
#include "redact/identity.h"
#include "suites.h"

static RecordingHeader *header_of(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    g_autoptr(cJSON) json = json_parse(quoted, strlen(quoted), "test", NULL);

    return header_read(json);
}

static void test_names_leave_the_members_that_no_row_took(void)
{
    g_autoptr(IdentityFilter) identity = identity_filter_new(false);
    TextFilter *const filters[] = {identity_filter_base(identity), NULL};
    g_autoptr(RecordingHeader) header =
        header_of("{'later': '/home/ottoline/a', 'notes': [{'later': '/home/ottoline/b'}]}");

    filters_learn_struct(filters, &header_type, header);
    g_assert_true(filters_apply_struct(filters, &header_type, header, NULL));

    g_autoptr(cJSON) json = header_json(header);
    g_autofree char *text = json_print(json, JSON_COMPACT);
    g_assert_null(strstr(text, "ottoline"));
    g_assert_nonnull(strstr(text, "/a\""));
    g_assert_nonnull(strstr(text, "/b\""));
}

static void test_each_level_of_a_secret_factor_is_concealed(void)
{
    g_autoptr(Concealer) concealer = concealer_new(false);
    g_autoptr(Table) table = table_new();

    table_take_recording(
        table, NULL,
        header_of("{'variants': [{'factors': {'pw': 'first9pass', 'n': 'kept9value'}},"
                  " {'factors': {'pw': 'other9pass', 'n': 'kept9value'}}]}"));
    g_assert_true(conceal_table(concealer, table));
    LIST_EACH (const TableVariant, variant, table->variants) {
        g_assert_null(strstr(json_text(variant->factors, "pw"), "9pass"));
        g_assert_cmpstr(json_text(variant->factors, "n"), ==, "kept9value");
    }
}

UNIT_SUITE()
{
    g_test_add_func("/redact/extra", test_names_leave_the_members_that_no_row_took);
    g_test_add_func("/redact/levels", test_each_level_of_a_secret_factor_is_concealed);
}
