#include "cli/command.h"
#include "machine/doctor.h"
#include "report/grid.h"
#include "report/terminal.h"
#include "report/terminal_doctor.h"

static bool cmd_doctor(Invocation *call, G_GNUC_UNUSED GError **err)
{
    cJSON *found = checkup(call->store);

    print_checkup(call->text, found, output_width());
    take_result(call, found);
    return true;
}

const Command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "List compilers, OpenCL devices, disks and sources of noise, with remedies",
    .description = "Changes nothing, and exits 0 whatever it finds. Each check's state is ok, "
                   "note, warning or missing.",
    .modules = "",
    .executes = true,
    .run = cmd_doctor,
};
