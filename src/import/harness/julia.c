#include "import/harness/julia.h"

#include <math.h>

#include "base/text.h"
#include "import/harness/documents.h"
#include "import/harness/julia_printed.h"

#define MARKER "\"gctime"

/* A node is [type, body]. Older versions write the type with its module. */
static const char *type_of(const cJSON *node)
{
    const char *type = cJSON_IsArray(node) ? cJSON_GetStringValue(json_first(node)) : NULL;

    if (!type || !cJSON_IsObject(json_first(node)->next))
        return "";
    return text_after(type, "BenchmarkTools.") ? text_after(type, "BenchmarkTools.") : type;
}

/* BenchmarkTools.save writes [versions, [node, ...]]. */
static const cJSON *saved_nodes(const cJSON *document)
{
    return cJSON_IsArray(document) && json_get(json_first(document), "BenchmarkTools")
               ? json_first(document)->next
               : NULL;
}

static bool is_saved(const cJSON *document)
{
    return saved_nodes(document) ||
           g_strv_contains(WORDS("BenchmarkGroup", "Trial", "TrialEstimate"), type_of(document));
}

static void add_time(Suite *suite, const cJSON *body, const cJSON *time, const cJSON *collecting)
{
    if (json_text(body, "memory") || json_text(body, "allocs"))
        suite_fail(suite, "its memory or allocs is text, not a number");
    case_add_seconds(suite, json_value(time) * NANOSECOND);
    case_set(suite, "gc_time", figure_seconds(json_value(collecting) * NANOSECOND));
    case_set(suite, "allocated_bytes", figure_bytes(json_number(body, "memory")));
    case_set(suite, "allocations", figure_count(json_number(body, "allocs")));
}

static void read_node(Suite *suite, const cJSON *node, const char *path)
{
    const char *type = type_of(node), *name = *path ? path : "trial";
    const cJSON *body = *type ? json_first(node)->next : NULL, *data = json_get(body, "data"),
                *collecting = json_first(json_get(body, "gctimes"));

    if (text_equal(type, "BenchmarkGroup")) {
        JSON_EACH (child, cJSON_IsObject(data) && !suite->error ? data : NULL) {
            g_autofree char *below = g_strconcat(path, *path ? "/" : "", child->string, NULL);
            read_node(suite, child, below);
        }
        return;
    }
    case_open_once(suite, name, NULL, name);
    if (text_equal(type, "TrialEstimate"))
        add_time(suite, body, json_get(body, "time"), json_get(body, "gctime"));
    else if (!text_equal(type, "Trial"))
        suite_fail(suite, "it is no Trial; save the results of run(suite), not the suite");
    else if (!json_first(json_get(body, "times")))
        case_add_failure(suite, "it has no times");
    JSON_EACH (time, json_get(body, "times")) {
        add_time(suite, body, time, collecting);
        collecting = collecting ? collecting->next : NULL;
    }
}

static void read_saved(Suite *suite, const cJSON *document)
{
    if (!saved_nodes(document))
        read_node(suite, document, "");
    JSON_EACH (node, saved_nodes(document))
        read_node(suite, node, "");
}

static const DocumentKind saved = {MARKER, is_saved, read_saved};

bool julia_recognise(const ImportInput *input)
{
    return documents_recognise(&saved, input) || julia_printed_recognise(input);
}

bool julia_read(Importer *importer, const ImportInput *input, GError **err)
{
    return documents_recognise(&saved, input) ? documents_read(&saved, importer, input, err)
                                              : julia_printed_read(importer, input, err);
}

char *julia_find_in_output(const char *output, size_t length)
{
    return output_with(output, length,
                       WORDS(MARKER, "BenchmarkTools.", "Trial(", "TrialEstimate(", " allocation"));
}
