#include "probe/opencl/trace/dvdt.h"

#include "probe/opencl/trace/dvdt_schema.h"
#include "probe/opencl/trace/json_out.h"
#include "probe/opencl/trace/trace.h"

#include <inttypes.h>

typedef struct {
    FILE *out;
    const char *separator;
} Writer;

static void write_time(FILE *out, int64_t time_ns)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(time_ns / 1000000000);
    int year, month, day;

    g_date_time_get_ymd(time, &year, &month, &day);
    fprintf(out, "\"%04d-%02d-%02dT%02d:%02d:%02d.%06d\"", year, month, day,
            g_date_time_get_hour(time), g_date_time_get_minute(time), g_date_time_get_second(time),
            (int)(time_ns % 1000000000 / 1000));
}

/* Always three. An unused dimension has size 1 and offset 0, and a list not given is zeros. */
static void write_work_sizes(FILE *out, const TraceField *field)
{
    uint64_t unused = field->count > 0 && !g_str_equal(field->name, "gwo");
    uint64_t sizes[3];

    for (size_t i = 0; i < 3; i++)
        sizes[i] = i < field->count ? field->numbers[i] : unused;
    trace_json_field(out, &(TraceField){field->name, TRACE_NUMBERS, .numbers = sizes, .count = 3});
}

static void write_fields(FILE *out, const TraceCall *call, const DvdtField *wanted)
{
    for (; wanted->name; wanted++) {
        const TraceField empty = {.name = wanted->name, .type = wanted->type};
        const TraceField *field = trace_call_field(call, wanted->name, wanted->type);
        if (wanted->type == TRACE_NUMBERS)
            write_work_sizes(out, field ? field : &empty);
        else
            trace_json_field(out, field ? field : &empty);
    }
    if (call->has_device_times)
        fprintf(out,
                ", \"profiling\": {\"queued\": %" PRIu64 ", \"submit\": %" PRIu64
                ", \"start\": %" PRIu64 ", \"end\": %" PRIu64 "}",
                call->device.queued, call->device.submit, call->device.start, call->device.end);
}

static bool write_call(const TraceCall *call, void *data, GError **err)
{
    Writer *writer = data;
    const DvdtField *wanted = dvdt_call_fields(call->name);

    if (!wanted || !call->finished)
        return true;
    fprintf(writer->out,
            "%s{\"call\": \"%s\", \"errcode\": %" PRId32 ", \"timestamp\": {\"start\": ",
            writer->separator, call->name, call->result);
    write_time(writer->out, call->start_ns);
    fputs(", \"end\": ", writer->out);
    write_time(writer->out, call->end_ns);
    putc('}', writer->out);
    write_fields(writer->out, call, wanted);
    putc('}', writer->out);
    writer->separator = ",\n";
    return trace_json_written(writer->out, err);
}

bool trace_write_dvdt(const char *path, FILE *out, GError **err)
{
    Writer writer = {out, "\n"};

    putc('[', out);
    if (!trace_read(path, write_call, &writer, NULL, err))
        return false;
    fputs("\n]\n", out);
    fflush(out);
    return trace_json_written(out, err);
}
