#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/fields.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/text.h"
#include "suites.h"

typedef struct {
    char *name;
    double low, high;
} Range;

typedef enum { COLOUR_NONE, COLOUR_RED } Colour;

typedef struct {
    char *name;
    const char *label;
    int count;
    bool done;
    Maybe better;
    Colour colour;
    GStrv tags;
    GArray *values;
    Range *best;
    GPtrArray *ranges, *named, *notes;
    cJSON *levels, *extra;
} Sample;

static const StructType range_type = STRUCT_TYPE(Range, {FIELD(Range, name)}, {FIELD(Range, low)},
                                                 {FIELD(Range, high), .omit = true});
DECLARE_STRUCT(Sample, sample)
const StructType sample_type = STRUCT_TYPE(
    Sample, {FIELD(Sample, name), .null = true}, {FIELD_BORROWED(Sample, label)},
    {FIELD(Sample, count), .key = "n", .initial = -1, .omit = true}, {FIELD(Sample, done)},
    {FIELD(Sample, better)}, {FIELD_ENUM(Sample, colour, WORDS("", "red"))}, {FIELD(Sample, tags)},
    {FIELD(Sample, values)}, {FIELD_STRUCT(Sample, best, range_type)},
    {FIELD_LIST(Sample, ranges, range_type)}, {FIELD_MAP(Sample, named, range_type)},
    {FIELD(Sample, notes)}, {FIELD(Sample, levels)}, {FIELD_EXTRA(Sample, extra)});

static const char whole[] =
    "{\"name\":\"a\",\"label\":\"b\",\"n\":0,\"done\":true,\"better\":false,\"colour\":\"red\","
    "\"tags\":[\"x\"],\"values\":[1.5,null],\"best\":{\"low\":1,\"high\":2},"
    "\"ranges\":[{\"low\":null},{\"name\":\"r\",\"low\":3}],\"named\":{\"k\":{\"low\":4}},"
    "\"notes\":[],\"levels\":{\"f\":\"1\"},\"later\":[1]}";

static cJSON *parse(const char *text)
{
    return json_parse(text, strlen(text), "test", NULL);
}

static void assert_writes(const Sample *sample, const char *expected)
{
    g_autoptr(cJSON) json = sample_json(sample);
    g_autofree char *text = json_print(json, JSON_COMPACT);

    g_assert_cmpstr(text, ==, expected);
}

static void test_a_copy_writes_what_was_read(void)
{
    g_autoptr(cJSON) json = parse(whole);
    Sample *sample = sample_read(json);
    g_autoptr(Sample) copy = struct_copy(&sample_type, sample);

    sample_free(sample);
    g_assert_cmpint(copy->better, ==, MAYBE_NO);
    g_assert_cmpfloat(((Range *)list_find(copy->named, "k"))->low, ==, 4);
    assert_writes(copy, whole);
}

static void test_what_is_not_set_is_null_or_left_out(void)
{
    g_autoptr(Sample) sample = sample_new();

    assert_writes(sample, "{\"name\":null,\"done\":false,\"better\":null}");
}

static void test_a_value_of_the_wrong_type_is_kept_but_not_used(void)
{
    g_autoptr(cJSON) json =
        parse("{\"n\":1e+300,\"colour\":\"blue\",\"ranges\":{},\"done\":\"yes\"}");
    g_autoptr(Sample) sample = sample_read(json);

    g_assert_cmpint(sample->count, ==, -1);
    g_assert_null(sample->ranges);
    assert_writes(sample, "{\"name\":null,\"done\":true,\"better\":null,\"n\":1e+300,"
                          "\"colour\":\"blue\",\"ranges\":{}}");
}

static void test_a_fraction_is_no_integer(void)
{
    g_autoptr(cJSON) json = parse("{\"n\":1.5}");
    g_autoptr(Sample) sample = sample_read(json);

    g_assert_cmpint(sample->count, ==, -1);
}

static void test_printing_piecemeal_gives_the_same_text(void)
{
    g_autoptr(cJSON) json = parse(whole);
    g_autoptr(Sample) sample = sample_read(json);
    g_autofree char *indented = json_print(json, JSON_INDENT), *printed = NULL;
    size_t length;
    FILE *out = open_memstream(&printed, &length);

    struct_print(out, NULL, &sample_type, sample, NULL);
    fclose(out);
    g_assert_cmpstr(g_strchomp(printed), ==, indented);
}

UNIT_SUITE()
{
    g_test_add_func("/fields/copy", test_a_copy_writes_what_was_read);
    g_test_add_func("/fields/unset", test_what_is_not_set_is_null_or_left_out);
    g_test_add_func("/fields/wrong-type", test_a_value_of_the_wrong_type_is_kept_but_not_used);
    g_test_add_func("/fields/fraction", test_a_fraction_is_no_integer);
    g_test_add_func("/fields/print", test_printing_piecemeal_gives_the_same_text);
}
