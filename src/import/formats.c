#include "import/formats.h"

#include <math.h>
#include <string.h>

#include "base/json_parse.h"
#include "base/text.h"
#include "import/csv.h"
#include "import/gbench.h"
#include "import/harness/asv.h"
#include "import/harness/catch2_console.h"
#include "import/harness/catch2_xml.h"
#include "import/harness/chrome_trace.h"
#include "import/harness/criterion.h"
#include "import/harness/fio.h"
#include "import/harness/gbench_console.h"
#include "import/harness/go.h"
#include "import/harness/jmh.h"
#include "import/harness/julia.h"
#include "import/harness/libtest.h"
#include "import/harness/llama_bench.h"
#include "import/harness/nvidia_smi.h"
#include "import/harness/perf_stat.h"
#include "import/harness/pyperf.h"
#include "import/harness/pytest.h"
#include "import/harness/wrk.h"
#include "import/hyperfine.h"

/* How far a printed figure may be from the exact one. */
#define ROUNDING 0.02

/* CSV takes any text that does not start like JSON, so it comes last. */
static const Format formats[] = {
    {"hyperfine", hyperfine_recognise, hyperfine_read, hyperfine_find_in_output},
    {"Google Benchmark", gbench_recognise, gbench_read, gbench_find_in_output},
    {"pytest-benchmark", pytest_recognise, pytest_read, pytest_find_in_output},
    {"pyperf", pyperf_recognise, pyperf_read, pyperf_find_in_output},
    {"JMH", jmh_recognise, jmh_read, jmh_find_in_output},
    {"BenchmarkTools", julia_recognise, julia_read, julia_find_in_output},
    {"asv", asv_recognise, asv_read, asv_find_in_output},
    {"llama-bench", llama_bench_recognise, llama_bench_read, llama_bench_find_in_output},
    {"fio", fio_recognise, fio_read, fio_find_in_output},
    {CHROME_TRACE_FORMAT, chrome_trace_recognise, chrome_trace_read, NULL},
    {"Go", go_recognise, go_read, go_find_in_output},
    {"Criterion", criterion_recognise, criterion_read, criterion_find_in_output},
    {"libtest", libtest_recognise, libtest_read, libtest_find_in_output},
    {"Catch2 XML", catch2_xml_recognise, catch2_xml_read, catch2_xml_find_in_output},
    {"Catch2", catch2_console_recognise, catch2_console_read, catch2_console_find_in_output},
    {"Google Benchmark's table", gbench_console_recognise, gbench_console_read,
     gbench_console_find_in_output},
    {"wrk", wrk_recognise, wrk_read, wrk_find_in_output},
    {"perf stat", perf_stat_recognise, perf_stat_read, perf_stat_find_in_output},
    {"nvidia-smi", nvidia_smi_recognise, nvidia_smi_read, nvidia_smi_find_in_output},
    {"CSV", csv_recognise, csv_read, NULL},
    {0},
};

/* A log's title can start with a bracket too. */
bool looks_like_json(const char *text)
{
    const char *blanks = " \t\r\n";

    text += strspn(text, blanks);
    if (text_after(text, "```") && strchr(text, '\n'))
        text += strcspn(text, "\n") + 1;
    if (text_after(text, "//") || text_after(text, "/*"))
        return strchr(text, '{') != NULL;
    return *text == '{' || (*text == '[' && strchr("{[\"]", text[1 + strspn(text + 1, blanks)]));
}

static Importer *scratch_like(const Importer *importer)
{
    Importer *scratch = importer_new(header_new(), importer->options);

    scratch->by_name = importer->by_name;
    scratch->label = importer->label;
    scratch->path = importer->path;
    scratch->file_factors = importer->file_factors;
    return scratch;
}

static bool have_same_figure(const TableVariant *a, const TableVariant *b)
{
    const char *metric =
        a->description->main_metric ? a->description->main_metric : "execution_time";
    double first = importer_mean(a, metric), second = importer_mean(b, metric);

    return (isnan(first) && isnan(second)) || fabs(first - second) <= ROUNDING * fabs(first);
}

bool formats_read_beside(Importer *importer, const Format *format, const ImportInput *input,
                         GError **err)
{
    g_autoptr(Importer) alone = scratch_like(importer);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    const char *shared = NULL;
    bool repeats = true;

    if (!format->read(alone, input, err))
        return false;
    LIST_EACH (TableVariant, variant, importer->table->variants)
        g_hash_table_insert(known, (char *)variant->name, variant);
    LIST_EACH (const TableVariant, variant, alone->table->variants) {
        const TableVariant *earlier = g_hash_table_lookup(known, variant->name);
        shared = earlier ? variant->name : shared;
        repeats = repeats && earlier && have_same_figure(earlier, variant);
    }
    if (!shared)
        return format->read(importer, input, err);
    return repeats || fail(err,
                           "%s is in two sets of results that differ, the second read as %s; keep "
                           "one set, or rename the case",
                           shared, format->name);
}

/* One JSON document is in one format, and those that are only for files take a whole file. */
static const Format *next_in(const Format *format, const ImportInput *input)
{
    while (!input->json && (++format)->name) {
        if (format->find_in_output && format->recognise(input))
            return format;
    }
    return NULL;
}

static bool read_all(Importer *importer, const Format *first, const ImportInput *input,
                     GError **err)
{
    const Format *format = next_in(first, input);
    /* This text's cases, without those of other files. */
    g_autoptr(Importer) own = format ? scratch_like(importer) : NULL;

    if (!first->read(importer, input, err) || (own && !first->read(own, input, err)))
        return false;
    for (; format; format = next_in(format, input)) {
        size_t before = own->rows;
        if (!formats_read_beside(own, format, input, err) ||
            (own->rows > before && !format->read(importer, input, err)))
            return false;
    }
    return true;
}

const Format *formats_read(Importer *importer, const char *text, size_t length, GError **err)
{
    bool is_json = looks_like_json(text);
    g_autoptr(GError) syntax = NULL;
    g_autoptr(cJSON) json = is_json ? json_parse(text, length, "JSON", &syntax) : NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    ImportInput input = {text, length, is_json, json};
    size_t before = importer->rows;

    for (const Format *format = formats; format->name; format++) {
        if (format->recognise(&input))
            return read_all(importer, format, &input, err) &&
                           (importer->rows > before || fail(err, "it holds no run"))
                       ? format
                       : NULL;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", format->name);
    }
    if (syntax)
        g_propagate_error(err, g_steal_pointer(&syntax));
    else
        error_set(err, CKX_FAILED, "it is JSON, but in none of the formats that ckx reads: %s",
                  names->str);
    return NULL;
}

const Format *formats_all(void)
{
    return formats;
}
