#include "import/harness/llama_bench.h"

#include <math.h>
#include <string.h>

#include "base/json_print.h"
#include "base/text.h"
#include "base/words.h"
#include "import/harness/documents.h"
#include "import/harness/records.h"

#define MARKER "\"avg_ts\""
#define COLUMNS WORDS("model_type", "n_prompt", "n_gen", "avg_ts")
#define MOST_FIELDS 200
#define SIZES WORDS("n_prompt", "n_gen", "n_depth")
/*
 * Cases are matched by their levels, so these count even where all tests have the same. Other
 * fields come and go between releases, or describe the build that is being compared.
 */
#define FACTORS                                                                                    \
    WORDS("n_threads", "n_gpu_layers", "n_batch", "n_ubatch", "type_k", "type_v", "flash_attn",    \
          "split_mode", "no_kv_offload", "threads", "ngl", "fa", "sm", "nkvo")
/* Results, and what only follows from the model or the build. */
#define NO_SETTINGS                                                                                \
    WORDS("model_type", "n_prompt", "n_gen", "n_depth", "test_time", "avg_ns", "stddev_ns",        \
          "avg_ts", "stddev_ts", "samples_ns", "samples_ts", "model_size", "model_n_params",       \
          "build_number", "size", "params", "test")

static bool is_test(const cJSON *test)
{
    return json_get(test, "avg_ts") && json_get(test, "n_prompt") && json_get(test, "n_gen");
}

static bool is_document(const cJSON *document)
{
    return is_test(cJSON_IsArray(document) ? json_first(document) : document);
}

static const DocumentKind documents = {MARKER, is_document, NULL};

static void gather_csv(Suite *suite, const ImportInput *input, cJSON *tests)
{
    g_auto(Records) records = records_of(input, COLUMNS);

    while (records_next(&records, suite)) {
        cJSON *test = json_push_object(tests);
        for (guint i = 0; i < MIN(records.file.names->len, MOST_FIELDS); i++)
            json_set_text(test, records.file.names->pdata[i], delimited_cell(&records.file, i));
        for (const char *const *key = WORDS("n_prompt", "n_gen", "n_depth", "avg_ts"); *key; key++)
            json_set_number(test, *key, records_number(&records, *key));
    }
}

static bool is_heading(const Lines *lines)
{
    return text_equal(lines_word(lines, 0), "|") && text_equal(lines_word(lines, 1), "model") &&
           text_equal(lines_word(lines, -4), "test") && text_equal(lines_word(lines, -2), "t/s");
}

/* As in pp512, tg 128 and pp512+tg128 @ d4096. */
static double size_in(const char *test, const char *label)
{
    const char *at = strstr(test, label);
    return at ? g_ascii_strtod(at + strlen(label), NULL) : 0;
}

static void add_markdown_row(Suite *suite, char **names, char **cells, cJSON *tests)
{
    cJSON *test = json_push_object(tests);
    guint count = g_strv_length(names);

    if (g_strv_length(cells) != count) {
        suite_fail(suite, "it has %u cells, but the header has %u", g_strv_length(cells) - 1,
                   count - 1);
        return;
    }
    for (guint i = 2; i + 2 < count; i++)
        json_set_text(test, g_strstrip(names[i]), g_strstrip(cells[i]));

    const char *kind = json_text_or(test, "test", "");
    char *rate = g_strstrip(cells[count - 2]);
    rate[strcspn(rate, " ")] = '\0';
    json_set_text(test, "model_type", g_strstrip(cells[1]));
    json_set_number(test, "n_prompt", size_in(kind, "pp"));
    json_set_number(test, "n_gen", size_in(kind, "tg"));
    json_set_number(test, "n_depth", size_in(kind, "@ d"));
    json_set_number(test, "avg_ts", word_number(rate));
    if (isnan(word_number(rate)))
        suite_fail(suite, "its t/s is not a number");
}

static void gather_markdown(Suite *suite, const ImportInput *input, cJSON *tests)
{
    g_auto(Lines) lines = lines_of(input);
    g_auto(GStrv) names = NULL;

    while (suite_next_line(suite, &lines)) {
        const char *text = lines.text->str;
        if (*text != '|' || !text[strspn(text, "|-: ")])
            continue;

        g_auto(GStrv) cells = g_strsplit(text, "|", MOST_FIELDS);
        if (is_heading(&lines) && g_strv_length(cells) > 2) {
            g_strfreev(names);
            names = g_steal_pointer(&cells);
        } else if (names) {
            add_markdown_row(suite, names, cells, tests);
        }
    }
}

/* The settings that differ between tests of one model. */
static cJSON *swept_settings(Suite *suite, const cJSON *tests)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    cJSON *swept = cJSON_CreateArray();

    JSON_EACH (test, tests) {
        char *model = (char *)json_text_or(test, "model_type", "");
        if (!cJSON_IsObject(test) || json_length(test) + json_length(swept) > 2 * MOST_FIELDS) {
            suite_fail(suite, "a test is no object, or has too many fields");
            break;
        }
        if (!g_hash_table_contains(firsts, model))
            g_hash_table_insert(firsts, model, test);

        const cJSON *first = g_hash_table_lookup(firsts, model);
        for (int side = 0; side < 2; side++) {
            JSON_EACH (setting, side ? first : test) {
                if (!g_strv_contains(NO_SETTINGS, setting->string) &&
                    !json_equal(setting, json_get(side ? test : first, setting->string)))
                    json_push_unique(swept, setting->string);
            }
        }
    }
    return swept;
}

static double size_of(const cJSON *test, const char *key)
{
    return isnan(json_number(test, key)) ? 0 : json_number(test, key);
}

/* JSON has true where CSV has 1. */
static char *level_of(const cJSON *setting)
{
    return cJSON_IsBool(setting) ? g_strdup(cJSON_IsTrue(setting) ? "1" : "0")
                                 : json_scalar_text(setting);
}

static void open_case(Suite *suite, const cJSON *test, const cJSON *swept)
{
    const char *model = json_text_or(test, "model_type", "");
    double prompt = size_of(test, "n_prompt"), generated = size_of(test, "n_gen");
    g_autoptr(cJSON) parameters = cJSON_CreateObject();
    g_autoptr(GString) name = g_string_new(model);

    for (const char *const *key = SIZES; *key; key++)
        json_set_number(parameters, *key, size_of(test, *key));
    if (prompt)
        g_string_append_printf(name, "/pp%.0f", prompt);
    if (generated)
        g_string_append_printf(name, "%ctg%.0f", prompt ? '+' : '/', generated);
    if (size_of(test, "n_depth"))
        g_string_append_printf(name, " @ d%.0f", size_of(test, "n_depth"));
    JSON_EACH (key, swept) {
        g_autofree char *level = level_of(json_get(test, key->valuestring));
        json_set_text(parameters, key->valuestring, level);
        if (level)
            g_string_append_printf(name, "/%s=%s", key->valuestring, level);
    }
    WORDS_EACH (key, FACTORS) {
        g_autofree char *level = level_of(json_get(test, key));
        json_set_text(parameters, key, level);
    }
    case_open(suite, model, parameters, name->str);
    JSON_EACH (setting, test) {
        g_autofree char *level = level_of(setting);
        g_autoptr(cJSON) value = level ? cJSON_CreateString(level) : NULL;
        if (!g_strv_contains(NO_SETTINGS, setting->string) &&
            !json_has_text(swept, setting->string))
            case_note_setting(suite, setting->string, value);
    }
}

/* A sample times the whole test; samples_ts has the same rates, but rounded. */
static void read_test(Suite *suite, const cJSON *test, const cJSON *swept)
{
    double tokens = size_of(test, "n_prompt") + size_of(test, "n_gen");

    suite_next_process(suite);
    open_case(suite, test, swept);
    JSON_EACH (sample, json_get(test, "samples_ns"))
        case_add(suite, "throughput", figure_rate(tokens / (json_value(sample) * NANOSECOND)));
    if (!json_first(json_get(test, "samples_ns")))
        case_add(suite, "throughput", figure_rate(json_number(test, "avg_ts")));
}

bool llama_bench_recognise(const ImportInput *input)
{
    return documents_recognise(&documents, input) || records_recognise(input, COLUMNS) ||
           lines_any(input, " t/s |", is_heading);
}

bool llama_bench_read(Importer *importer, const ImportInput *input, GError **err)
{
    g_auto(Suite) suite = suite_of(importer);
    bool is_json = documents_recognise(&documents, input);
    g_autoptr(cJSON) tests =
        is_json ? documents_gather(&documents, input, err) : cJSON_CreateArray();

    if (!tests)
        return false;
    if (!is_json)
        (records_recognise(input, COLUMNS) ? gather_csv : gather_markdown)(&suite, input, tests);
    suite.line = 0;

    g_autoptr(cJSON) swept = swept_settings(&suite, tests);
    for (const cJSON *test = json_first(tests); test && !suite.error; test = test->next)
        read_test(&suite, test, swept);
    return suite_finish(&suite, err);
}

char *llama_bench_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS("avg_ts", " t/s |"));
}
