#include "table/machine.h"

#include <math.h>

#include "base/text.h"

const Machine unknown_machine = {.cpu.num_proc = NAN, .memory_bytes = NAN};

static const StructType os_type = STRUCT_TYPE(
    MachineOs, {FIELD(MachineOs, name)}, {FIELD(MachineOs, abi)}, {FIELD(MachineOs, bits)},
    {FIELD(MachineOs, name_short)}, {FIELD_EXTRA(MachineOs, extra)});

static const StructType cpu_type =
    STRUCT_TYPE(MachineCpu, {FIELD(MachineCpu, name)}, {FIELD(MachineCpu, cpu_features)},
                {FIELD(MachineCpu, num_proc), .omit = true}, {FIELD(MachineCpu, governor)},
                {FIELD_EXTRA(MachineCpu, extra)});

static bool has_os(const void *object)
{
    const Machine *machine = object;
    return machine->id || machine->os.name || machine->os.extra;
}

const StructType machine_type = STRUCT_TYPE(
    Machine, {FIELD_NESTED(Machine, os, os_type), .when = has_os},
    {FIELD_NESTED(Machine, cpu, cpu_type)}, {FIELD(Machine, host)}, {FIELD(Machine, node)},
    {FIELD(Machine, model)}, {FIELD(Machine, gpu)}, {FIELD(Machine, id)},
    {FIELD(Machine, memory_bytes), .omit = true}, {FIELD_EXTRA(Machine, extra)});

const StructType device_type =
    STRUCT_TYPE(Device, {FIELD(Device, number), .initial = -1, .omit = true},
                {FIELD(Device, platform_id)}, {FIELD(Device, device_id)}, {FIELD(Device, type)},
                {FIELD(Device, platform)}, {FIELD(Device, name)}, {FIELD(Device, vendor)},
                {FIELD(Device, driver)}, {FIELD(Device, version)}, {FIELD_EXTRA(Device, extra)});

char *device_label(const Device *device)
{
    const char *type = device->type ? device->type : "";

    return g_strdup_printf("OpenCL device %s (%s %s%s)", device->name ? device->name : "",
                           *type == 'a' ? "an" : "a", type,
                           text_equal(type, "CPU") ? ", not a GPU" : "");
}
