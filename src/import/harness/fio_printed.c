#include "import/harness/fio_printed.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

typedef struct {
    cJSON *documents, *jobs, *job, *direction, *percentiles;
    double percentile_unit; /* in nanoseconds */
} Printout;

static bool starts_job(const Lines *lines)
{
    return strstr(lines->text->str, FIO_PRINTED_MARKER) && strstr(lines->text->str, "): err=");
}

/* The number after a label, times its prefix: 10.1k, 39.5MiB/s, or fio 2's 1268KB/s. */
static double value_after(const char *text, const char *label)
{
    const char *at = strstr(text, label), *prefixes = "KMGT";
    char *rest = NULL;
    double value = at ? g_ascii_strtod(at + strlen(label), &rest) : NAN;

    if (!at || rest == at + strlen(label) || !*rest)
        return NAN;

    const char *prefix = strchr(prefixes, g_ascii_toupper(*rest));
    return prefix ? value * pow(rest[1] == 'i' || text_after(rest + 1, "B/s") ? 1024 : 1000,
                                (double)(prefix - prefixes + 1))
                  : value;
}

static double nanoseconds_in(const char *text)
{
    return strstr(text, "(nsec)")   ? 1
           : strstr(text, "(usec)") ? 1e3
           : strstr(text, "(msec)") ? 1e6
                                    : NAN;
}

static void start_job(Printout *printout, const char *text)
{
    if (!printout->jobs)
        printout->jobs = json_list_in(json_push_object(printout->documents), "jobs");
    printout->job = json_push_object(printout->jobs);
    printout->direction = printout->percentiles = NULL;
    json_set_format(printout->job, "jobname", "%.*s",
                    (int)(strstr(text, FIO_PRINTED_MARKER) - text), text);
    json_set_number(printout->job, "error", value_after(text, "): err="));
}

static void start_direction(Printout *printout, const char *text)
{
    g_autofree char *name = g_strndup(text, strcspn(text, " :"));
    bool is_new = strstr(text, "IOPS=");

    printout->percentiles = NULL;
    printout->direction = json_object_in(printout->job, name);
    json_set_number(printout->direction, "io_bytes", 1);
    json_set_number(printout->direction, "iops", value_after(text, is_new ? "IOPS=" : "iops="));
    json_set_number(printout->direction, "bw_bytes", value_after(text, is_new ? "BW=" : "bw="));
}

static void read_line(Printout *printout, const char *text)
{
    if ((text_after(text, "read") || text_after(text, "write") || text_after(text, "trim") ||
         text_after(text, "mixed")) &&
        (strstr(text, ": IOPS=") || strstr(text, ", iops="))) {
        start_direction(printout, text);
    } else if (!printout->direction) {
        return;
    } else if (text_after(text, "lat (") && strstr(text, "avg=")) {
        json_set_number(json_object_in(printout->direction, "lat_ns"), "mean",
                        value_after(text, "avg=") * nanoseconds_in(text));
    } else if (strstr(text, "lat percentiles (")) {
        bool wanted = *text == 'c' || *text == 'l';
        printout->percentile_unit = nanoseconds_in(text);
        printout->percentiles =
            wanted
                ? json_set(json_object_in(printout->direction, *text == 'c' ? "clat_ns" : "lat_ns"),
                           "percentile", cJSON_CreateObject())
                : NULL;
    } else if (*text == '|' && printout->percentiles) {
        g_auto(GStrv) pieces = text_split(text, "|,");
        for (char **piece = pieces; *piece; piece++) {
            g_autofree char *key = g_strndup(*piece, strcspn(*piece, "t"));
            json_set_new(
                printout->percentiles, key,
                cJSON_CreateNumber(value_after(*piece, "th=[") * printout->percentile_unit));
        }
    } else {
        printout->percentiles = NULL;
    }
}

bool fio_printed_recognise(const ImportInput *input)
{
    return lines_any(input, FIO_PRINTED_MARKER, starts_job);
}

cJSON *fio_printed_read(Suite *suite, const ImportInput *input)
{
    g_auto(Lines) lines = lines_of(input);
    Printout printout = {.documents = cJSON_CreateArray()};

    while (suite_next_line(suite, &lines)) {
        if (starts_job(&lines))
            start_job(&printout, lines.text->str);
        else if (text_after(lines.text->str, "Run status group"))
            printout.jobs = printout.job = NULL;
        else if (printout.job)
            read_line(&printout, lines.text->str);
    }
    suite->line = 0;
    return printout.documents;
}
