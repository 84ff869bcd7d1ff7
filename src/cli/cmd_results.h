/* show, compare and export. */
#pragma once

#include "cli/command.h"

extern const Command show_command;
