/* doctor: what this machine has and lacks for measuring. */
#include "cli/command.h"
#include "report/grid.h"
#include "upkeep/doctor.h"

#define STATE_COLUMNS 8
#define REMEDY_INDENT (2 + STATE_COLUMNS + 2)

static void print_checks(GString *out, const char *title, const GPtrArray *checks)
{
    int width = output_width();

    g_string_append(out, out->len ? "\n" : "");
    print_wrapped(out, width, 0, 0, "%s", title);
    LIST_EACH (Check, check, checks) {
        print_wrapped(out, width, 2, REMEDY_INDENT, "%-*s%s: %s", STATE_COLUMNS,
                      check_state_names[check->state], check->name, check->found);
        if (check->remedy)
            print_wrapped(out, width, REMEDY_INDENT, REMEDY_INDENT, "%s", check->remedy);
    }
}

static bool cmd_doctor(Invocation *call, G_GNUC_UNUSED GError **err)
{
    Checkup *found = doctor_examine(call->store);

    print_checks(call->text, "Compilers", found->compilers);
    print_checks(call->text, "Other software, each needed only by what uses it", found->software);
    print_checks(call->text, "OpenCL devices", found->devices);
    print_checks(call->text, "Sources of noise", found->noise);
    print_checks(call->text, "Disks", found->disks);
    set_result(call, &checkup_type, found);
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
