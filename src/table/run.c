#include "table/run.h"

static const char *const status_names[] = {"ok", "unavailable", "failed", "timeout", "wrong_output",
                                           "",   NULL};

const char *row_status_name(RowStatus status)
{
    return status_names[status];
}

/* The rows of a log leave out what they can, since there may be millions. */
static bool tells_of_warmup(const void *object)
{
    const Run *run = object;
    return run->warmup || run->recording;
}

const StructType run_case_type =
    STRUCT_TYPE(RunCase, {FIELD(RunCase, name)}, {FIELD(RunCase, factors)},
                {FIELD_ENUM(RunCase, status, status_names)}, {FIELD(RunCase, reason)},
                {FIELD(RunCase, metrics)}, {FIELD(RunCase, units)}, {FIELD(RunCase, main_metric)},
                {FIELD(RunCase, directions)}, {FIELD_EXTRA(RunCase, extra)});

const StructType run_type = STRUCT_TYPE(
    Run, {FIELD(Run, recording)}, {FIELD(Run, machine)},
    {FIELD(Run, variant), .initial = -1, .omit = true},
    {FIELD(Run, round), .initial = -1, .omit = true}, {FIELD(Run, warmup), .when = tells_of_warmup},
    {FIELD(Run, amends), .omit = true}, {FIELD(Run, position), .initial = -1, .omit = true},
    {FIELD(Run, time), .omit = true}, {FIELD(Run, seed), .initial = NO_NUMBER, .omit = true},
    {FIELD(Run, layout), .omit = true}, {FIELD(Run, duet), .omit = true}, {FIELD(Run, unmoved)},
    {FIELD_STRUCT(Run, usage, usage_type)},
    {FIELD_ENUM(Run, status, status_names), .initial = ROW_STATUSES}, {FIELD(Run, reason)},
    {FIELD(Run, output)}, {FIELD(Run, return_code), .initial = NO_NUMBER, .omit = true},
    {FIELD(Run, strays), .omit = true}, {FIELD(Run, memory_samples), .initial = -1, .omit = true},
    {FIELD(Run, step), .omit = true}, {FIELD(Run, metrics)}, {FIELD(Run, not_finite)},
    {FIELD(Run, timer)}, {FIELD(Run, series)}, {FIELD(Run, converted)}, {FIELD(Run, units)},
    {FIELD(Run, repeat), .omit = true}, {FIELD(Run, stdout_sha256)},
    {FIELD(Run, as_recorded), .omit = true}, {FIELD(Run, stdout_digest), .key = "stdout"},
    {FIELD_LIST(Run, cases, run_case_type)}, {FIELD_EXTRA(Run, extra)});

GArray *run_fields_of(const cJSON *line)
{
    GArray *fields = g_array_new(true, false, sizeof(Field));

    for (const Field *row = run_type.fields; row->kind != KIND_EXTRA; row++) {
        Field field = *row;
        field.borrowed = field.kind == KIND_TEXT || field.kind == KIND_JSON;
        if (json_get(line, field.key ? field.key : field.member))
            g_array_append_val(fields, field);
    }
    return fields;
}

bool run_lend(const GArray *fields, const cJSON *line, RunVisitor *visit, void *data, GError **err)
{
    static Run *blank;
    const StructType type = {.size = sizeof(Run), .fields = &g_array_index(fields, Field, 0)};
    Run run = *(blank = blank ? blank : run_new());

    struct_read_into(&type, line, &run);

    bool good = visit(&run, data, err);
    struct_clear(&type, &run);
    return good;
}
