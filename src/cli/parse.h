/* From the command line to one checked dictionary, in CK's syntax. */
#pragma once

#include "cli/command.h"

bool parse_arguments(Invocation *call, char **arguments, GError **err);
