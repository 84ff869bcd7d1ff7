#include "import/harness/pyperf.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/harness/documents.h"

#define MARKER "\"perf_version\""
#define PRINTED "Mean +- std dev: "
/* Mean +- std dev: VALUE UNIT +- VALUE UNIT */
#define PRINTED_WORDS 9

static bool is_saved(const cJSON *document)
{
    return cJSON_IsArray(json_get(json_first(json_get(document, "benchmarks")), "runs"));
}

/* What all benchmarks share is at the top, even a name. */
static const cJSON *metadata(const cJSON *document, const cJSON *benchmark, const char *key)
{
    const cJSON *own = json_at(benchmark, "metadata", key, NULL);
    return own ? own : json_at(document, "metadata", key, NULL);
}

static void add_value(Suite *suite, double value, const char *unit)
{
    Figure figure = text_equal(unit, "integer") ? figure_count(value) : figure_in(value, unit);
    case_add(suite, figure_metric(figure, "value"), figure);
}

static void read_saved(Suite *suite, const cJSON *document)
{
    const char *host = json_text(json_get(document, "metadata"), "hostname"),
               *cpu = json_text(json_get(document, "metadata"), "cpu_model_name");

    JSON_EACH (benchmark, json_get(document, "benchmarks")) {
        const char *name = cJSON_GetStringValue(metadata(document, benchmark, "name")),
                   *unit = cJSON_GetStringValue(metadata(document, benchmark, "unit"));
        size_t before = suite->importer->rows;
        case_open(suite, name, NULL, name);
        case_note_machine(suite, host, cpu, json_value(metadata(document, benchmark, "cpu_count")));
        JSON_EACH (run, json_get(benchmark, "runs")) {
            suite_next_process(suite);
            JSON_EACH (value, json_get(run, json_get(run, "values") ? "values" : "samples"))
                add_value(suite, json_value(value), unit ? unit : "second");
        }
        if (suite->importer->rows == before)
            case_add_failure(suite, "it was only calibrated");
    }
}

static const DocumentKind saved = {MARKER, is_saved, read_saved};

static bool is_printed(const Lines *lines)
{
    return text_equal(lines_word(lines, -PRINTED_WORDS), "Mean") &&
           text_equal(lines_word(lines, -6), "dev:") && text_equal(lines_word(lines, -3), "+-") &&
           !isnan(word_number(lines_word(lines, -5)));
}

/* pyperformance prints each result as it comes, and again under ### NAME ### without the name. */
static void read_printed(Suite *suite, const ImportInput *input)
{
    g_auto(Lines) lines = lines_of(input);
    g_autofree char *title = g_strdup("benchmark");
    bool named = false;

    while (suite_next_line(suite, &lines)) {
        if (text_equal(lines_word(&lines, 0), "###") && text_equal(lines_word(&lines, -1), "###")) {
            g_free(title);
            title = lines_between(&lines, 1, lines_count(&lines) - 1);
        }
        if (!is_printed(&lines))
            continue;

        g_autofree char *name = lines_between(&lines, 0, lines_count(&lines) - PRINTED_WORDS);
        const char *unit = lines_word(&lines, -4);
        if (g_str_has_suffix(name, ":"))
            name[strlen(name) - 1] = '\0';
        if (named && !*name)
            continue;
        named = *name;
        suite_next_process(suite);
        case_open(suite, named ? name : title, NULL, NULL);
        /* Its kB and MB are powers of two. */
        add_value(suite, word_number(lines_word(&lines, -5)),
                  text_equal(unit, "kB")   ? "KiB"
                  : text_equal(unit, "MB") ? "MiB"
                                           : unit);
    }
}

bool pyperf_recognise(const ImportInput *input)
{
    return documents_recognise(&saved, input) || lines_any(input, PRINTED, is_printed);
}

bool pyperf_read(Importer *importer, const ImportInput *input, GError **err)
{
    if (documents_recognise(&saved, input))
        return documents_read(&saved, importer, input, err);

    g_auto(Suite) suite = suite_of(importer);
    read_printed(&suite, input);
    return suite_finish(&suite, err);
}

char *pyperf_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS(MARKER, PRINTED));
}
