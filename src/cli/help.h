/* What `ckx help` answers. The JSON always has every option. */
#pragma once

#include "cli/command.h"

void help_overview(Invocation *call, const CommandRow *rows);
/* Unless `all` is set, only the options that most people need. */
void help_on_command(Invocation *call, const CommandRow *row, bool all);
