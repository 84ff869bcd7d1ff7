#include "machine/checkup.h"

const char *const check_state_names[] = {"ok", "note", "warning", "missing", NULL};

static const StructType check_type = STRUCT_TYPE(
    Check, {FIELD(Check, name)}, {FIELD_ENUM(Check, state, check_state_names)},
    {FIELD(Check, found)}, {FIELD(Check, remedy)}, {FIELD_STRUCT(Check, device, device_type)});

const StructType checkup_type = STRUCT_TYPE(
    Checkup, {FIELD_LIST(Checkup, compilers, check_type)},
    {FIELD_LIST(Checkup, software, check_type)}, {FIELD_LIST(Checkup, devices, check_type)},
    {FIELD_LIST(Checkup, noise, check_type)}, {FIELD_LIST(Checkup, disks, check_type)});

Check *check_add(GPtrArray *list, const char *name, CheckState state, const char *remedy,
                 const char *format, ...)
{
    Check *check = list_add(&list, struct_new(&check_type));
    va_list arguments;

    va_start(arguments, format);
    check->found = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    check->name = g_strdup(name);
    check->state = state;
    check->remedy = state == CHECK_OK ? NULL : g_strdup(remedy);
    return check;
}
