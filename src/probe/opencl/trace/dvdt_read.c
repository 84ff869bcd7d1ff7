#include "probe/opencl/trace/dvdt_read.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/json_parse.h"
#include "probe/opencl/trace/dvdt_schema.h"

enum { COPY_HOST_PTR = 1 << 5 }; /* CL_MEM_COPY_HOST_PTR */
enum { CALL_SIZE_LIMIT = 16 << 20, DEPTH_LIMIT = 32 };

static const char MARKER[] = "[dv/dt] <<";

typedef struct {
    const char *path;
    FILE *in;
    int next; /* the character about to be taken, or EOF */
    uint64_t line;
    GString *object;
} Scanner;

static void scanner_clear(Scanner *scanner)
{
    if (scanner->in)
        fclose(scanner->in);
    g_string_free(scanner->object, true);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scanner, scanner_clear)

static int take(Scanner *scanner)
{
    int taken = scanner->next;

    scanner->line += taken == '\n';
    scanner->next = getc_unlocked(scanner->in);
    return taken;
}

static bool take_if(Scanner *scanner, int wanted)
{
    if (scanner->next != wanted)
        return false;
    take(scanner);
    return true;
}

static void skip_space(Scanner *scanner)
{
    while (scanner->next != EOF && g_ascii_isspace(scanner->next))
        take(scanner);
}

static bool fail_here(const Scanner *scanner, const char *cause, GError **err)
{
    if (ferror(scanner->in))
        return fail_errno(err, "cannot read %s", scanner->path);
    return fail(err, "%s:%" PRIu64 ": %s", scanner->path, scanner->line, cause);
}

static void copy_string(Scanner *scanner)
{
    GString *object = scanner->object;

    while (scanner->next != EOF && object->len <= CALL_SIZE_LIMIT) {
        int c = take(scanner);
        g_string_append_c(object, (char)c);
        if (c == '"')
            return;
        if (c == '\\' && scanner->next != EOF)
            g_string_append_c(object, (char)take(scanner));
    }
}

/* Numbers are put in quotes, since cJSON would round them to doubles. */
static void copy_number(Scanner *scanner)
{
    g_string_append_c(scanner->object, '"');
    while (scanner->next > 0 && strchr("0123456789+-.eE", scanner->next) &&
           scanner->object->len <= CALL_SIZE_LIMIT)
        g_string_append_c(scanner->object, (char)take(scanner));
    g_string_append_c(scanner->object, '"');
}

static bool copy_object(Scanner *scanner, GError **err)
{
    int depth = 0;

    if (scanner->next != '{' && scanner->next != EOF)
        return fail_here(scanner, "expected a call, which starts with '{'", err);
    g_string_truncate(scanner->object, 0);
    do {
        if (scanner->next == EOF)
            return fail_here(scanner, "the file ends inside the list of calls", err);
        if (scanner->object->len > CALL_SIZE_LIMIT)
            return fail_here(scanner, "a call is larger than 16 MiB", err);
        if (scanner->next == '-' || g_ascii_isdigit(scanner->next)) {
            copy_number(scanner);
            continue;
        }
        int c = take(scanner);
        g_string_append_c(scanner->object, (char)c);
        if (c == '"')
            copy_string(scanner);
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        if (depth > DEPTH_LIMIT)
            return fail_here(scanner, "a call is nested more than 32 deep", err);
    } while (depth > 0);
    return true;
}

static bool bad_field(const char *name, const char *wanted, GError **err)
{
    return fail(err, "\"%s\" of this call must be %s", name, wanted);
}

static bool parse_unsigned(const char *text, uint64_t *value)
{
    guint64 exact;

    if (g_str_has_prefix(text, "0x") || g_str_equal(text, "(nil)")) {
        exact = 0;
        if (text[0] == '0' &&
            !g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, &exact, NULL))
            return false;
    } else if (!g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &exact, NULL)) {
        /* cJSON, which dvdt-prof prints with, writes large integers as 3.15e+14. */
        char *end;
        double real = g_ascii_strtod(text, &end);
        if (end == text || *end || !(real >= 0 && real < 0x1p64) || (double)(uint64_t)real != real)
            return false;
        exact = (uint64_t)real;
    }
    *value = exact;
    return true;
}

static bool get_unsigned(const cJSON *json, uint64_t *value)
{
    if (cJSON_IsBool(json)) {
        *value = cJSON_IsTrue(json) ? 1 : 0;
        return true;
    }
    return json && cJSON_IsString(json) && parse_unsigned(json->valuestring, value);
}

/* GLib parses the whole seconds only: it would round the fraction through a double. */
static bool get_time(const cJSON *json, int64_t *time_ns)
{
    const char *text = cJSON_GetStringValue(json);
    if (!text)
        return false;

    size_t whole = strcspn(text, ".");
    const char *rest = text + whole + (text[whole] == '.');
    int64_t fraction = 0;
    for (int64_t unit = 100000000; g_ascii_isdigit(*rest); rest++, unit /= 10)
        fraction += (*rest - '0') * unit;

    g_autofree char *seconds = g_strdup_printf("%.*s%s", (int)whole, text, rest);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(seconds, utc);
    int64_t since_1970 = time ? g_date_time_to_unix(time) : -1;
    if (since_1970 < 0 || since_1970 >= INT64_MAX / 1000000000)
        return false;
    *time_ns = since_1970 * 1000000000 + fraction;
    return true;
}

static bool get_numbers(const cJSON *json, TraceField *field)
{
    field->numbers = g_new0(uint64_t, json_length(json));
    JSON_EACH (each, json)
        if (!get_unsigned(each, &field->numbers[field->count++]))
            return false;
    return true;
}

static bool get_text(const cJSON *json, char **text)
{
    if (cJSON_IsString(json))
        *text = g_utf8_make_valid(json->valuestring, -1);
    return *text != NULL;
}

/* The keys are the positions, "0", "1" and so on, in any order. */
static bool get_texts(const cJSON *json, TraceField *field)
{
    field->count = (size_t)json_length(json);
    field->texts = g_new0(char *, field->count + 1);
    g_autofree const cJSON **items = g_new0(const cJSON *, field->count + 1);
    JSON_EACH (each, json) {
        uint64_t position;
        if (!parse_unsigned(each->string, &position) || position >= field->count)
            return false;
        items[position] = each;
    }
    for (size_t i = 0; i < field->count; i++)
        if (!items[i] || !get_text(items[i], &field->texts[i]))
            return false;
    return true;
}

static bool get_field(const cJSON *json, TraceField *field, GError **err)
{
    switch (field->type) {
    case TRACE_NUMBER:
    case TRACE_POINTER:
        return get_unsigned(json, &field->number) ||
               bad_field(field->name, "a whole number or an address", err);
    case TRACE_TEXT:
    case TRACE_BYTES:
        return get_text(json, &field->text) || bad_field(field->name, "text", err);
    case TRACE_NUMBERS:
    case TRACE_POINTERS:
        return (cJSON_IsArray(json) && get_numbers(json, field)) ||
               bad_field(field->name, "a list of whole numbers or addresses", err);
    case TRACE_TEXTS:
        return (cJSON_IsObject(json) && get_texts(json, field)) ||
               bad_field(field->name, "an object of texts numbered from 0", err);
    }
    return false;
}

static bool get_fields(const cJSON *json, const char *name, TraceSink *sink, GError **err)
{
    for (const DvdtField *known = dvdt_call_fields(name); known && known->name; known++) {
        const cJSON *value = json_get_last(json, known->name);
        if (value && !cJSON_IsNull(value) &&
            !get_field(value, trace_sink_add_field(sink, known->name, known->type), err))
            return false;
    }
    bool moves = g_str_equal(name, "clCreateBuffer")
                     ? trace_call_number(&sink->call, "flags") & COPY_HOST_PTR
                     : trace_call_field(&sink->call, "size", TRACE_NUMBER) != NULL;
    if (moves && sink->call.result == 0) {
        uint64_t size = trace_call_number(&sink->call, "size");
        trace_sink_add_field(sink, "bytes", TRACE_NUMBER)->number = size;
    }
    return true;
}

static bool get_outcome(const cJSON *json, TraceCall *call, GError **err)
{
    const cJSON *timestamp = json_get_last(json, "timestamp");
    if (!get_time(json_get_last(timestamp, "start"), &call->start_ns) ||
        !get_time(json_get_last(timestamp, "end"), &call->end_ns))
        return bad_field("timestamp", "a start and an end like 2018-02-09T10:36:48.553314", err);
    /* dvdt-prof reads the wall clock, which can be set back. */
    call->end_ns = MAX(call->start_ns, call->end_ns);

    const char *errcode = cJSON_GetStringValue(json_get_last(json, "errcode"));
    bool negative = errcode && errcode[0] == '-';
    uint64_t size;
    if (!errcode || !parse_unsigned(errcode + negative, &size) ||
        size > (uint64_t)INT32_MAX + negative)
        return bad_field("errcode", "a 32-bit integer", err);
    call->result = (int32_t)(negative ? -(int64_t)size : (int64_t)size);
    call->finished = true;
    call->program = "";
    return true;
}

static bool get_device_times(const cJSON *json, TraceCall *call, GError **err)
{
    const cJSON *times = json_get_last(json, "profiling");

    /* When its query fails, dvdt-prof says so and still prints times that were never set. */
    if (!times || cJSON_IsNull(times) || call->result ||
        json_get_last(json, "output profiling_error"))
        return true;
    call->has_device_times = get_unsigned(json_get_last(times, "queued"), &call->device.queued) &&
                             get_unsigned(json_get_last(times, "submit"), &call->device.submit) &&
                             get_unsigned(json_get_last(times, "start"), &call->device.start) &&
                             get_unsigned(json_get_last(times, "end"), &call->device.end);
    return call->has_device_times ||
           bad_field("profiling", "queued, submit, start and end in nanoseconds", err);
}

static bool read_call(Scanner *scanner, TraceSink *sink, GError **err)
{
    uint64_t line = scanner->line;

    if (!copy_object(scanner, err))
        return false;

    g_autoptr(cJSON) object = json_parse_prepared(scanner->object->str, scanner->object->len);
    g_autofree char *name = NULL;
    if (!object)
        error_set(err, CKX_FAILED, "this call is not valid JSON");
    else if (!json_get_last(object, "call") || !get_text(json_get_last(object, "call"), &name))
        bad_field("call", "the name of an OpenCL function", err);
    else if (get_outcome(object, &sink->call, err) && get_fields(object, name, sink, err) &&
             get_device_times(object, &sink->call, err))
        sink->call.name = name;
    if (!sink->call.name)
        return fail_in(err, "%s:%" PRIu64 ": ", scanner->path, line);
    return trace_sink_emit(sink, err);
}

/* Reads a list whose '[' has been taken. */
static bool read_list(Scanner *scanner, TraceSink *sink, GError **err)
{
    sink->summary.processes++;
    skip_space(scanner);
    if (take_if(scanner, ']'))
        return true;
    do {
        skip_space(scanner);
        if (!read_call(scanner, sink, err))
            return false;
        skip_space(scanner);
    } while (take_if(scanner, ','));
    if (scanner->next == EOF)
        return fail_here(scanner, "the file ends inside the list of calls", err);
    return take_if(scanner, ']') || fail_here(scanner, "expected ',' or ']' after a call", err);
}

static bool find_marker(Scanner *scanner, size_t matched)
{
    while (MARKER[matched] && scanner->next != EOF) {
        int c = take(scanner);
        matched = c == MARKER[matched] ? matched + 1 : c == MARKER[0];
    }
    return !MARKER[matched];
}

/* A program's whole output, with a list after a marker for each process that was profiled. */
static bool read_marked_lists(Scanner *scanner, size_t matched, TraceSink *sink, GError **err)
{
    unsigned before = sink->summary.processes;

    for (; find_marker(scanner, matched); matched = 0) {
        skip_space(scanner);
        if (!take_if(scanner, '['))
            return fail_here(scanner, "expected a JSON list after \"[dv/dt] <<\"", err);
        if (!read_list(scanner, sink, err))
            return false;
    }
    return (sink->summary.processes > before && !ferror(scanner->in)) ||
           fail_here(scanner, "not a dvdt-prof trace: no JSON list of calls, and no \"[dv/dt] <<\"",
                     err);
}

bool trace_dvdt_read(const char *path, TraceSink *sink, GError **err)
{
    g_auto(Scanner) scanner = {path, fopen(path, "rbe"), 0, 1, g_string_new(NULL)};
    if (!scanner.in)
        return fail_errno(err, "cannot read %s", path);

    take(&scanner);
    if (scanner.next == 0xff || scanner.next == 0xfe)
        return fail_here(&scanner, "the file is UTF-16 or UTF-32; save it as UTF-8", err);
    for (const char *mark = "\xef\xbb\xbf"; *mark; mark++)
        take_if(&scanner, (unsigned char)*mark);
    skip_space(&scanner);
    if (!take_if(&scanner, '['))
        return read_marked_lists(&scanner, 0, sink, err);
    skip_space(&scanner);
    if (scanner.next != '{' && scanner.next != ']')
        return read_marked_lists(&scanner, 1, sink, err);

    if (!read_list(&scanner, sink, err))
        return false;
    skip_space(&scanner);
    return scanner.next == EOF || fail_here(&scanner, "text follows the list of calls", err);
}
