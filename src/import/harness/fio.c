#include "import/harness/fio.h"

#include <math.h>

#include "base/text.h"
#include "import/harness/documents.h"
#include "import/harness/fio_printed.h"

#define MARKER "\"fio version\""
#define DIRECTIONS WORDS("read", "write", "trim", "mixed")
#define KIB 1024

/* A client of several servers has them under another key. */
static const cJSON *jobs_of(const cJSON *document)
{
    return json_get(document, json_get(document, "jobs") ? "jobs" : "client_stats");
}

static bool is_report(const cJSON *document)
{
    return json_get(document, "fio version") && cJSON_IsArray(jobs_of(document));
}

/* The sections that a job did not use are there too, full of zeros. */
static bool was_used(const cJSON *section)
{
    /* It is then read, and refused, so as not to pass for idle. */
    if (cJSON_IsString(json_get(section, "iops")))
        return true;
    return json_number(section, "io_bytes") > 0 || json_number(section, "total_ios") > 0;
}

/* fio 3 has lat_ns and clat_ns; fio 2 has lat and clat, in microseconds. */
static void add_latency(Suite *suite, const cJSON *section)
{
    bool is_new = json_get(section, "lat_ns") || json_get(section, "clat_ns");
    double unit = is_new ? NANOSECOND : MICROSECOND;
    const cJSON *whole = json_get(section, is_new ? "lat_ns" : "lat"),
                *percentiles = json_get(whole, "percentile");

    if (!percentiles)
        percentiles = json_at(section, is_new ? "clat_ns" : "clat", "percentile", NULL);
    if (json_number(whole, "mean") > 0)
        case_set(suite, "latency", figure_seconds(json_number(whole, "mean") * unit));
    JSON_EACH (percentile, cJSON_IsObject(percentiles) ? percentiles : NULL) {
        double percent = word_number(percentile->string);
        g_autofree char *metric = g_strdup_printf("latency:p%g", percent);
        if (percent >= 50)
            case_set(suite, metric, figure_seconds(json_value(percentile) * unit));
    }
}

static void add_section(Suite *suite, const cJSON *section)
{
    double bytes = json_number(section, "bw_bytes");

    case_add(suite, "throughput", figure_rate(json_number(section, "iops")));
    case_set(suite, "bandwidth",
             figure_in(isnan(bytes) ? json_number(section, "bw") * KIB : bytes, "B/s"));
    add_latency(suite, section);
}

/* The copies of a job that numjobs makes ran at once, so they are cases, not repetitions. */
static void read_job(Suite *suite, const cJSON *job)
{
    const char *name = json_text_or(job, "jobname", "");
    /* With continue_on_error, only the second tells. */
    double error = json_number(job, json_number(job, "total_err") > 0 ? "first_error" : "error");
    g_autofree char *reason = g_strdup_printf("fio reports error %g", error);
    bool failed = !isnan(error) && error != 0;
    int used = 0;

    for (const char *const *direction = DIRECTIONS; *direction; direction++)
        used += was_used(json_get(job, *direction));
    for (const char *const *direction = DIRECTIONS; *direction; direction++) {
        if (!was_used(json_get(job, *direction)))
            continue;

        g_autoptr(cJSON) parameters = cJSON_CreateObject();
        g_autofree char *whole = g_strconcat(name, used > 1 ? "/" : NULL, *direction, NULL);
        json_set_text(parameters, "direction", *direction);
        case_open_once(suite, name, parameters, whole);
        add_section(suite, json_get(job, *direction));
        if (failed)
            case_reject(suite, reason);
    }
    if (!used) {
        case_open_once(suite, name, NULL, name);
        case_add_failure(suite, failed ? reason : "it did no I/O");
    }
}

static void read_report(Suite *suite, const cJSON *document)
{
    JSON_EACH (job, jobs_of(document))
        read_job(suite, job);
}

static const DocumentKind report = {MARKER, is_report, read_report};

bool fio_recognise(const ImportInput *input)
{
    return documents_recognise(&report, input) || fio_printed_recognise(input);
}

bool fio_read(Importer *importer, const ImportInput *input, GError **err)
{
    if (documents_recognise(&report, input))
        return documents_read(&report, importer, input, err);

    g_auto(Suite) suite = suite_of(importer);
    g_autoptr(cJSON) documents = fio_printed_read(&suite, input);
    JSON_EACH (document, documents) {
        suite_next_process(&suite);
        read_report(&suite, document);
    }
    return suite_finish(&suite, err);
}

char *fio_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS(MARKER, FIO_PRINTED_MARKER));
}
