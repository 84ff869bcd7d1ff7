#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/json_skim.h"
#include "base/random.h"
#include "suites.h"

static void assert_reads_back(double value)
{
    g_autoptr(GString) text = g_string_new(NULL);

    json_print_number(text, value);
    g_assert_cmpfloat(strtod(text->str, NULL), ==, value);
}

static void numbers_read_back_equal(void)
{
    uint64_t state = 1;

    for (int i = 0; i < 50000; i++) {
        uint64_t bits = random_next(&state);
        double any;
        memcpy(&any, &bits, sizeof any);
        if (isfinite(any))
            assert_reads_back(any);
        assert_reads_back((double)(bits >> 11) * 0x1p-53 * 3.3);
        assert_reads_back((double)(bits >> bits % 50) / 1e9);
    }
}

static void keys_are_case_sensitive_and_unique(void)
{
    g_autoptr(cJSON) object = cJSON_CreateObject();

    json_set_text(object, "path", "a");
    json_set_text(object, "PATH", "b");
    json_set_text(object, "path", "c");
    json_remove(object, "PATH");

    g_autofree char *text = json_print(object, JSON_COMPACT);
    g_assert_cmpstr(text, ==, "{\"path\":\"c\"}");
}

static void equality_is_exact_and_ignores_order(void)
{
    const char *texts[] = {"{\"a\":0.3,\"b\":1}", "{\"b\":1,\"a\":0.3}",
                           "{\"a\":0.30000000000000004,\"b\":1}"};
    g_autoptr(cJSON) first = json_parse(texts[0], strlen(texts[0]), "", NULL);
    g_autoptr(cJSON) same = json_parse(texts[1], strlen(texts[1]), "", NULL);
    g_autoptr(cJSON) other = json_parse(texts[2], strlen(texts[2]), "", NULL);

    g_assert_true(json_equal(first, same));
    g_assert_false(json_equal(first, other));
}

/* Damaged text is refused with its place, or read as something that prints and reads back equal. */
static void damaged_text_never_crashes(void)
{
    static const char seed[] = "{\"a\":[1,-2.5e3,true,null,12345678901234567890],"
                               "\"b\\u0000\":\"\\ud83d\\ude00\\udcff é\",\"c\":{\"d\":[[]]}}";
    static const char spice[] = "{}[]\",:\\u0-e.\n\xff\xc3";
    uint64_t state = 2;
    int accepted = 0;

    for (int i = 0; i < 20000; i++) {
        size_t length = i % 4 ? sizeof seed - 1 : random_below(&state, sizeof seed);
        g_autofree char *text = g_memdup2(seed, MAX(length, 1));
        g_autoptr(GError) error = NULL;
        if (length)
            text[random_below(&state, (uint32_t)length)] =
                spice[random_below(&state, sizeof spice - 1)];

        g_autoptr(cJSON) parsed = json_parse(text, length, "f", &error);
        if (!parsed) {
            g_assert_true(g_str_has_prefix(error->message, "f:"));
            continue;
        }

        g_autofree char *printed = json_print(parsed, JSON_INDENT);
        g_autoptr(cJSON) again = json_parse(printed, strlen(printed), "f", NULL);
        g_assert_true(g_utf8_validate(printed, -1, NULL));
        g_assert_true(json_equal(parsed, again));
        accepted++;
    }
    g_assert_cmpint(accepted, >, 1000);
}

/* Whatever the quick reader accepts, the full one accepts too, with the same member. */
static void skimming_agrees_with_parsing(void)
{
    static const char seed[] = "{\"a\":[1,-2.5e3,true,false,null,{\"tags\":1}], \"b\":\"\\\"é\",\n"
                               "\"t\\u0061gs\":[\"x\",\"y\\n\"],\"c\":{\"d\":[[],{}]}}\n";
    static const char spice[] = "{}[]\",:\\u0-e.\n\xff\xc3 ";
    static const char *const keys[] = {"tags", "c", NULL};
    uint64_t state = 3;
    int accepted = 0;

    for (int i = 0; i < 20000; i++) {
        g_autofree char *text = g_strdup(seed);
        for (int change = 0; change < i % 3; change++)
            text[random_below(&state, sizeof seed - 1)] = spice[random_below(&state, sizeof spice)];

        g_autoptr(cJSON) part = json_skim(text, sizeof seed - 1, keys, "f");
        g_autoptr(cJSON) whole = part ? json_parse(text, sizeof seed - 1, "f", NULL) : NULL;
        g_assert_true(part ? whole != NULL : i % 3 != 0);
        g_assert_null(json_get(part, "a"));
        for (const char *const *key = keys; *key; key++)
            g_assert_true(json_equal(json_get(part, *key), json_get(whole, *key)));
        accepted += part && i % 3;
    }
    g_assert_cmpint(accepted, >, 500);
}

UNIT_SUITE()
{
    g_test_add_func("/json/numbers", numbers_read_back_equal);
    g_test_add_func("/json/keys", keys_are_case_sensitive_and_unique);
    g_test_add_func("/json/equality", equality_is_exact_and_ignores_order);
    g_test_add_func("/json/skim", skimming_agrees_with_parsing);
    g_test_add_func("/json/damage", damaged_text_never_crashes);
}
