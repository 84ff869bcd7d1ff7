#include "report/terminal_doctor.h"

#include "base/text.h"
#include "report/grid.h"
#include "report/terminal.h"

#define STATE_COLUMNS 8
#define REMEDY_INDENT (2 + STATE_COLUMNS + 2)

void print_checkup(GString *out, const cJSON *checkup, int width)
{
    static const struct {
        const char *key, *title;
    } parts[] = {{"compilers", "Compilers"},
                 {"software", "Other software, each needed only by what uses it"},
                 {"devices", "OpenCL devices"},
                 {"noise", "Sources of noise"},
                 {"disks", "Disks"}};

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_string_append(out, i ? "\n" : "");
        print_wrapped(out, width, 0, 0, "%s", parts[i].title);
        JSON_EACH (check, json_get(checkup, parts[i].key)) {
            print_wrapped(out, width, 2, REMEDY_INDENT, "%-*s%s: %s", STATE_COLUMNS,
                          json_text(check, "state"), json_text(check, "name"),
                          json_text(check, "found"));
            if (json_text(check, "remedy"))
                print_wrapped(out, width, REMEDY_INDENT, REMEDY_INDENT, "%s",
                              json_text(check, "remedy"));
        }
    }
}
