#include "probe/opencl/trace/json_out.h"

#include "base/json_print.h"

#include <inttypes.h>

void trace_json_string(FILE *out, const char *text)
{
    g_autoptr(GString) quoted = g_string_new(NULL);

    json_print_text(quoted, text);
    fputs(quoted->str, out);
}

static void write_number(FILE *out, uint64_t number, bool is_pointer)
{
    fprintf(out, is_pointer ? "\"%#" PRIx64 "\"" : "%" PRIu64, number);
}

void trace_json_field(FILE *out, const TraceField *field)
{
    fputs(", ", out);
    trace_json_string(out, field->name);
    fputs(": ", out);
    switch (field->type) {
    case TRACE_NUMBER:
    case TRACE_POINTER:
        write_number(out, field->number, field->type == TRACE_POINTER);
        break;
    case TRACE_TEXT:
    case TRACE_BYTES:
        trace_json_string(out, field->text ? field->text : "");
        break;
    case TRACE_NUMBERS:
    case TRACE_POINTERS:
        putc('[', out);
        for (size_t i = 0; i < field->count; i++) {
            fputs(i ? ", " : "", out);
            write_number(out, field->numbers[i], field->type == TRACE_POINTERS);
        }
        putc(']', out);
        break;
    case TRACE_TEXTS:
        putc('{', out);
        for (size_t i = 0; i < field->count; i++) {
            fprintf(out, "%s\"%zu\": ", i ? ", " : "", i);
            trace_json_string(out, field->texts[i]);
        }
        putc('}', out);
        break;
    }
}

bool trace_json_written(FILE *out, GError **err)
{
    return !ferror(out) || fail_errno(err, "cannot write the trace");
}
