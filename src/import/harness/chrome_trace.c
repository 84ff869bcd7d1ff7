#include "import/harness/chrome_trace.h"

#include "base/text.h"
#include "import/harness/documents.h"

static const cJSON *events_of(const cJSON *document)
{
    return cJSON_IsArray(document) ? document : json_get(document, "traceEvents");
}

static bool is_trace(const cJSON *document)
{
    return cJSON_IsArray(events_of(document)) &&
           (!cJSON_IsArray(document) || json_text(json_first(document), "ph"));
}

/* NULL for the events around operators: fences, sessions, annotations and the runtime's calls. */
static const char *operator_of(const cJSON *event)
{
    const char *category = json_text_or(event, "cat", ""), *name = json_text_or(event, "name", "");

    if (text_equal(category, "Node"))
        return g_str_has_suffix(name, "_kernel_time")
                   ? json_text(json_get(event, "args"), "op_name")
                   : NULL;
    return g_strv_contains(WORDS("cpu_op", "kernel", "Operator", "Kernel"), category) ? name : NULL;
}

static void read_trace(Suite *suite, const cJSON *document)
{
    bool has_operators = false, has_halves = false;

    JSON_EACH (event, events_of(document))
        has_operators |= operator_of(event) != NULL;
    JSON_EACH (event, events_of(document)) {
        const char *name = has_operators ? operator_of(event) : json_text(event, "name");
        has_halves |= name && text_equal(json_text(event, "ph"), "B");
        if (text_is_empty(name) || !text_equal(json_text(event, "ph"), "X"))
            continue;
        case_open(suite, name, NULL, name);
        case_add_seconds(suite, json_number(event, "dur") * MICROSECOND);
    }
    if (has_halves)
        importer_note(suite->importer, "trace_halves", "",
                      "%s has events that begin and end apart, which were left out.",
                      suite->importer->label);
}

static const DocumentKind trace = {"\"traceEvents\"", is_trace, read_trace};

bool chrome_trace_recognise(const ImportInput *input)
{
    return documents_recognise(&trace, input);
}

bool chrome_trace_read(Importer *importer, const ImportInput *input, GError **err)
{
    return documents_read(&trace, importer, input, err);
}
