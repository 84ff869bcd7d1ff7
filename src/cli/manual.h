/* The man pages, from the table of commands. */
#pragma once

#include "cli/command.h"

bool write_manual(const char *template_path, const char *dir, GError **err);
